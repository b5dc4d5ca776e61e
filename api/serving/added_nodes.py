"""Lets a project's `predict` name the nodes and rows that were added since its current round."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from graphlabel import ingest
from graphlabel.api.serving.loaded_model import LoadedModel
from graphlabel.core.data.new_nodes import NewNodes
from graphlabel.store import ProjectRecord


@dataclass(frozen=True, eq=False)
class Added:
    """To the model these are as new as the request's own."""

    nodes: NewNodes | None = None
    rows: Mapping[str, pa.Table] = field(default_factory=dict)
    """By related table. The target table's are the keys of `nodes`."""


def added_for(
    model: LoadedModel,
    project: ProjectRecord,
    body: ingest.NewNodesBody,
    related: ingest.RelatedRequest | None,
    limits: ingest.Limits,
) -> Added:
    """Those that the request links to or rescores, among their added neighbours."""
    store, known = model.store, model.job.nodes
    if project.nodes <= known and not related:
        return Added()
    now = store.graphs.nodes(project.id, project.dataset_id)
    positions = np.sort(now.nodes.find(ingest.known_ids_in(body)))
    named = positions[positions >= known]
    if not len(named) and not related:
        return Added()
    batches = store.graphs.batches_lacking(project.id, project.dataset_id, model.record)
    additions = [store.batches.addition(each) for each in batches if each.number <= now.batches]
    rows = {}
    if related:
        added_rows = ingest.AddedTableRows.of(related.known, additions)
        rows = added_rows.near(related.rows, related.rescored, added_rows.of_nodes(named))
        named = np.union1d(named, added_rows.nodes_in(rows))
    if not len(named):
        return Added(None, rows)
    limits.check("new_nodes", len(body.nodes) + len(named), "With the added ones it names, nodes")
    [(nodes, _)] = ingest.arrivals(model.dataset, model.encoding, additions, named, len(named))
    group = np.array(nodes.node_ids, np.int64)
    if related:
        rows |= added_rows.of_nodes(group)
    return Added(replace(nodes, node_ids=now.nodes.ids(group)), rows)
