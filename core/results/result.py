"""What a job gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.errors import Notice
from graphlabel.core.results.metrics import Metrics

Progress = Callable[[str, float], None]
"""Hears the stage's name and the share of the job that is done. Raising from it stops the job."""


class Source(IntEnum):
    GIVEN = 0
    PSEUDO = 1
    PREDICTED = 2


@dataclass(frozen=True, eq=False)
class Expansion:
    """Pseudo-labelled nodes, the most confident first. The given labels are not among them."""

    nodes: Ints
    targets: Ints
    """Positions in the result's classes. A second stage may overrule them in the final labels."""
    scores: Floats


@dataclass(frozen=True, eq=False)
class Review:
    """Where a person's attention is worth the most."""

    suspects: Ints
    """Every node with a given label, the most doubtful first."""
    suggested_targets: Ints
    suspect_scores: Floats
    suggestions: Ints
    """Unlabelled nodes, the most worth labelling first."""
    suggestion_scores: Floats


@dataclass(frozen=True, eq=False)
class Embedding:
    """Some nodes, or all, placed in the plane."""

    nodes: Ints
    points: Floats


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """All that labelling new nodes needs, beside the dataset: JSON and plain arrays."""

    config: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Result:
    """Arrays have a row a node, in the dataset's order."""

    classes: tuple[str, ...]
    """The classes of the train labels. A class seen only in val or test labels is not learned."""
    targets: Ints
    """Each node's position in `classes`. Given labels are unchanged."""
    confidence: Floats
    """The probability of that label."""
    sources: Ints
    probabilities: Floats
    first_stage_probabilities: Floats
    """The same as `probabilities` for a method with one stage."""
    expansion: Expansion
    metrics: Metrics
    warnings: tuple[Notice, ...]
    device: str
    model: TrainedModel | None = None
    review: Review | None = None

    @property
    def labels(self) -> list[str]:
        """Each node's class."""
        return [self.classes[target] for target in self.targets]
