"""The one way to start and supervise child processes.

Training, analyses, prediction, parsing and reading MATLAB files each run in a `ChildProcess`. Its
program is a Python file with a function `main(parent: Channel, *arguments: str)`.
"""

from graphlabel.processes.channel import Channel
from graphlabel.processes.child import ChildDiedError, ChildProcess
from graphlabel.processes.pool import AbandonedError, Pool
from graphlabel.processes.shared_child import SharedChild
from graphlabel.processes.tuning import limit_memory_growth, loading_for_good

__all__ = [
    "AbandonedError",
    "Channel",
    "ChildDiedError",
    "ChildProcess",
    "Pool",
    "SharedChild",
    "limit_memory_growth",
    "loading_for_good",
]
