"""A request to `predict` that names nodes which a project got after its model was trained."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from graphlabel.core.arrays import Ints
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.new_nodes import NewEdges, NewNodes, join_edges
from graphlabel.core.data.view_rows import stack_views
from graphlabel.ingest.content.cells import value_as_text
from graphlabel.ingest.content.key_index import KeyIndex
from graphlabel.ingest.readers.arrivals.nodes import read_new_nodes
from graphlabel.ingest.readers.json_schemas import EdgeObject, NewNodesBody
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.upload import IngestedNodes


def known_ids_in(body: NewNodesBody) -> list[str]:
    """The ends of its edges and the ids to rescore, but for its own new nodes."""
    relations = body.edges.values() if isinstance(body.edges, dict) else [body.edges]
    names = list(body.rescore)
    for edge in (edge for edges in relations for edge in edges):
        names += (edge.source, edge.target) if isinstance(edge, EdgeObject) else edge[:2]
    own = {value_as_text(node.id) for node in body.nodes}
    return [name for name in dict.fromkeys(map(value_as_text, names)) if name and name not in own]


def read_beside_added(
    body: NewNodesBody,
    dataset: Dataset,
    encoding: Mapping[str, Any],
    limits: Limits,
    added: NewNodes,
    known: KeyIndex | None = None,
) -> tuple[IngestedNodes, Ints]:
    """The request's nodes followed by `added`, and the rows of their prediction that it asks for.

    To the model both are new. If both have an id, the request means its own node.
    """
    own, count = {value_as_text(node.id) for node in body.nodes}, len(body.nodes)
    rows = {name: row for row, name in enumerate(added.node_ids, count) if name not in own}
    rescore = [value_as_text(name) or "" for name in body.rescore]
    old = [name for name in rescore if name not in rows]
    of_dataset = body.model_copy(update={"rescore": old})
    sent = read_new_nodes(
        of_dataset, dataset, encoding, limits, added_ids=added.node_ids, known=known
    )
    edges = dict(sent.edges)
    for name, stored in added.edges.items():
        if len(stored.sources):
            moved = _moved(stored, dataset.nodes, count)
            edges[name] = join_edges(edges[name], moved) if name in edges else moved
    views = {name: stack_views(view, added.views[name]) for name, view in sent.views.items()}
    node_ids = [*sent.node_ids, *added.node_ids]
    rows |= {name: row for row, name in enumerate(old, len(node_ids))}
    asked = np.array([*range(count), *(rows[name] for name in rescore)])
    return replace(sent, node_ids=node_ids, views=views, edges=edges), asked


def _moved(edges: NewEdges, old_nodes: int, by: int) -> NewEdges:
    """With room for that many other new nodes before theirs."""
    sources, targets = (ends + by * (ends >= old_nodes) for ends in (edges.sources, edges.targets))
    return replace(edges, sources=sources, targets=targets)
