"""The handle of a project, with a module of methods for each topic."""
