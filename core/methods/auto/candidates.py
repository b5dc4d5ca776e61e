"""The models that `auto` weighs. Each is fitted once for every run of the folds."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.data.task import Task
from graphlabel.core.engine.graph import Graph
from graphlabel.core.engine.networks.consistent import NodeDroppingNetwork
from graphlabel.core.engine.training.consistency import Consistency
from graphlabel.core.engine.training.objectives import CrossEntropy, Objective
from graphlabel.core.engine.training.recipe import Recipe
from graphlabel.core.features.multi_view import Sources
from graphlabel.core.methods import co_gcn
from graphlabel.core.methods.auto.linear import Linear
from graphlabel.core.methods.auto.scores import class_weights, softmax
from graphlabel.core.methods.auto.spaces import HOPS, TELEPORT, Spaces
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.label_propagation import STEPS
from graphlabel.core.methods.outcome import TrainedStage
from graphlabel.core.methods.ranking import expand_by_class, fuse, with_pseudo_labels
from graphlabel.core.prediction.saved_models import (
    SavedCandidate,
    SavedPerceptron,
    SavedRidge,
    SavedSeeds,
    Space,
)
from graphlabel.core.results.metrics import TrainingCurve
from graphlabel.core.specs.methods import Auto, CoGCN
from graphlabel.core.specs.networks import APPNP

_RANKED_SHARE = 0.4
# Each holds a few arrays of [nodes, classes].
_MOST_SOLVED_AT_ONCE = 3


@dataclass(frozen=True, eq=False)
class Workbench:
    task: Task
    spec: Auto
    spaces: Spaces
    targets: Ints
    """[runs, nodes]."""
    context: Context
    """Its progress runs from 0 to 1 for each candidate."""
    teachers: dict[str, Floats] = field(default_factory=dict)
    """Standardised scores of the earlier candidates that later ones build on."""

    @property
    def classes(self) -> int:
        return len(self.task.classes)


@dataclass(frozen=True, eq=False)
class Fit:
    scores: Floats
    """[runs, nodes, classes], on any scale."""
    saved: SavedCandidate
    """What run 0 learned."""
    curve: TrainingCurve | None = None


@dataclass(frozen=True, kw_only=True)
class Candidate(ABC):
    name: str
    prior: float
    """Its say before any label has been checked."""
    uses_graph: bool = True
    self_trained: bool = False
    teaches: bool = False
    cost: float = 1
    """Its share of the progress bar."""

    @abstractmethod
    def fit(self, bench: Workbench) -> Fit: ...


@dataclass(frozen=True, kw_only=True)
class Ridge(Candidate):
    space: Space
    solve: Callable[[Matrix, Ints, int], Linear]
    propagated: bool = False

    def fit(self, bench: Workbench) -> Fit:
        values = bench.spaces[self.space]
        scores = np.empty((*bench.targets.shape, bench.classes), np.float32)
        with ThreadPoolExecutor(min(bench.context.threads, _MOST_SOLVED_AT_ONCE)) as pool:
            models = list(
                pool.map(lambda run: self.solve(values, run, bench.classes), bench.targets)
            )
        saved = [
            SavedRidge(space=self.space, propagated=self.propagated, **vars(m)) for m in models
        ]
        for run, model in enumerate(saved):
            scores[run] = ridge_scores(model, values, bench.spaces)
            bench.context.progress(self.name, (run + 1) / len(scores))
        return Fit(scores, saved[0])


def ridge_scores(model: SavedRidge, values: Matrix, spaces: Spaces) -> Floats:
    scores = Linear(model.weights, model.bias)(values)
    return spaces.diffuse(scores, HOPS, TELEPORT) if model.propagated else scores


@dataclass(frozen=True, kw_only=True)
class Propagation(Candidate):
    def fit(self, bench: Workbench) -> Fit:
        scores = np.empty((*bench.targets.shape, bench.classes), np.float32)
        totals = []
        for run, targets in enumerate(bench.targets):
            mass = spread_seeds(targets, bench.classes, bench.spaces)
            totals.append(mass.sum(0, np.float64).astype(np.float32))
            scores[run] = mass_scores(mass / totals[-1])
            bench.context.progress(self.name, (run + 1) / len(scores))
        return Fit(scores, SavedSeeds(class_mass=totals[0]))


def spread_seeds(targets: Ints, classes: int, spaces: Spaces) -> Floats:
    seeds = targets[:, None] == np.arange(classes)
    return spaces.diffuse(seeds.astype(np.float32), STEPS, TELEPORT)


def mass_scores(mass: Floats) -> Floats:
    """The square root keeps one near label from drowning the other candidates."""
    mass = mass + 1e-20
    scores: Floats = np.sqrt(mass / mass.sum(1, keepdims=True))
    return scores


@dataclass(frozen=True, kw_only=True)
class Neural(Candidate):
    model: APPNP
    self_trained: bool = True

    @abstractmethod
    def objective(self, bench: Workbench) -> Objective: ...

    def fit(self, bench: Workbench) -> Fit:
        space = bench.spaces.for_networks
        graph = Graph(bench.spaces[space], bench.spaces.adjacency, bench.context.ops)
        network = NodeDroppingNetwork(self.model, graph, bench.classes)
        seed = (bench.spec.seed, *self.name.encode())
        recipe = Recipe(network, self.objective(bench), None, len(bench.targets), seed)
        (trained,) = bench.context.train([recipe], self.name, (0, 1))
        weights = {name: values[:1].copy() for name, values in trained.weights.items()}
        saved = SavedPerceptron(space=space, model=self.model, weights=weights)
        curve = TrainedStage("second" if self.self_trained else "first", self.name, trained).curve()
        return Fit(trained.log_probabilities, saved, curve)


def _on_labels(bench: Workbench) -> CrossEntropy:
    weights = class_weights(bench.targets[0], bench.classes)
    return CrossEntropy(bench.targets, bench.context.ops, weights)


@dataclass(frozen=True, kw_only=True)
class Supervised(Neural):
    self_trained: bool = False

    def objective(self, bench: Workbench) -> Objective:
        return _on_labels(bench)


@dataclass(frozen=True, kw_only=True)
class Consistent(Neural):
    def objective(self, bench: Workbench) -> Objective:
        ops, teachers = bench.context.ops, bench.teachers
        # The supervised models say how large each class is: self-trained ones even sizes out.
        shares = softmax(2 * teachers["ridge_smoothed"] + teachers["ridge"]).mean(1, np.float64)
        return Consistency(_on_labels(bench), np.maximum(shares, 1e-4).astype(np.float32), ops)


@dataclass(frozen=True, kw_only=True)
class RankAggregated(Neural):
    """The paper's second stage, on the fused margins of the linear candidates."""

    def objective(self, bench: Workbench) -> Objective:
        teachers = [scores for name, scores in bench.teachers.items() if name != "ridge"]
        expanded = []
        for run, targets in enumerate(bench.targets):
            fused, answers, agreed = fuse(np.log(softmax(s[run]) + 1e-30) for s in teachers)
            expansion = expand_by_class(targets, answers, fused, _RANKED_SHARE, agreed)
            expanded.append(with_pseudo_labels(targets, expansion))
        return CrossEntropy(np.stack(expanded), bench.context.ops)


@dataclass(frozen=True, kw_only=True)
class MultiView(Candidate):
    """Co-GCN, made small."""

    def co_gcn_spec(self, spec: Auto, runs: int) -> CoGCN:
        model = {"hidden": 32, "epochs": 60, "learning_rate": 0.01, "laplacian_learning_rate": 0.02}
        return CoGCN.model_validate(spec.preparation() | {"model": model, "runs": runs})

    def fit(self, bench: Workbench) -> Fit:
        context, spec = bench.context, self.co_gcn_spec(bench.spec, len(bench.targets))
        sources = Sources.of(bench.task, spec, context.threads)
        no_val = np.full_like(bench.targets[0], -1)
        networks = co_gcn.view_networks(sources, spec, bench.targets, no_val, context.ops)
        trained = co_gcn.train_views(networks, spec, bench.targets, no_val, context)
        scores = np.sum([view.log_probabilities for view in trained.values()], 0)
        return Fit(scores, co_gcn.save_views(spec, sources, trained, runs=1))
