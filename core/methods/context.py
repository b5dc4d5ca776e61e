"""Where a method runs, and who is watching."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from graphlabel.core.arrays import Floats
from graphlabel.core.engine.ops import Ops
from graphlabel.core.engine.training.blocks import train
from graphlabel.core.engine.training.recipe import Recipe, Trained
from graphlabel.core.parts import Sharing
from graphlabel.core.results.result import Progress


@dataclass(frozen=True)
class Context:
    ops: Ops
    threads: int
    progress: Progress
    encode_text: Callable[[Sequence[str]], Floats] | None = None
    """The encoder that made the text columns' vectors, if they have any."""
    sharing: Sharing | None = None
    """Set if the job is to be done in parts."""

    def within(self, stage: str, start: float, stop: float) -> "Context":
        """For one stage of a job, which reports its own progress from 0 to 1."""
        return replace(
            self,
            progress=lambda _, done: self.progress(stage, min(stop, start + done * (stop - start))),
        )

    def train(
        self, recipes: Sequence[Recipe], stage: str, span: tuple[float, float]
    ) -> list[Trained]:
        """`span` is the part of the job's progress that this training covers."""
        progress = self.within(stage, *span).progress
        return train(recipes, self.threads, lambda done: progress(stage, done))
