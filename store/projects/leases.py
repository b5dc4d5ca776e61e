"""The queue of nodes to label. A lease keeps a node from other reviewers for a while."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, delete, insert, select, union_all, update

from graphlabel.core.arrays import Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.store.files.tag_lists import NullableTags, left_out, list_field
from graphlabel.store.projects.answers import AddedAnswers, RoundJob, current_round
from graphlabel.store.projects.memo import Memo
from graphlabel.store.projects.nodes import ProjectNodes
from graphlabel.store.projects.records import ProjectRecord, in_statements, lock_project
from graphlabel.store.results.catalog import Results
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.project_tables import project_leases, project_skips, project_standing
from graphlabel.store.sql.types import now

# Spare candidates, for those that other reviewers take between the search and the lock.
_SPARE = 200
_STEP = 1000
_CONFIDENCE_STEPS = 2**16 - 1


class QueueItem(BaseModel):
    node_id: str
    label: str | None = Field(description="The current model's answer, if there is one.")
    confidence: float | None
    attributes: dict[str, Any] = Field(description="Its raw values by column, as uploaded.")
    expires_at: datetime = Field(description="After this, another reviewer may be handed it.")
    labels: NullableTags = left_out()


@dataclass(frozen=True)
class _Lease:
    node_id: str
    position: int
    expires_at: datetime


class Leases:
    def __init__(
        self, database: Database, results: Results, nodes: ProjectNodes, memo: Memo
    ) -> None:
        self._database = database
        self._results = results
        self._nodes = nodes
        self._memo = memo

    def take(
        self,
        project: ProjectRecord,
        reviewer: str,
        count: int,
        seconds: float,
        added: AddedAnswers | None = None,
    ) -> list[QueueItem]:
        """The reviewer's own leases, renewed, and then the best nodes that nobody holds."""
        with self._database.read() as connection:
            current = current_round(connection, project)
        order, nodes = self._order(project, current, added), self._nodes.of(project)
        while True:
            # The search takes no lock, so that it never holds up a label.
            with self._database.read() as connection:
                found = list(islice(_free(connection, project, reviewer, order), count + _SPARE))
            candidates = dict(zip(found, nodes.ids(found), strict=True))
            with self._database.write() as connection:
                held = _lease(connection, project, reviewer, count, seconds, candidates)
            if len(held) == count or len(found) < count + _SPARE:
                return self._items(project, current, added, held)

    def release(
        self, project: ProjectRecord, reviewer: str, node_ids: Sequence[str] | None, *, skip: bool
    ) -> int:
        """End the reviewer's leases on these nodes, or on all. Returns how many there were.

        A node that is skipped comes to this reviewer again only when no other is left.
        """
        if node_ids is not None:
            positions = self._nodes.of(project).find(node_ids)
            if unknown := [node_ids[at] for at in np.flatnonzero(positions < 0).tolist()]:
                raise InvalidInputError(
                    "unknown_id", f"The project has no node {list_names(unknown)}."
                )
        leases, skips = project_leases.c, project_skips.c
        ending = delete(project_leases).where(_held_by(project, reviewer))
        if node_ids is not None:
            ending = ending.where(leases.node_id.in_(node_ids))
        with self._database.write() as connection:
            lock_project(connection, project.id)
            ended = connection.execute(ending.returning(leases.node_id, leases.position)).all()
            nodes = ended if node_ids is None else zip(node_ids, positions.tolist(), strict=True)
            skipped = {node_id: position for node_id, position in nodes if skip}
            for some in in_statements(list(skipped)):
                own = {"project_id": project.id, "reviewer": reviewer}
                connection.execute(
                    delete(project_skips).filter_by(**own).where(skips.node_id.in_(some))
                )
                connection.execute(
                    insert(project_skips).values(**own, created_at=now()),
                    [{"node_id": node_id, "position": skipped[node_id]} for node_id in some],
                )
        return len(ended)

    def _order(
        self, project: ProjectRecord, current: RoundJob | None, added: AddedAnswers | None
    ) -> Ints:
        """Every node without a real starting label, the best to label first."""
        answered = len(added.labels) if added else 0
        key = ("order", project.id, project.nodes, project.current_job_id, answered)
        return self._memo.get(key, lambda: self._ranked(project, current, added))

    def _ranked(
        self, project: ProjectRecord, current: RoundJob | None, added: AddedAnswers | None
    ) -> Ints:
        """The job's suggestions, and then the least sure. Ties are in no order of the upload's."""
        order: Ints = np.random.default_rng(zlib.crc32(project.name.encode())).permutation(
            np.arange(project.nodes, dtype=np.int32)
        )
        if current is not None:
            folder = self._results.folder(current.job)
            answered = [folder.read_table("labels"), *([added.labels] if added else [])]
            confidence = np.concatenate([table["confidence"].to_numpy() for table in answered])
            unanswered = 0, max(0, project.nodes - len(confidence))
            confidence = np.pad(confidence[: project.nodes], unanswered, constant_values=1)
            # numpy sorts 16-bit numbers by radix, many times faster than floats.
            steps = (confidence.clip(0, 1) * _CONFIDENCE_STEPS).astype(np.uint16)
            order = order[np.argsort(steps[order], kind="stable")]
            if current.job.has_review:
                suggested = folder.read_table("suggestions")["node_id"].to_pylist()
                first = self._nodes.of(project).find(suggested).astype(np.int32)
                order = np.r_[first, order[~np.isin(order, first)]]
        starting = self._nodes.starting_labels(project)
        has_label = (starting.targets != UNLABELED) & ~starting.machine_made
        open_nodes: Ints = order[~np.pad(has_label, (0, project.nodes - len(has_label)))[order]]
        return open_nodes

    def _items(
        self,
        project: ProjectRecord,
        current: RoundJob | None,
        added: AddedAnswers | None,
        held: Sequence[_Lease],
    ) -> list[QueueItem]:
        # Another request of this reviewer's may have leased a node that was added just now.
        held = [lease for lease in held if lease.position < project.nodes]
        positions = [lease.position for lease in held]
        table = self._nodes.of(project).attributes(positions)
        attributes = [{} for _ in held] if table is None else table.to_pylist()
        answers = self._answers(current, added, positions) if current else {}
        shown = [answers.get(each, {"label": None, "confidence": None}) for each in positions]
        return [
            QueueItem(
                node_id=lease.node_id,
                attributes=its_attributes,
                expires_at=lease.expires_at,
                **answer | list_field(answer["label"], project.label_separator),
            )
            for lease, its_attributes, answer in zip(held, attributes, shown, strict=True)
        ]

    def _answers(
        self, current: RoundJob, added: AddedAnswers | None, positions: Sequence[int]
    ) -> dict[int, dict[str, Any]]:
        job = current.job
        own = [position for position in positions if position < job.nodes]
        end = job.nodes + (len(added.labels) if added else 0)
        later = [position for position in positions if job.nodes <= position < end]
        rows = self._results.labels_at(job, own) if own else []
        if added and later:
            rows += added.labels.take(np.array(later) - job.nodes).to_pylist()
        return {
            position: {"label": current.renamed(row["label"]), "confidence": row["confidence"]}
            for position, row in zip(own + later, rows, strict=True)
            # It only repeats a label that has since been withdrawn.
            if row["source"] != "given"
        }


def _free(
    connection: Connection, project: ProjectRecord, reviewer: str, order: Ints
) -> Iterator[int]:
    """The positions that are neither labelled nor leased, with the reviewer's skips last."""
    skips = project_skips.c
    own = select(skips.position).filter_by(project_id=project.id, reviewer=reviewer)
    skipped = np.array(
        connection.scalars(own.order_by(skips.created_at, skips.position)).all(), int
    )
    steps = (order[first : first + _STEP] for first in range(0, len(order), _STEP))
    for some in steps:
        yield from _untaken(connection, project, some[~np.isin(some, skipped)].tolist())
    yield from _untaken(connection, project, skipped[np.isin(skipped, order)].tolist())


def _untaken(
    connection: Connection, project: ProjectRecord, positions: Sequence[int]
) -> Iterator[int]:
    standing, leases = project_standing.c, project_leases.c
    for some in in_statements(positions):
        labeled = select(standing.position).where(
            standing.project_id == project.id,
            standing.position.in_(some),
            standing.label.is_not(None),
        )
        leased = select(leases.position).where(
            leases.project_id == project.id, leases.expires_at > now()
        )
        taken = set(connection.scalars(union_all(labeled, leased)))
        yield from (position for position in some if position not in taken)


def _lease(
    connection: Connection,
    project: ProjectRecord,
    reviewer: str,
    count: int,
    seconds: float,
    candidates: dict[int, str],
) -> list[_Lease]:
    leases = project_leases.c
    lock_project(connection, project.id)
    connection.execute(
        delete(project_leases).where(leases.project_id == project.id, leases.expires_at <= now())
    )
    own = select(leases.turn).where(_held_by(project, reviewer)).order_by(leases.turn)
    turns = list(connection.scalars(own.limit(count)))
    last = turns[-1] if turns else 0
    if len(turns) < count:
        new = list(_untaken(connection, project, list(candidates)))[: count - len(turns)]
        rows = [
            {"position": position, "node_id": candidates[position], "turn": turn}
            for turn, position in enumerate(new, last + 1)
        ]
        if rows:
            holder = {"project_id": project.id, "reviewer": reviewer, "expires_at": now()}
            connection.execute(insert(project_leases).values(holder), rows)
        last += len(rows)
    renewal = update(project_leases).where(_held_by(project, reviewer), leases.turn <= last)
    renewed = connection.execute(renewal.values(expires_at=now(seconds)).returning(project_leases))
    return [
        _Lease(row.node_id, row.position, row.expires_at)
        for row in sorted(renewed, key=lambda row: row.turn)
    ]


def _held_by(project: ProjectRecord, reviewer: str) -> ColumnElement[bool]:
    return (project_leases.c.project_id == project.id) & (project_leases.c.reviewer == reviewer)
