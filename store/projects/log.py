"""A project's labels, as a log that only grows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, delete, func, insert, select
from sqlalchemy.dialects import postgresql, sqlite

from graphlabel.core.data.labels import UNLABELED, Labels
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.store.files.tag_lists import NullableTags, left_out, list_field
from graphlabel.store.idempotency import Idempotency, recall, remember
from graphlabel.store.projects.nodes import ProjectNodes
from graphlabel.store.projects.records import (
    SPLIT_NAMES,
    ProjectRecord,
    SplitName,
    change_project,
    in_statements,
    lock_project,
)
from graphlabel.store.projects.standing import Opinion, update_standing, verdicts
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, fetch_page, parse_cursor
from graphlabel.store.sql.project_tables import project_labels, project_leases, project_standing
from graphlabel.store.sql.types import now


@dataclass(frozen=True)
class SentLabel:
    node_id: str
    label: str | None
    """None withdraws what the reviewer said of this node. Tags are as `join_tags` writes them."""
    split: str | None = None
    resolves: bool = False


@dataclass(frozen=True)
class CheckedLabels:
    """Labels whose nodes are known, with what the starting dataset says of each node."""

    labels: Sequence[SentLabel]
    nodes: dict[str, dict[str, Any]]


class HistoryRow(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    node_id: str
    label: str | None = Field(description="As it was sent. Null withdrew the reviewer's label.")
    reviewer: str
    created_at: datetime
    split: SplitName | None
    resolves: bool
    labels: NullableTags = left_out()


class Conflict(BaseModel):
    node_id: str
    labels: list[str] = Field(
        description="The labels that reviewers gave, sorted. With tags, each is a joined list."
    )
    opinions: list[Opinion] = Field(description="Who gave which, the one that stands last.")


class ReviewerRow(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    reviewer: str
    labels: int = Field(description="The nodes that they have labelled, and not withdrawn.")
    sent: int = Field(description="Their rows in the history.")
    last_sent_at: datetime


class LabelLog:
    def __init__(self, database: Database, nodes: ProjectNodes) -> None:
        self._database = database
        self._nodes = nodes

    def append(
        self,
        project: ProjectRecord,
        labels: Sequence[SentLabel],
        reviewer: str,
        idempotency: Idempotency | None = None,
    ) -> None:
        """Store them all, or none."""
        checked = self.check(project, labels)
        with self._database.write() as connection:
            lock_project(connection, project.id)
            if not recall(connection, idempotency):
                append_labels(connection, project.id, checked, reviewer)
                remember(connection, idempotency, project_id=project.id)

    def check(self, project: ProjectRecord, labels: Sequence[SentLabel]) -> CheckedLabels:
        """It may read files, so call it before the transaction that appends."""
        node_ids = [each.node_id for each in labels]
        found = self._nodes.of(project).find(node_ids).tolist()
        positions = dict(zip(node_ids, found, strict=True))
        if unknown := [node_id for node_id, at in positions.items() if at < 0]:
            raise InvalidInputError(
                "unknown_id",
                f"labels, row {node_ids.index(unknown[0]) + 1}: the project has no node "
                f"{list_names(unknown)}. Correct the id, or add the node first. "
                "None of these labels was stored.",
            )
        return self.located(project, labels, positions)

    def located(
        self, project: ProjectRecord, labels: Sequence[SentLabel], positions: Mapping[str, int]
    ) -> CheckedLabels:
        """In place of `check`, for a caller that knows the position of each label's node."""
        starting = self._nodes.starting_labels(project)
        return CheckedLabels(
            labels, {each.node_id: _at_start(starting, positions[each.node_id]) for each in labels}
        )

    def history(
        self,
        project: ProjectRecord,
        *,
        node_ids: Sequence[str] = (),
        reviewers: Sequence[str] = (),
        newest_first: bool = False,
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[HistoryRow]:
        log = project_labels.c
        wanted = {log.project_id: [project.id], log.node_id: node_ids, log.reviewer: reviewers}
        query = select(project_labels).where(
            *(column.in_(values) for column, values in wanted.items() if values)
        )
        return fetch_page(
            self._database,
            query,
            log.seq,
            lambda row: HistoryRow.model_validate(
                row._asdict() | list_field(row.label, project.label_separator)
            ),
            limit=limit,
            cursor=cursor,
            newest_first=newest_first,
        )

    def conflicts(
        self, project: ProjectRecord, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None
    ) -> Page[Conflict]:
        standing = project_standing.c
        page = fetch_page(
            self._database,
            select(project_standing).where(standing.project_id == project.id, standing.conflict),
            standing.position,
            lambda row: str(row.node_id),
            limit=limit,
            cursor=cursor,
            newest_first=False,
        )
        with self._database.read() as connection:
            found = verdicts(connection, project, page.items)
        conflicts = [
            Conflict(node_id=node_id, labels=verdict.labels, opinions=verdict.opinions)
            for node_id in page.items
            # It may have been settled since the page was read.
            if (verdict := found.get(node_id)) and len(verdict.labels) > 1
        ]
        return Page(conflicts, page.next_cursor)

    def reviewers(
        self, project: ProjectRecord, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None
    ) -> Page[ReviewerRow]:
        """The busiest first."""
        log = project_labels.c
        latest = (
            select(func.max(log.seq).label("seq"), func.count().label("sent"))
            .where(log.project_id == project.id)
            .group_by(log.reviewer, log.node_id)
            .subquery()
        )
        query = select(
            log.reviewer,
            func.count(log.label).label("labels"),
            func.sum(latest.c.sent).label("sent"),
            func.max(log.created_at).label("last_sent_at"),
        ).join_from(project_labels, latest, log.seq == latest.c.seq)
        with self._database.read() as connection:
            rows = map(ReviewerRow.model_validate, connection.execute(query.group_by(log.reviewer)))
            ranked = sorted(rows, key=lambda row: (-row.labels, row.reviewer))
        first = 0 if cursor is None else parse_cursor(cursor)
        end = first + limit
        return Page(ranked[first:end], str(end) if end < len(ranked) else None)


def append_labels(
    connection: Connection, project_id: str, checked: CheckedLabels, reviewer: str
) -> None:
    """Add to the log within the caller's transaction. A label ends its node's lease."""
    project = lock_project(connection, project_id)
    if not checked.labels:
        return
    sender = {"project_id": project.id, "reviewer": reviewer, "renames_seen": len(project.renames)}
    logging = insert(project_labels).values(created_at=now())
    connection.execute(logging, [vars(each) | sender for each in checked.labels])
    change_project(connection, project.id, labels_sent=project.labels_sent + len(checked.labels))

    dialect = postgresql if connection.dialect.name == "postgresql" else sqlite
    connection.execute(
        dialect.insert(project_standing).on_conflict_do_nothing(),
        [
            {"project_id": project.id, "node_id": node_id, "conflict": False, **known}
            for node_id, known in checked.nodes.items()
        ],
    )
    update_standing(connection, project, list(checked.nodes))

    leases = project_leases.c
    for some in in_statements([each.node_id for each in checked.labels if each.label is not None]):
        connection.execute(
            delete(project_leases).where(leases.project_id == project.id, leases.node_id.in_(some))
        )


def labeled_node_ids(connection: Connection, project_id: str) -> list[str]:
    """The nodes that have a reviewer's label."""
    standing = project_standing.c
    query = select(standing.node_id).where(
        standing.project_id == project_id, standing.label.is_not(None)
    )
    return list(connection.scalars(query))


def _at_start(starting: Labels, position: int) -> dict[str, Any]:
    was_there = position < len(starting.targets)
    target = starting.targets[position] if was_there else UNLABELED
    split = SPLIT_NAMES[starting.splits[position] if was_there else 0]
    return {
        "position": position,
        "split": split,
        "starting_label": None if target == UNLABELED else starting.classes[target],
        "starting_split": split,
    }
