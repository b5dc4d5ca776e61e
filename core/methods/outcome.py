"""What a method hands back, before given labels are restored and answers are scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.engine.training.recipe import Trained
from graphlabel.core.errors import Notice
from graphlabel.core.results.metrics import Stage, TrainingCurve
from graphlabel.core.results.result import Expansion, Review, TrainedModel
from graphlabel.core.results.scoring import Answers

_MOST_CURVE_POINTS = 2500


@dataclass(frozen=True, eq=False)
class TagLists:
    """The final answers of a job on tags, with the given lists restored."""

    texts: tuple[str, ...]
    """Every list that was given, answered or suggested. All targets are positions in it."""
    targets: Ints
    confidence: Floats


@dataclass(frozen=True, eq=False)
class Outcome:
    model: str
    """What the `final` stage is called in the metrics."""
    probabilities: Floats
    first_stage_probabilities: Floats
    expansion: Expansion
    answers: Sequence[Answers]
    """Of the stages before `final`."""
    figures: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Metrics` that the method fills in itself."""
    warnings: Sequence[Notice] = ()
    trained_model: TrainedModel | None = None
    review: Review | None = None
    targets: Ints | None = None
    """The answers, if they are not simply the likeliest classes."""
    lists: TagLists | None = None


@dataclass(frozen=True, eq=False)
class TrainedStage:
    """The runs of one model, in one stage."""

    stage: Stage
    model: str
    trained: Trained

    def answers(self) -> Answers:
        return Answers(self.stage, self.model, self.trained.answers)

    def curve(self) -> TrainingCurve:
        trained = self.trained
        longest = int(trained.epochs.max())
        stride = -(-longest // _MOST_CURVE_POINTS)

        def mean(losses: Floats) -> list[float]:
            return [round(float(loss), 5) for loss in np.nanmean(losses[:, :longest:stride], 0)]

        validated = np.isfinite(trained.val_scores[:, :longest]).any(0).all()
        return TrainingCurve(
            stage=self.stage,
            model=self.model,
            epochs_per_point=stride,
            train_loss=mean(trained.train_losses),
            val_loss=mean(trained.val_scores) if validated else None,
            mean_epochs=float(trained.epochs.mean()),
            stopped_early=int((trained.epochs < trained.train_losses.shape[1]).sum()),
        )
