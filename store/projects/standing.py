"""What the log comes to for each node: the label that stands, and whether reviewers disagree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Row, bindparam, func, select, update

from graphlabel.store.files.tag_lists import NullableTags, left_out, list_field
from graphlabel.store.projects.records import ProjectRecord, in_statements
from graphlabel.store.sql.project_tables import project_labels, project_standing


class Opinion(BaseModel):
    """A reviewer's latest label for a node, under its class's present name."""

    reviewer: str
    label: str
    created_at: datetime
    labels: NullableTags = left_out()


@dataclass(frozen=True)
class Verdict:
    opinions: list[Opinion]
    """Those that were neither withdrawn nor settled, the oldest first. The last one stands."""
    split: str | None
    """The latest that a reviewer stated."""

    @property
    def labels(self) -> list[str]:
        return sorted({opinion.label for opinion in self.opinions})


def verdicts(
    connection: Connection, project: ProjectRecord, node_ids: Sequence[str]
) -> dict[str, Verdict]:
    log = project_labels.c
    logged: dict[str, list[Row[Any]]] = defaultdict(list)
    for some in in_statements(node_ids):
        query = select(project_labels).where(log.project_id == project.id, log.node_id.in_(some))
        # With ORDER BY, SQLite would walk the project's whole log in order to spare a sort.
        for row in sorted(connection.execute(query), key=lambda row: row.seq):
            logged[row.node_id].append(row)
    return {node_id: _verdict(project, rows) for node_id, rows in logged.items()}


def update_standing(
    connection: Connection, project: ProjectRecord, node_ids: Sequence[str]
) -> None:
    """Work these nodes' rows out again from the log."""
    standing = project_standing.c
    rows = [
        {
            "node": node_id,
            "label": verdict.opinions[-1].label if verdict.opinions else None,
            "reviewer": verdict.opinions[-1].reviewer if verdict.opinions else None,
            "conflict": len(verdict.labels) > 1,
            "stated_split": verdict.split,
        }
        for node_id, verdict in verdicts(connection, project, node_ids).items()
    ]
    if rows:
        change = update(project_standing).where(
            standing.project_id == project.id, standing.node_id == bindparam("node")
        )
        stated = bindparam("stated_split", type_=standing.split.type)
        connection.execute(
            change.values(split=func.coalesce(stated, standing.starting_split)), rows
        )


def disputed_node_ids(connection: Connection, project: ProjectRecord) -> Sequence[str]:
    standing = project_standing.c
    query = select(standing.node_id).where(standing.project_id == project.id, standing.conflict)
    return connection.scalars(query).all()


def _verdict(project: ProjectRecord, log: Iterable[Row[Any]]) -> Verdict:
    """Withdrawing takes back all that a reviewer said of the node, a settlement included."""
    said: dict[str, list[Row[Any]]] = defaultdict(list)
    for row in log:
        if row.label is None:
            said.pop(row.reviewer, None)
        else:
            said[row.reviewer].append(row)
    rows = sorted((row for own in said.values() for row in own), key=lambda row: row.seq)
    settled_at = max((row.seq for row in rows if row.resolves), default=0)
    opinions = [
        _opinion(project, row)
        for row in rows
        if row.seq >= settled_at and row is said[row.reviewer][-1]
    ]
    return Verdict(opinions, next((row.split for row in reversed(rows) if row.split), None))


def _opinion(project: ProjectRecord, row: Row[Any]) -> Opinion:
    label = project.renamed(row.label, row.renames_seen)
    tags = list_field(label, project.label_separator)
    return Opinion(reviewer=row.reviewer, label=label, created_at=row.created_at, **tags)
