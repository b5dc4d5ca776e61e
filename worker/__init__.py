"""Claims work from the store, runs it in a child process, and records how it ended."""

from graphlabel.worker.worker import Worker

__all__ = ["Worker"]
