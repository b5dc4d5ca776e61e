"""The labelling methods. Each turns a task and a spec into an outcome."""
