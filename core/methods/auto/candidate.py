"""What a candidate is. Each has a module in `candidates`, which also lists them.

The API reads candidates to judge a job's memory, and starts without torch. So a candidate imports
`core.engine` inside the functions that use it.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.inputs.spaces import Spaces
from graphlabel.core.results.metrics import TrainingCurve
from graphlabel.core.saved.arrivals import Arrivals, TrainingData
from graphlabel.core.saved.records import Record
from graphlabel.core.specs.footprint import Footprint
from graphlabel.core.specs.methods import Auto

if TYPE_CHECKING:
    from graphlabel.core.methods.context import Context

_LARGE_GRAPH = 250_000


@dataclass(frozen=True)
class Job:
    """All that a candidate may go by before it is fitted: sizes, never what the data set is."""

    shape: DatasetShape
    spec: Auto

    @property
    def is_large(self) -> bool:
        return self.shape.nodes > _LARGE_GRAPH

    @property
    def folds(self) -> int:
        return 3 if self.is_large else 10 if self.spec.effort == "best" else 5

    @property
    def runs(self) -> int:
        """One on all labels, and one without each fold."""
        return self.folds + 1

    @property
    def dimensions(self) -> int:
        """Of the compact features and of the positions."""
        return 64 if self.is_large else 128


@dataclass(frozen=True, eq=False)
class Workbench:
    """What a candidate is fitted on."""

    task: Task
    spaces: Spaces
    targets: Ints
    """[runs, nodes]. A candidate must take its labels from here, where each run hides a fold."""
    context: "Context"
    """Its progress runs from 0 to 1 for each candidate."""
    teachers: dict[str, Floats] = field(default_factory=dict)
    """Standardised scores of the earlier candidates that later ones build on."""

    @property
    def classes(self) -> int:
        return len(self.task.classes)


@dataclass(frozen=True, eq=False)
class Vicinity:
    """What a saved candidate answers from: the new nodes, and the old nodes around them."""

    data: TrainingData
    new: Arrivals
    old_nodes: Ints
    spaces: Spaces
    """Rows are the new nodes, then `old_nodes`. A space that is drawn from a node's surroundings
    holds the new nodes alone."""

    @property
    def classes(self) -> int:
        return len(self.data.task.classes)


class SavedCandidate(Record):
    """What the run on all labels learned, with every setting that its scores depend on."""

    kind: str
    """Names the record in stored models, so it never changes."""

    @abstractmethod
    def scores(self, vicinity: Vicinity) -> Floats:
        """[new nodes, classes], on the scale of the fitted scores."""


@dataclass(frozen=True, eq=False)
class Fit:
    scores: Floats
    """[runs, nodes, classes], on any scale."""
    saved: SavedCandidate
    curve: TrainingCurve | None = None


class Candidate(ABC):
    name: ClassVar[str]
    saved_form: ClassVar[type[SavedCandidate]]
    usual_prior: ClassVar[float] = 1
    self_trained: ClassVar[bool] = False
    teaches: ClassVar[bool] = False
    """Whether later candidates find its scores in `Workbench.teachers`."""
    cost: ClassVar[float] = 1
    """Its share of the progress bar."""

    def __init__(self, job: Job) -> None:
        self.job = job

    @property
    def applies(self) -> bool:
        return True

    @property
    def uses_graph(self) -> bool:
        return True

    @property
    def prior(self) -> float:
        """Its say before any label has been checked."""
        # A graph built from the features adds nothing that they lack, so it earns less trust.
        favoured = not self.uses_graph and not self.job.shape.edges
        return self.usual_prior * (3 if favoured else 1)

    def memory(self, sizes: Footprint) -> int:
        """The bytes that fitting takes, beside the spaces and the scores."""
        return 0

    @abstractmethod
    def fit(self, bench: Workbench) -> Fit: ...
