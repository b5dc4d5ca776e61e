"""`Prefer: wait=N` (RFC 7240): hold an answer back until the work is done."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

import anyio
from fastapi import Depends, Header, Request
from fastapi.concurrency import run_in_threadpool

from graphlabel.store import UnavailableError

_WAIT = re.compile(r'(?:^|,)\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)"?\s*(?:[,;]|$)', re.IGNORECASE)

T = TypeVar("T")
Prefer = Annotated[
    str | None,
    Header(
        description="`wait=N` holds the answer until the job ends, for N seconds at most "
        "(by default up to 60).",
        openapi_examples={"wait": {"value": "wait=30"}},
    ),
]


def parse_wait(header: str, most: float) -> float:
    """The seconds to wait. The RFC has a server ignore what it does not understand."""
    match = _WAIT.search(header)
    return min(float(match[1]), most) if match else 0


@dataclass
class Waiter:
    """One request's allowance of waiting. It holds no thread or connection between reads."""

    request: Request
    seconds: float

    async def until(self, read: Callable[[], T], done: Callable[[T], bool]) -> T:
        """Read until the value is done, or there is no use in waiting."""
        pause = 0.02
        value = await run_in_threadpool(read)
        while not done(value) and await self._may_go_on():
            started = time.monotonic()
            await anyio.sleep(min(pause, self.seconds))
            try:
                value = await run_in_threadpool(read)
            except UnavailableError:
                # A client that hears of an error, and not of its job, would submit it again.
                break
            self.seconds -= time.monotonic() - started
            pause = min(pause * 1.2, 0.5)
        return value

    async def _may_go_on(self) -> bool:
        if self.seconds <= 0 or self.request.app.state.is_stopping():
            return False
        return not await self.request.is_disconnected()


async def waiter(request: Request, prefer: Prefer = None) -> Waiter:
    header = ",".join(request.headers.getlist("prefer")) if prefer else ""
    return Waiter(request, parse_wait(header, request.app.state.settings.max_wait_seconds))


Wait = Annotated[Waiter, Depends(waiter)]
