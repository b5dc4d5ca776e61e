"""Choosing the device, and with it the form of the operations."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from graphlabel.core.engine.cpu.ops import CompiledOps
from graphlabel.core.engine.ops import Ops
from graphlabel.core.errors import InvalidInputError, TrainingError


def ops_for(device: str) -> Ops:
    """`device` is "cpu", "cuda", "cuda:N", or "auto": CUDA when there is one."""
    if device == "cpu" or (device == "auto" and not torch.cuda.is_available()):
        return CompiledOps()
    named = re.fullmatch(r"auto|cuda(?::(\d+))?", device)
    if named is None or int(named[1] or 0) >= torch.cuda.device_count():
        raise InvalidInputError(
            "device_unavailable",
            f"There is no device {device!r}: torch sees {torch.cuda.device_count()} CUDA devices. "
            "Use 'auto', 'cpu', 'cuda' or 'cuda:N'.",
        )
    return Ops(torch.device("cuda", int(named[1] or 0)))


def device_memory(device: str) -> int | None:
    """The bytes that the card has in all, or None if `device` comes to the CPU."""
    chosen = ops_for(device).device
    return None if chosen.type == "cpu" else torch.cuda.get_device_properties(chosen).total_memory


@contextmanager
def releasing_memory(ops: Ops) -> Iterator[None]:
    """Report exhausted memory as a TrainingError, and hand cached GPU memory back at the end."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # torch's CPU allocator raises a plain RuntimeError.
        known = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if not known and "can't allocate memory" not in str(error):
            raise
        # The frames hold the job's tensors for as long as anyone holds the error.
        traceback.clear_frames(error.__traceback__)
        raise TrainingError(
            "out_of_memory",
            f"The job ran out of memory on {ops.device}. Try fewer `runs`, a smaller `hidden`, "
            "or the model `sgc`.",
        ) from None
    finally:
        if ops.device.type == "cuda":
            torch.cuda.empty_cache()
