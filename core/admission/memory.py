"""What a job's process will hold at its peak on the CPU, from the dataset's sizes alone.

Each term counts the arrays of one phase. `python -m benchmarks.training.memory_estimate`
compares the sum with measured peaks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from graphlabel.core.data.dataset import DatasetShape, ViewShape
from graphlabel.core.resources import usable_cores
from graphlabel.core.results.scoring import MOST_CONFUSION_CLASSES
from graphlabel.core.specs import methods as specs
from graphlabel.core.specs.networks import APPNP, ARMA, GAT, GCN, SAGE, SGC, ModelSpec
from graphlabel.core.specs.view_networks import ViewModel

_MIB = 2**20
_LIBRARIES = 500 * _MIB

CPU_BLOCK_BYTES = 96 * _MIB
"""A block of runs this large dwarfs the interpreter's overhead. A larger one only takes memory."""
BYTES_TO_SHARE_A_RUN = 512 * _MIB
"""A run this large gives every core enough to do, and two at once would double the memory."""
LARGE_GRAPH = 250_000
"""The nodes above which `auto` works in fewer dimensions, and leaves its costliest parts out."""


@dataclass(frozen=True)
class _Sizes:
    shape: DatasetShape
    views: Sequence[ViewShape]
    """Without any, each node is its own feature."""
    built: int
    """The stored entries of one graph that is built from features."""

    @classmethod
    def of(cls, shape: DatasetShape, spec: specs.Spec) -> Self:
        identity = ViewShape(name="", dimensions=shape.nodes, nonzeros=shape.nodes)
        built = 3 * shape.nodes * min(spec.neighbors, shape.nodes) // 2
        return cls(shape, shape.views or [identity], built)

    @property
    def entries(self) -> int:
        return 2 * self.shape.edges or self.built

    @property
    def dimensions(self) -> int:
        return sum(view.dimensions for view in self.views)

    @property
    def features(self) -> int:
        """The bytes of one copy."""
        return sum(min(8 * view.nonzeros, self.columns(view.dimensions)) for view in self.views)

    @property
    def probabilities(self) -> int:
        return self.columns(self.shape.train_classes)

    def columns(self, count: int) -> int:
        """The bytes of this many float32 for each node."""
        return 4 * self.shape.nodes * count


def estimate_memory(shape: DatasetShape, spec: specs.Spec) -> int:
    """Bytes."""
    sizes = _Sizes.of(shape, spec)
    dataset = 120 * shape.nodes + 16 * shape.edges + sizes.features
    searches = shape.views and (not shape.edges or isinstance(spec, specs.MultiView))
    search = _search(sizes) if searches else 0
    return _LIBRARIES + dataset + max(search, _method(sizes, spec)) + _metrics(shape, spec)


def _search(sizes: _Sizes) -> int:
    return 100 * _MIB + 3 * sizes.features + 50 * sizes.built


def _method(sizes: _Sizes, spec: specs.Spec) -> int:
    match spec:
        case specs.Supervised():
            return _stages(sizes, [[spec.model]], spec.runs)
        case specs.RankSelfTraining():
            return _stages(sizes, [[spec.model]] * 2, spec.runs)
        case specs.RankAggregation():
            return _stages(sizes, [spec.models, [spec.final_model]], spec.runs)
        case specs.CoGCN() | specs.GCNFusion() | specs.GCNCombined():
            return _multi_view(sizes, spec)
        case specs.LabelPropagation():
            return 28 * sizes.entries + 6 * sizes.probabilities
        case specs.Auto():
            return _auto(sizes, spec)


def _at_once(bytes_per_run: int, runs: int) -> int:
    """What the blocks of runs that train at the same time hold."""
    workers = 1 if bytes_per_run > BYTES_TO_SHARE_A_RUN else usable_cores()
    return min(runs * bytes_per_run, workers * max(bytes_per_run, CPU_BLOCK_BYTES))


def _stages(sizes: _Sizes, stages: Sequence[Sequence[ModelSpec]], runs: int) -> int:
    kept = sum(
        runs * (sizes.probabilities + sizes.columns(4) + 4 * sizes.dimensions * _width(sizes, each))
        for models in stages
        for each in models
    )
    passes = 2 if sizes.shape.val else 1
    # Each pass holds its own rows of the features and the graph, and their transposes.
    matrices = (1 + passes) * (sizes.features + 12 * sizes.entries) * max(map(len, stages))
    training = max(_training(sizes, each, runs) for models in stages for each in models)
    return sizes.features + 8 * sizes.entries + matrices + training + 3 * kept // 2


def _width(sizes: _Sizes, model: ModelSpec) -> int:
    match model:
        case SGC():
            return sizes.shape.train_classes
        case GCN() | APPNP():
            return model.hidden
        case SAGE():
            return 2 * model.hidden
        case ARMA():
            return 2 * model.stacks * model.hidden
        case GAT():
            return 8 * model.hidden
        case _:
            return 64


def _training(sizes: _Sizes, model: ModelSpec, runs: int) -> int:
    width, classes = _width(sizes, model), sizes.shape.train_classes
    per_run = sizes.columns(2 * width + 5 * classes) + 28 * sizes.dimensions * width
    if isinstance(model, GCN | SGC | APPNP | ARMA):
        return _at_once(per_run + sizes.features, runs)
    # PyG's layers hold a message for every edge, and attention keeps them for the backward pass.
    copies = 1 if isinstance(model, SAGE) else 8
    return per_run + sizes.entries * (60 + 4 * copies * max(width, 2 * classes))


def _multi_view(sizes: _Sizes, spec: specs.MultiView) -> int:
    shape = sizes.shape
    dimensions = [view.dimensions for view in shape.views]
    dimensions += [shape.nodes] if len(dimensions) < 2 else []
    layers = [(each, spec.model.for_view(each, validated=False).hidden) for each in dimensions]
    graphs = len(shape.views) + shape.relations if isinstance(spec, specs.CoGCN) else 1
    per_run = max(sizes.columns(h * (3 + graphs)) + 24 * d * h for d, h in layers)
    kept = spec.runs * sum(4 * d * h + 2 * sizes.probabilities for d, h in layers)
    entries = 2 * shape.edges + len(shape.views) * sizes.built
    return 2 * sizes.features + 40 * entries + _at_once(per_run, spec.runs * len(layers)) + kept


def auto_sizes(nodes: int, effort: specs.Effort) -> tuple[int, int]:
    """The folds of `auto`, and the dimensions of its compact spaces."""
    return (3, 64) if nodes > LARGE_GRAPH else (10 if effort == "best" else 5, 128)


def _auto(sizes: _Sizes, spec: specs.Auto) -> int:
    folds, dimensions = auto_sizes(sizes.shape.nodes, spec.effort)
    runs = folds + 1
    spaces = 7 * sizes.columns(dimensions)
    per_run = sizes.columns(2 * dimensions) + 8 * sizes.probabilities
    training = 0 if spec.effort == "fast" else _at_once(per_run, runs)
    if training and len(sizes.shape.views) > 1 and sizes.shape.nodes <= LARGE_GRAPH:
        small_co_gcn = specs.CoGCN(model=ViewModel(hidden=32), runs=runs)
        training = max(training, _multi_view(sizes, small_co_gcn), _search(sizes))
    scores = 7 * runs * sizes.probabilities
    columns = sum(view.dimensions for view in sizes.shape.views)
    weights = 4 * columns * (4 * dimensions + runs * (sizes.shape.train_classes + 128))
    # Three ridge regressions at once, each with two float64 copies of the labelled rows.
    ridge = 12 * max(sizes.features, spaces // 3) * sizes.shape.train // sizes.shape.nodes
    return (
        2 * sizes.features + 16 * sizes.entries + spaces + scores + weights + max(training, ridge)
    )


def _metrics(shape: DatasetShape, spec: specs.Spec) -> int:
    """A confusion matrix for each stage and split, as Python floats."""
    stages = 2 + len(getattr(spec, "models", [None]))
    splits = sum(count > 0 for count in (shape.train, shape.val, shape.test))
    classes = shape.train_classes
    return 40 * stages * splits * classes**2 if classes <= MOST_CONFUSION_CLASSES else 0
