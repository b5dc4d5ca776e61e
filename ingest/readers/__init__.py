"""The ways in. Each runs the steps in order: parse, interpret, assemble."""
