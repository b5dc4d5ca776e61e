"""Heavy functions of arrays that run on the job's GPU, if it has one.

They take and give numpy and scipy arrays wherever they run, so their callers need no torch.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from typing import ParamSpec, Protocol, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

ELEMENTWISE = 50
"""A few of numpy's passes over one value take as long as this many multiplications in a product."""


class Accelerator(Protocol):
    def run(self, call: partial[T], form: str | None, work: float) -> T: ...


_current: ContextVar[Accelerator | None] = ContextVar("accelerator", default=None)


@contextmanager
def offloading_to(accelerator: Accelerator) -> Iterator[None]:
    """For this thread, and for those that run in a copy of its context."""
    token = _current.set(accelerator)
    try:
        yield
    finally:
        _current.reset(token)


def offloadable(
    form: str | None, work: Callable[..., float]
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`form` names the function's torch form in `engine/gpu/`. With None, its own code serves.

    From the same arguments, `work` gives the rough count of multiplications. A call with little
    work stays on the host, and so does one that the torch form cannot take, for which it gives 0.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def wherever_is_faster(*arguments: P.args, **options: P.kwargs) -> T:
            if (accelerator := _current.get()) is None:
                return function(*arguments, **options)
            call = partial(function, *arguments, **options)
            return accelerator.run(call, form, work(*arguments, **options))

        return wherever_is_faster

    return decorate
