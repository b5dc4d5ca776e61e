"""The labels that stand now, as arrays: reviewers' labels laid over the starting ones."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, select

from graphlabel.core.arrays import Ints
from graphlabel.core.data.labels import UNLABELED, Labels
from graphlabel.store.projects.records import SPLIT_NAMES, ProjectRecord
from graphlabel.store.sql.project_tables import project_standing


@dataclass(frozen=True)
class Snapshot:
    labels: Labels
    reviewers: list[str]
    reviewed_by: Ints
    """For each node, a position in `reviewers`, or UNLABELED."""


def take_snapshot(
    connection: Connection, project: ProjectRecord, starting: Labels, nodes: int
) -> Snapshot:
    """Of the first `nodes` nodes."""
    standing = project_standing.c
    query = select(standing.position, standing.label, standing.split, standing.reviewer).where(
        standing.project_id == project.id, standing.label.is_not(None), standing.position < nodes
    )
    rows = connection.execute(query).all()
    positions = np.array([row.position for row in rows], np.int64)
    starting_names = [project.renamed(label) for label in starting.classes]
    classes = _numbered({*starting_names, *(row.label for row in rows)})
    reviewers = _numbered({row.reviewer for row in rows})

    added = (0, nodes - len(starting.targets))
    renumbered = np.array([*map(classes.get, starting_names), UNLABELED], np.int32)
    targets = renumbered[np.pad(starting.targets, added, constant_values=UNLABELED)]
    splits, machine_made = np.pad(starting.splits, added), np.pad(starting.machine_made, added)
    reviewed_by = np.full(nodes, UNLABELED, np.int32)
    targets[positions] = [classes[row.label] for row in rows]
    splits[positions] = [SPLIT_NAMES.index(row.split) for row in rows]
    machine_made[positions] = False
    reviewed_by[positions] = [reviewers[row.reviewer] for row in rows]

    # A class goes when its last label has been corrected.
    is_used = np.bincount(targets + 1, minlength=len(classes) + 1)[1:] > 0
    targets = np.append(np.cumsum(is_used) - 1, UNLABELED).astype(np.int32)[targets]
    used = tuple(name for name, place in classes.items() if is_used[place])
    labels = Labels(used, targets, splits, machine_made, starting.separator)
    return Snapshot(labels, list(reviewers), reviewed_by)


def _numbered(names: set[str]) -> dict[str, int]:
    return {name: place for place, name in enumerate(sorted(names))}
