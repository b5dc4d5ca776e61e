"""The cores and memory that this process may really use."""

from pathlib import Path

import joblib
import psutil

NODES_BEYOND_CACHES = 500_000
"""From this size on, the CPU diffuses without a normalised copy of the graph."""

_CGROUP_MEMORY_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


def usable_cores() -> int:
    """Within the process's affinity and its container's quota."""
    return int(joblib.cpu_count())


def usable_memory() -> int:
    """Bytes: the machine's memory, or the container's limit if that is lower."""
    limits = (path.read_text().strip() for path in _CGROUP_MEMORY_LIMITS if path.is_file())
    return min([int(psutil.virtual_memory().total), *map(int, filter(str.isdigit, limits))])
