"""Choosing the device, and running a job on it or, if it cannot serve, on the CPU."""

import logging
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

import torch

from graphlabel.core.engine.cpu.ops import CompiledOps
from graphlabel.core.engine.gpu.card import Card
from graphlabel.core.engine.gpu.shortage import (
    is_out_of_device_memory,
    recover_from,
    shortage_warnings,
)
from graphlabel.core.engine.ops import Ops
from graphlabel.core.errors import InvalidInputError, Notice, TrainingError
from graphlabel.core.offloading import offloading_to

T = TypeVar("T")

_log = logging.getLogger(__name__)

_NEEDS = (
    "PyPI's torch is built for CUDA 13, which needs NVIDIA's driver 580 or later and a card of "
    "compute capability 7.5 or more, such as a T4 or an RTX 20."
)


def ops_for(device: str) -> Ops:
    """`device` is "cpu", "cuda", "cuda:N", or "auto": CUDA when there is a card that works."""
    return _choose(device)[0]


def device_memory(device: str) -> int | None:
    """The bytes that the card has in all, or None if `device` comes to the CPU."""
    chosen = ops_for(device).device
    return None if chosen.type == "cpu" else torch.cuda.get_device_properties(chosen).total_memory


def describe_card(device: str) -> str:
    chosen = ops_for(device).device
    card = torch.cuda.get_device_properties(chosen)
    size = f"{card.total_memory / 2**30:.0f} GiB"
    return f"{chosen} is {card.name}, with {size}. torch is {torch.__version__}."


def run_on(device: str, job: Callable[[Ops], T]) -> tuple[T, list[Notice]]:
    """The job's value, and warnings of the device. If a GPU is too small, the job runs again."""
    ops, warnings = _choose(device)
    if ops.device.type == "cuda":
        with releasing_memory(ops), closing(Card(ops)) as card:
            try:
                with offloading_to(card), shortage_warnings() as shortages:
                    return job(ops), shortages
            except (MemoryError, RuntimeError) as error:
                recover_from(error, "the job ran on the CPU")
        detail = (
            f"The job did not fit the free memory of {ops.device}, even in its smallest parts, so "
            "it ran on the CPU. Use a larger card, or one that no other process is using."
        )
        ops, warnings = CompiledOps(), [Notice(code="gpu_too_small", detail=detail)]
    with releasing_memory(ops):
        return job(ops), warnings


def _choose(device: str) -> tuple[Ops, list[Notice]]:
    # Unlike `is_available`, the count includes a card whose driver is too old.
    cards = 0 if device == "cpu" else torch.cuda.device_count()
    if device in ("cpu", "auto") and not cards:
        return CompiledOps(), []
    named = re.fullmatch(r"auto|cuda(?::(\d+))?", device)
    if named is None or int(named[1] or 0) >= cards:
        build = "" if cards or torch.version.cuda else ", as this build of it is for CPUs only"
        raise InvalidInputError(
            "device_unavailable",
            f"There is no device {device!r}: torch sees {cards} CUDA devices{build}. "
            "Use 'auto', 'cpu', 'cuda' or 'cuda:N'.",
        )
    chosen = torch.device("cuda", int(named[1] or 0))
    if (fault := _probe(chosen)) is None:
        return Ops(chosen), []
    cause = f"torch {torch.__version__} cannot run on {chosen}: {fault}. {_NEEDS}"
    if device != "auto":
        raise InvalidInputError("device_unavailable", f"{cause} Or use the device 'cpu'.")
    notice = Notice(code="gpu_unusable", detail=f"The CPU is used, because {cause}")
    _log.warning(notice.detail)
    return CompiledOps(), [notice]


def _probe(device: torch.device) -> str | None:
    """Why one small kernel fails. torch also lists cards for which it has no kernels."""
    try:
        torch.ones(1, device=device).add(1).item()
    except Exception as error:  # Starting CUDA raises errors of several unrelated classes.
        # A card that is full may have room later, and a job deals with that itself.
        if not is_out_of_device_memory(error):
            return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
    return None


@contextmanager
def releasing_memory(ops: Ops) -> Iterator[None]:
    """Report exhausted memory as a TrainingError, and hand cached GPU memory back at the end."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # torch's CPU allocator raises a plain RuntimeError.
        on_host = isinstance(error, MemoryError) or "can't allocate memory" in str(error)
        if not on_host and not is_out_of_device_memory(error):
            raise
        # The frames hold the job's tensors for as long as anyone holds the error.
        traceback.clear_frames(error.__traceback__)
        raise TrainingError(
            "out_of_memory",
            f"The job ran out of memory on {'cpu' if on_host else ops.device}. Try fewer `runs`, "
            "a smaller `hidden`, or the model `sgc`.",
        ) from None
    finally:
        if ops.device.type == "cuda":
            torch.cuda.empty_cache()
