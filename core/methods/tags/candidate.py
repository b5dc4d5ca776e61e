"""What a candidate for tags is. It scores all tags at once, so their number costs little."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.methods.auto.inputs.structure import Structure
from graphlabel.core.methods.auto.workload import Workload
from graphlabel.core.methods.tags.folds import TagFolds
from graphlabel.core.methods.tags.inputs import TagInputs, TagSpace
from graphlabel.core.methods.tags.stems import Stems
from graphlabel.core.saved.records import Record

if TYPE_CHECKING:
    from graphlabel.core.methods.context import Context

Scorer = Callable[[Ints], Floats]
"""From some nodes to their [nodes, tags]. 0 says that a tag is as likely as it is anywhere."""


class SavedScorer(Record):
    """What was learned from all labels, with every setting that its scores depend on."""

    kind: str
    """Names the record in stored models, so it never changes."""

    @abstractmethod
    def on(self, inputs: TagInputs) -> Scorer: ...


@dataclass(frozen=True, eq=False)
class TagFit:
    saved: SavedScorer
    of_hidden: Floats
    """Scores of the hidden nodes, each from a model that did not see its tags."""
    faster: Scorer | None = None
    """Gives what `saved` does for the job's own nodes."""


@dataclass(frozen=True, eq=False)
class TagBench:
    """What a candidate is fitted on."""

    inputs: TagInputs
    folds: TagFolds
    phrases: Sequence[str]
    """Each tag's description, or else its name as words, which a mere code leaves empty."""
    stems: Stems | None
    structure: Structure | None
    context: "Context"
    """Its progress runs from 0 to 1 for each candidate."""

    def cross_fit(self, fit: Callable[[Ints], Scorer]) -> Floats:
        """Scores of the hidden nodes. `fit` learns from the nodes that it is given, and no more."""
        folds = self.folds
        scores = np.zeros((len(folds.hidden), folds.tags.shape[1]), np.float32)
        numbers = np.unique(folds.fold_of_hidden)
        for number in numbers:
            hidden = folds.hidden[inside := folds.fold_of_hidden == number]
            if len(visible := np.setdiff1d(folds.given, hidden)):
                scores[inside] = fit(visible)(hidden)
            self.context.progress("", (number + 1) / (len(numbers) + 1))
        return scores


class TagCandidate(ABC):
    name: ClassVar[str]
    saved_form: ClassVar[type[SavedScorer]]
    space: ClassVar[TagSpace | None] = None
    """What it reads, if that is always the same space."""
    needs_labels: ClassVar[bool] = True
    cost: ClassVar[float] = 1
    """Its share of the progress bar."""

    def __init__(self, job: Workload) -> None:
        self.job = job

    @property
    def applies(self) -> bool:
        return True

    @property
    def has_text(self) -> bool:
        return any(view.text_columns for view in self.job.shape.views)

    @property
    def uses_graph(self) -> bool:
        return True

    @property
    def prior(self) -> float:
        """Its say before any label has been checked."""
        return 1

    @abstractmethod
    def fit(self, bench: TagBench) -> TagFit: ...
