"""Links from the target table to itself, as edges, so that every graph candidate reads them too."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphlabel.core.arrays import Ints
from graphlabel.core.data.edges import build_adjacency
from graphlabel.core.data.new_nodes import NewEdges
from graphlabel.core.data.related import RelatedShape
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.related.database import Database
from graphlabel.core.methods.auto.related.paths import Path, paths_of


def direct_paths(shape: RelatedShape) -> list[Path]:
    """Self-references, and one of the two ways through each join table."""
    return [
        path
        for path in paths_of(shape)
        if path.table == shape.target and path.hops == 1 and path.ends_in_shared_rows
        if path.steps[0].link <= path.steps[-1].link
    ]


def relation_name(path: Path) -> str:
    return " to ".join(step.link for step in path.steps)


def with_direct_edges(task: Task, paths: Sequence[Path] | None = None) -> Task:
    """The task, with a relation for each path that joins any two nodes."""
    if task.related is None or task.shape.related is None:
        return task
    database, relations = Database.of(task.related, {}, task.nodes), dict(task.relations)
    for path in direct_paths(task.shape.related) if paths is None else paths:
        edges = edges_along(database, path, np.arange(task.nodes), both_ways=False)
        adjacency = build_adjacency(edges.sources, edges.targets, edges.weights, task.nodes).matrix
        if adjacency.nnz:
            relations[relation_name(path)] = adjacency
    sizes = {"edges": sum(e.nnz // 2 for e in relations.values()), "relations": len(relations)}
    return replace(task, relations=relations, shape=task.shape.model_copy(update=sizes))


def edges_along(database: Database, path: Path, nodes: Ints, both_ways: bool) -> NewEdges:
    back = [step.model_copy(update={"is_up": not step.is_up}) for step in reversed(path.steps)]
    walks = [database.walk(nodes, steps) for steps in (path.steps, back)[: 1 + both_ways]]
    sources = np.concatenate([nodes[each.owners] for each in walks])
    targets = np.concatenate([each.rows for each in walks])
    return NewEdges(sources, targets, np.ones(len(sources), np.float32))
