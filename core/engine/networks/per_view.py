"""The networks of a multi-view method: one for each view, on the graphs that the method mixes."""

import numpy as np

from graphlabel.core.arrays import Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.engine.networks.co_gcn import CoGCNNetwork, Mixture
from graphlabel.core.engine.ops import Ops
from graphlabel.core.features.multi_view import Sources, union
from graphlabel.core.specs.methods import CoGCN, GCNFusion, MultiViewSpec


def view_networks(
    sources: Sources, spec: MultiViewSpec, train: Ints, val: Ints, ops: Ops
) -> dict[str, CoGCNNetwork]:
    """`train` and `val` hold targets, as [nodes], or as [runs, nodes] if the runs differ."""
    watched = np.flatnonzero((np.vstack([train, val]) != UNLABELED).any(0))
    graphs = list(sources.graphs.values())
    if isinstance(spec, GCNFusion):
        mixtures = [Mixture([sources.own_graph(view)], watched, ops) for view in sources.features]
    else:
        shared = Mixture(graphs if isinstance(spec, CoGCN) else [union(graphs)], watched, ops)
        mixtures = [shared] * len(sources.features)
    validated, classes = bool((val != UNLABELED).any()), int(train.max()) + 1
    return {
        view: CoGCNNetwork(
            spec.model.for_view(features.shape[1], validated=validated), features, mixture, classes
        )
        for (view, features), mixture in zip(sources.features.items(), mixtures, strict=True)
    }
