"""Lets a project's `predict` name the nodes that were added since its current round."""

from dataclasses import replace

import numpy as np

from graphlabel import ingest
from graphlabel.api.serving.loaded_model import LoadedModel
from graphlabel.core.data.new_nodes import NewNodes
from graphlabel.store import ProjectRecord


def added_nodes_named(
    model: LoadedModel, project: ProjectRecord, body: ingest.NewNodesBody, limits: ingest.Limits
) -> NewNodes | None:
    """Those that the request links to or rescores, among their added neighbours."""
    store, known = model.store, model.job.nodes
    if project.nodes <= known:
        return None
    nodes = store.graphs.nodes(project.id, project.dataset_id).nodes
    positions = np.sort(nodes.find(ingest.known_ids_in(body)))
    if not len(named := positions[positions >= known]):
        return None
    limits.check("new_nodes", len(body.nodes) + len(named), "With the added ones it names, nodes")
    batches = [
        each for each in store.batches.beyond(project.id, known) if each.nodes <= nodes.count
    ]
    additions = [store.batches.addition(batch) for batch in batches]
    [(added, _)] = ingest.arrivals(model.dataset, model.encoding, additions, named, len(named))
    return replace(added, node_ids=nodes.ids([int(position) for position in added.node_ids]))
