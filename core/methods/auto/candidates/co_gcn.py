"""Co-GCN, made small."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from graphlabel.core.arrays import Floats
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.features.multi_view import Sources
from graphlabel.core.methods.auto.candidate import (
    Candidate,
    Fit,
    SavedCandidate,
    Vicinity,
    Workbench,
)
from graphlabel.core.saved.records import Array, BuiltGraph
from graphlabel.core.specs import methods as specs
from graphlabel.core.specs.footprint import Footprint

_MODEL = {"hidden": 32, "epochs": 60, "learning_rate": 0.01, "laplacian_learning_rate": 0.02}


class SavedCoGCN(SavedCandidate):
    """Its scores are the sum of the views' log-probabilities."""

    kind: Literal["views"] = "views"
    spec: specs.CoGCN
    graphs: Sequence[BuiltGraph]
    weights: Sequence[Mapping[str, Array]]

    def scores(self, vicinity: Vicinity) -> Floats:
        from graphlabel.core.saved.networks import SavedViews

        by_view = SavedViews(**dict(self)).log_probabilities(vicinity.data, vicinity.new)
        scores: Floats = by_view.sum(0)[0]
        return scores


class CoGCN(Candidate):
    name = "co_gcn"
    saved_form = SavedCoGCN
    cost = 10

    @property
    def applies(self) -> bool:
        job = self.job
        return job.spec.effort != "fast" and len(job.shape.views) > 1 and not job.is_large

    @property
    def prior(self) -> float:
        """Without edges, the other views' graphs are the only second opinion on a node."""
        return 1 if self.job.shape.edges else 12

    def memory(self, sizes: Footprint) -> int:
        return max(sizes.multi_view_training(self._spec(self.job.runs)), sizes.neighbor_search())

    def fit(self, bench: Workbench) -> Fit:
        from graphlabel.core.engine.networks.per_view import view_networks
        from graphlabel.core.methods.co_gcn import save_views, train_views

        context, spec = bench.context, self._spec(len(bench.targets))
        sources = Sources.of(bench.task, spec, context.threads)
        no_val = np.full_like(bench.targets[0], UNLABELED)
        networks = view_networks(sources, spec, bench.targets, no_val, context.ops)
        trained = train_views(networks, spec, bench.targets, no_val, context)
        scores = np.sum([view.log_probabilities for view in trained.values()], 0)
        return Fit(scores, SavedCoGCN(**dict(save_views(spec, sources, trained, runs=1))))

    def _spec(self, runs: int) -> specs.CoGCN:
        preparation = self.job.spec.preparation()
        return specs.CoGCN.model_validate(preparation | {"model": _MODEL, "runs": runs})
