"""One architecture a file."""

from typing import Any

from graphlabel.core.engine.graph import Graph
from graphlabel.core.engine.networks.adapter import AdaptedNetwork
from graphlabel.core.engine.networks.appnp import APPNPNetwork
from graphlabel.core.engine.networks.arma import ARMANetwork
from graphlabel.core.engine.networks.base import Network
from graphlabel.core.engine.networks.gcn import GCNNetwork
from graphlabel.core.engine.networks.sgc import SGCNetwork
from graphlabel.core.specs.networks import APPNP, ARMA, GAT, GCN, SAGE, SGC, Backbone, ModelSpec


def build_network(spec: ModelSpec, graph: Graph, classes: int) -> Network[Any]:
    match spec:
        case GCN():
            return GCNNetwork(spec, graph, classes)
        case SGC():
            return SGCNetwork(spec, graph, classes)
        case APPNP():
            return APPNPNetwork(spec, graph, classes)
        case ARMA():
            return ARMANetwork(spec, graph, classes)
        case Backbone():
            return AdaptedNetwork(spec, graph, classes)
        case GAT() | SAGE():
            # PyG takes seconds to import, and only these two need it.
            from graphlabel.core.engine.networks.pyg_models import as_backbone

            return AdaptedNetwork(as_backbone(spec), graph, classes)
