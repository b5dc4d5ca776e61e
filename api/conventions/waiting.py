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

MAX_WAIT_SECONDS = 60
_WAIT = re.compile(r'(?:^|,)\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)"?\s*(?:[,;]|$)', re.IGNORECASE)

T = TypeVar("T")
Prefer = Annotated[
    str | None,
    Header(
        description=f"`wait=N` holds the answer until the job ends, for N seconds at most "
        f"(up to {MAX_WAIT_SECONDS}).",
        openapi_examples={"wait": {"value": "wait=30"}},
    ),
]


def parse_wait(header: str) -> float:
    """The seconds to wait. The RFC has a server ignore what it does not understand."""
    match = _WAIT.search(header)
    return min(float(match[1]), MAX_WAIT_SECONDS) if match else 0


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
    return Waiter(request, parse_wait(",".join(request.headers.getlist("prefer"))) if prefer else 0)


Wait = Annotated[Waiter, Depends(waiter)]
