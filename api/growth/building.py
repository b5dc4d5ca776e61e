"""Builds a project's graph from what is stored, in a child process."""

from contextlib import closing
from dataclasses import replace

import pyarrow as pa

from graphlabel import ingest
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.labels import Labels
from graphlabel.core.data.patches import GraphPatch, patched
from graphlabel.settings import Settings
from graphlabel.store import ProjectRecord, Store
from graphlabel.store.datasets.nodes import AddedNodes
from graphlabel.store.growth.graphs import GrownGraph

# A graph is stored whole, and its words and scales are fitted again, while it has no more rows
# and edges than this, and whenever it has grown by this share since it was last stored whole.
SMALL_GRAPH = 20_000
MOST_GROWTH_IN_A_PATCH = 0.1


def build_graph_in_child(
    settings: Settings, project: ProjectRecord, limits: ingest.Limits
) -> GrownGraph:
    with closing(Store(settings)) as store:
        return build_graph(store, project, limits)


def build_graph(store: Store, project: ProjectRecord, limits: ingest.Limits) -> GrownGraph:
    """With every batch that is stored now."""
    earlier = store.graphs.latest(project.id, project.dataset_id)
    batches = store.batches.after(project.id, earlier.whole_batches)
    if not batches or batches[-1].number == earlier.batches:
        return earlier
    base = store.graphs.base_of_next(earlier)
    old = base.load(Labels.from_names([]))
    added = AddedNodes.joined([store.batches.nodes(batch) for batch in batches])
    additions = [store.batches.addition(batch) for batch in batches]
    patch, encoding = ingest.to_patch(
        old, base.encoding(), additions, added.ids.to_pylist(), batches[-1].new_relations, limits
    )
    lookups: dict[str, pa.Table] = {}
    if old.related:
        known = ingest.KnownRows(old, encoding, base.lookups)
        related, lookups = ingest.to_related_patch(known, additions)
        patch = replace(patch, related=related)
        del known
    grown = patched(old, patch)
    stays_patch = base.patch is None and _is_worth_a_patch(old, patch)
    del old, additions
    if not stays_patch:
        grown, encoding = ingest.encode_again(grown, encoding)
        lookups = ingest.merged_lookups([*base.lookups(), lookups])
    graph = store.graphs.write(
        earlier, grown, patch if stays_patch else None, encoding, added, batches[-1].number, lookups
    )
    return store.graphs.publish(project.id, graph)


def _is_worth_a_patch(old: Dataset, patch: GraphPatch) -> bool:
    rows = max((len(view.nodes) for view in patch.views.values()), default=len(patch.node_ids))
    old_edges, edges = (sum(each.nnz // 2 for each in g.relations.values()) for g in (old, patch))
    # Related rows are to a database what edges are to a graph.
    old_edges += sum(table.rows for table in old.related.tables.values()) if old.related else 0
    edges += sum(table.rows for table in patch.related.rows.tables.values())
    size = old.nodes + old_edges
    is_slight = (
        rows <= MOST_GROWTH_IN_A_PATCH * old.nodes and edges <= MOST_GROWTH_IN_A_PATCH * size
    )
    return bool(size > SMALL_GRAPH and is_slight)
