"""Where a method runs, and who is watching."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphlabel.core.engine.ops import Ops
from graphlabel.core.engine.recipe import Recipe, Trained
from graphlabel.core.engine.training import train
from graphlabel.core.result import Progress


@dataclass(frozen=True)
class Context:
    ops: Ops
    threads: int
    progress: Progress

    def train(
        self, recipes: Sequence[Recipe], stage: str, span: tuple[float, float]
    ) -> list[Trained]:
        """`span` is the part of the job's progress that this training covers."""
        start, stop = span
        return train(
            recipes, self.threads, lambda done: self.progress(stage, start + done * (stop - start))
        )
