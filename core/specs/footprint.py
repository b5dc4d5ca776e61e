"""The bytes of the arrays that methods have in common, from a dataset's sizes alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from graphlabel.core.data.dataset import DatasetShape, ViewShape
from graphlabel.core.resources import usable_cores
from graphlabel.core.specs.methods import CoGCN, MethodSpec, MultiView

CPU_BLOCK_BYTES = 96 * 2**20
"""A block of runs this large dwarfs the interpreter's overhead. A larger one only takes memory."""
BYTES_TO_SHARE_A_RUN = 512 * 2**20
"""A run this large gives every core enough to do, and two at once would double the memory."""


@dataclass(frozen=True)
class Footprint:
    shape: DatasetShape
    views: Sequence[ViewShape]
    """Without any, each node is its own feature."""
    built_entries: int
    """The stored entries of one graph that is built from features."""
    runs_held: int | None = None
    """The runs whose activations count: none on a GPU's host. By default, all that a CPU holds."""

    @classmethod
    def of(cls, shape: DatasetShape, spec: MethodSpec, runs_held: int | None = None) -> Self:
        identity = ViewShape(name="", dimensions=shape.nodes, nonzeros=shape.nodes)
        built = 3 * shape.nodes * min(spec.neighbors, shape.nodes) // 2
        return cls(shape, shape.views or [identity], built, runs_held)

    @property
    def entries(self) -> int:
        return 2 * self.shape.edges or self.built_entries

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

    def neighbor_search(self) -> int:
        return 100 * 2**20 + 3 * self.features + 50 * self.built_entries

    def multi_view_training(self, spec: MultiView) -> int:
        shape = self.shape
        dimensions = [view.dimensions for view in shape.views]
        dimensions += [shape.nodes] if len(dimensions) < 2 else []
        layers = [(each, spec.model.for_view(each, validated=False).hidden) for each in dimensions]
        graphs = len(shape.views) + shape.relations if isinstance(spec, CoGCN) else 1
        per_run = max(self.columns(h * (3 + graphs)) + 24 * d * h for d, h in layers)
        kept = spec.runs * sum(4 * d * h + 2 * self.probabilities for d, h in layers)
        entries = 2 * shape.edges + len(shape.views) * self.built_entries
        training = self.runs_at_once(per_run, spec.runs * len(layers))
        return 2 * self.features + 40 * entries + training + kept

    def runs_at_once(self, bytes_per_run: int, runs: int) -> int:
        """What the blocks of runs that train at the same time hold."""
        if self.runs_held is not None:
            return self.runs_held * bytes_per_run
        workers = 1 if bytes_per_run > BYTES_TO_SHARE_A_RUN else usable_cores()
        return min(runs * bytes_per_run, workers * max(bytes_per_run, CPU_BLOCK_BYTES))
