"""What a candidate is. Each has a module in `candidates`, which also lists them.

The API reads candidates to judge a job's memory, and starts without torch. So a candidate imports
`core.engine` inside the functions that use it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, TypeVar

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.inputs.profiles import Profiles, tabular_views
from graphlabel.core.methods.auto.inputs.spaces import Spaces
from graphlabel.core.results.metrics import TrainingCurve
from graphlabel.core.saved.arrivals import Arrivals, TrainingData
from graphlabel.core.saved.records import Record
from graphlabel.core.specs.footprint import Footprint
from graphlabel.core.specs.methods import Auto

if TYPE_CHECKING:
    from graphlabel.core.methods.context import Context

T = TypeVar("T")

_LARGE_GRAPH = 250_000
_MOST_SCORES_TO_ITERATE_ON = 2_000_000


@dataclass(frozen=True)
class Workload:
    """All that a candidate may go by before it is fitted: sizes, never what the data set is."""

    shape: DatasetShape
    spec: Auto
    reads_sentences: bool
    """Whether a text encoder has read the text columns."""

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

    @property
    def affords_iterating(self) -> bool:
        """Whether a score for every label and class can be worked out some hundred times."""
        most = _MOST_SCORES_TO_ITERATE_ON * (1 if self.spec.effort == "fast" else 10)
        return self.shape.train * self.shape.train_classes <= most

    @property
    def tables(self) -> list[str]:
        """The views whose columns go into the nodes' profiles."""
        return tabular_views(self.shape, self.is_large)

    @property
    def is_directed(self) -> bool:
        return any(rows.directed for rows in self.shape.edge_rows)

    @property
    def has_profiles(self) -> bool:
        """Whether there is a table, or edges say more of a node than how many it has."""
        has_edge_columns = any(rows.columns for rows in self.shape.edge_rows)
        return bool(self.tables) or has_edge_columns or (self.is_directed and not self.is_large)

    @property
    def trust_in_profiles(self) -> float:
        """Smoothing makes the most of a few labels. With more, models of a table overtake it."""
        shape = self.shape
        has_columns = bool(self.tables) or any(rows.columns for rows in shape.edge_rows)
        if not self.has_profiles or self.reads_sentences or (shape.views and not has_columns):
            return 0.1
        trust = min(10, 0.5 + shape.train / max(1, shape.train_classes) / 8)
        # Where edges are all there is, smoothing misses most of what they say.
        return trust if shape.views else 3 * trust

    @property
    def profile_columns(self) -> int:
        """Roughly, for judging memory."""
        own = sum(v.dimensions - v.words for v in self.shape.views if v.name in self.tables)
        own = min(own, 300) + sum(12 + 12 * len(rows.columns) for rows in self.shape.edge_rows)
        return own + (5 * min(2 * own, 8 if self.is_large else 96) if self.shape.edges else 0)


@dataclass(frozen=True, eq=False)
class Workbench:
    """What a candidate is fitted on."""

    MOST_RUNS_AT_ONCE: ClassVar[int] = 3

    task: Task
    spaces: Spaces
    profiles: Profiles
    targets: Ints
    """[runs, nodes]. A candidate must take its labels from here, where each run hides a fold."""
    probe: Ints
    """The nodes whose labels are checked, and a sample of the others."""
    context: "Context"
    """Its progress runs from 0 to 1 for each candidate."""
    teachers: dict[str, Sequence[Floats]] = field(default_factory=dict)
    """Standardised scores of the earlier candidates that later ones build on."""

    @property
    def classes(self) -> int:
        return len(self.task.classes)

    def nodes_to_score(self, run: int, teaches: bool = False) -> Ints | slice:
        """Only run 0 gives the answers, so the others need not score every node."""
        return slice(None) if run == 0 or teaches else self.probe

    def for_each_run(self, fit: Callable[[Ints], T]) -> list[T]:
        """Calls `fit` with each run's targets, on as many threads as the job has."""
        fitted = []
        pool = ThreadPoolExecutor(min(self.context.threads, self.MOST_RUNS_AT_ONCE))
        try:
            for each in pool.map(fit, self.targets):
                fitted.append(each)
                self.context.progress("", len(fitted) / len(self.targets))
        finally:
            pool.shutdown(cancel_futures=True)
        return fitted


@dataclass(frozen=True, eq=False)
class Vicinity:
    """What a saved candidate answers from: the new nodes, and the old nodes around them."""

    data: TrainingData
    new: Arrivals
    old_nodes: Ints
    spaces: Spaces
    """Rows are the new nodes, then `old_nodes`. A space that is drawn from a node's surroundings
    holds the new nodes alone."""
    find_profiles: Callable[[], Profiles]

    @cached_property
    def profiles(self) -> Profiles:
        """Of the new nodes alone."""
        return self.find_profiles()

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
    scores: Sequence[Floats] | Floats
    """For each run, [nodes, classes] on any scale: of all nodes, or of `nodes_to_score`."""
    saved: SavedCandidate
    curve: TrainingCurve | None = None


class Candidate(ABC):
    name: ClassVar[str]
    saved_form: ClassVar[type[SavedCandidate]]
    self_trained: ClassVar[bool] = False
    reads_profiles: ClassVar[bool] = False
    teaches: ClassVar[bool] = False
    """Whether later candidates find its scores in `Workbench.teachers`."""
    cost: ClassVar[float] = 1
    """Its share of the progress bar."""

    def __init__(self, job: Workload) -> None:
        self.job = job

    @property
    def applies(self) -> bool:
        return True

    @property
    def uses_graph(self) -> bool:
        return True

    @property
    def usual_prior(self) -> float:
        return 1

    @property
    def prior(self) -> float:
        """Its say before any label has been checked."""
        if self.reads_profiles:
            return self.usual_prior * self.job.trust_in_profiles
        # A graph built from the features adds nothing that they lack, so it earns less trust.
        favoured = not self.uses_graph and not self.job.shape.edges
        # Self-training merges classes that lie close together, as some among many do.
        doubt = max(1, self.job.shape.train_classes / 20) if self.self_trained else 1
        return self.usual_prior * (3 if favoured else 1) / doubt

    def memory(self, sizes: Footprint) -> int:
        """The bytes that fitting takes, beside the spaces and the scores."""
        return 0

    @abstractmethod
    def fit(self, bench: Workbench) -> Fit: ...
