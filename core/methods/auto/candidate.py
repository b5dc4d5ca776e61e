"""What a candidate is. Each has a module in `candidates`, which also lists them.

The API reads candidates to judge a job's memory, and starts without torch. So a candidate imports
`core.engine` inside the functions that use it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, TypeVar

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.inputs.profiles import Profiles
from graphlabel.core.methods.auto.inputs.spaces import Spaces
from graphlabel.core.methods.auto.related.inputs import RelatedInputs
from graphlabel.core.methods.auto.workload import Workload
from graphlabel.core.results.metrics import TrainingCurve
from graphlabel.core.saved.arrivals import Arrivals, TrainingData
from graphlabel.core.saved.records import Record
from graphlabel.core.specs.footprint import Footprint

if TYPE_CHECKING:
    from graphlabel.core.methods.context import Context

T = TypeVar("T")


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

    @property
    def related(self) -> RelatedInputs:
        assert self.profiles.related
        return self.profiles.related

    def nodes_to_score(self, run: int, teaches: bool = False) -> Ints | slice:
        """Only run 0 gives the answers, so the others need not score every node."""
        return slice(None) if run == 0 or teaches else self.probe

    def for_each_run(self, fit: Callable[[Ints], T]) -> list[T]:
        """Calls `fit` with each run's targets, on as many threads as the job has."""
        fitted, context = [], copy_context()  # The context knows the job's GPU.
        pool = ThreadPoolExecutor(min(self.context.threads, self.MOST_RUNS_AT_ONCE))
        try:
            for each in pool.map(lambda targets: context.copy().run(fit, targets), self.targets):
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
    related: RelatedInputs | None = None
    """Of the new nodes alone."""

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
    """Its share of the progress bar. In a job in parts, the costliest are taken first."""

    def __init__(self, job: Workload) -> None:
        self.job = job

    @property
    def applies(self) -> bool:
        return True

    @property
    def uses_graph(self) -> bool:
        return True

    @property
    def needs_graph(self) -> bool:
        """Whether it is of no use in a job that has no edges and builds none."""
        return self.uses_graph and not self.reads_profiles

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
