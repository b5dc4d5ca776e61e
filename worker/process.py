"""A worker's child process, whose death is told as a failure of its work."""

from pathlib import Path

from graphlabel.processes import ChildDiedError, ChildProcess
from graphlabel.settings import Settings
from graphlabel.worker.messages import Failed, Holding, Message, Purpose, Ready

_PROGRAM = Path(__file__).with_name("program.py")
# Requests come before training, and training before analyses.
_NICENESS = {"train": 5, "analyse": 19}
# Allocators keep much of what a large job freed. Past this much, a new child is the cure.
_MAX_GROWTH_BYTES = 2**30


class WorkProcess(ChildProcess):
    def __init__(self, purpose: Purpose, settings: Settings) -> None:
        super().__init__(_PROGRAM, purpose, niceness=_NICENESS[purpose])
        self._memory_when_ready = 0
        self._memory_held = 0
        self.send(settings)

    def receive(self, seconds: float) -> Message | None:
        try:
            message: Message | None = super().receive(seconds)
        except ChildDiedError as death:
            return _explain(death)
        if isinstance(message, Ready):
            self._memory_when_ready = self.memory()
        if isinstance(message, Holding):
            self._memory_held = message.size
        return message

    def kill_if_swollen(self) -> None:
        needed = self._memory_when_ready + self._memory_held
        if self.is_alive and self.memory() - needed > _MAX_GROWTH_BYTES:
            self.kill()


def _explain(death: ChildDiedError) -> Failed:
    if death.out_of_memory:
        # Something else on the machine may have taken the memory, and be gone next time.
        return Failed(
            "out_of_memory",
            "The system ran out of memory and killed the training process. "
            "Ask for fewer runs or a smaller model, or give the worker more memory.",
            worth_retrying=True,
        )
    return Failed(
        "worker_crashed",
        f"The training process died with exit status {death.status}.",
        worth_retrying=True,
    )
