"""Measuring in a process of its own, and printing tables."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

MIB = 2**20


def row(cells):
    return f"| {' | '.join(map(str, cells))} |"


def table(header, rows):
    """In Markdown."""
    return "\n".join(map(row, [header, ["---"] * len(header), *rows]))


def peak_memory(pid="self"):
    """The most bytes that a Linux process has had resident."""
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(re.search(r"VmHWM:\s+(\d+)", status)[1])


def in_new_process(function, *arguments):
    """So that its peak memory and its thread pools are its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
