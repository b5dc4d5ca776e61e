"""What a child process tells its parent. The parent sends the settings, and then claims."""

from dataclasses import dataclass
from typing import Literal

from graphlabel.core.errors import Notice
from graphlabel.store.queue.claims import Publication

Purpose = Literal["train", "analyse"]


@dataclass(frozen=True)
class Ready:
    gpu_memory: int
    """The bytes of the card that it trains on, or 0 on the CPU."""


@dataclass(frozen=True)
class Progressed:
    stage: str
    fraction: float


@dataclass(frozen=True)
class Obstructed:
    """Why the store cannot be used, or None when it can be again. The child goes on trying."""

    cause: Notice | None


@dataclass(frozen=True)
class Holding:
    """The memory that the child keeps for later work on purpose. It is sent before each outcome."""

    size: int


@dataclass(frozen=True)
class Saved:
    publication: Publication


@dataclass(frozen=True)
class GaveWay:
    """The child stopped helping with a job, as other work waits for its worker."""


@dataclass(frozen=True)
class Failed:
    code: str
    detail: str
    worth_retrying: bool = False
    traceback: str | None = None

    def for_log(self) -> dict[str, str]:
        trace = {"exception": self.traceback} if self.traceback else {}
        return {"code": self.code, "detail": self.detail, **trace}


Message = Ready | Progressed | Obstructed | Holding | Saved | GaveWay | Failed
