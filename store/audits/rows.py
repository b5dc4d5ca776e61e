"""An audit's rows: the sample that people answer, and the population that it speaks for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute
from sqlalchemy import Row, select

from graphlabel.core.arrays import Ints
from graphlabel.core.data.tags import tags_in
from graphlabel.store.audits.drawing import positions_of
from graphlabel.store.audits.records import find_audit, sample_of
from graphlabel.store.errors import ConflictError, NotFoundError
from graphlabel.store.files.row_sources import (
    Changed,
    Fetched,
    HeldTable,
    Picked,
    RowSource,
    with_columns,
)
from graphlabel.store.files.rows import Rows
from graphlabel.store.projects.answers import by_present_class, with_present_labels
from graphlabel.store.projects.catalog import Projects
from graphlabel.store.projects.records import ProjectRecord, project_with_id
from graphlabel.store.queue.jobs import find_job
from graphlabel.store.results.catalog import Results
from graphlabel.store.results.node_rows import LabelQuery, NodeRows, Tagging
from graphlabel.store.sql.audit_tables import audits
from graphlabel.store.sql.database import Database

_SHOWN = pa.schema(dict.fromkeys(["node_id", "label", "reviewer", "model_label"], pa.string()))


@dataclass(frozen=True)
class _Sample:
    audit: Row[Any]
    project: ProjectRecord | None
    positions: Ints
    table: pa.Table
    """With the classes' present names, and no model's label for a node that is still open."""
    renamed: Callable[[str], str]
    """The present name of one of the job's classes."""


class AuditRows:
    def __init__(self, database: Database, results: Results, projects: Projects) -> None:
        self._database = database
        self._results = results
        self._projects = projects

    def sample(self, audit_id: str) -> Rows:
        sample = self._sample(audit_id)
        if sample.project is None:
            every = self._job_rows(sample.audit).attributes()
        else:
            nodes = self._projects.nodes.of(sample.project)
            every = None if nodes.attributes([]) is None else Fetched(nodes.attributes, nodes.count)
        attributes = every and Picked(every, sample.positions)
        return Rows(
            HeldTable(sample.table),
            objects={"attributes": attributes},
            separator=sample.audit.label_separator,
        )

    def proven(self, audit_id: str, query: LabelQuery) -> Rows:
        """The population, in which people's answers stand as given labels."""
        sample = self._sample(audit_id)
        audit = sample.audit
        if audit.low is None:
            raise ConflictError(
                "audit_incomplete",
                f"This audit proves nothing yet: {audit.size - audit.answered:,} of its "
                f"{audit.size:,} nodes have no answer.",
            )
        with self._database.read() as connection:
            members = connection.scalar(select(audits.c.members).where(audits.c.id == audit_id))
        job_rows = self._job_rows(audit)
        population: Callable[[RowSource], RowSource] = partial(
            Picked, positions=positions_of(members or b"")
        )
        merged = partial(by_present_class, sample.renamed, audit.label_separator)
        return NodeRows(
            population(Changed(job_rows.labels, partial(_with_answers, sample))),
            lambda: population(Changed(job_rows.probabilities(), merged)),
            lambda: (every := job_rows.attributes()) and population(every),
            hidden=("given_split",),
            tagging=job_rows.tagging and _with_answered_tags(job_rows.tagging, sample),
        ).select(replace(query, keep_given=True))

    def _job_rows(self, audit: Row[Any]) -> NodeRows:
        try:
            with self._database.read() as connection:
                job = find_job(connection, audit.job_id)
        except NotFoundError as error:
            detail = "This audit's job has been deleted, and its labels with it."
            raise NotFoundError(error.code, detail) from None
        return self._results.node_rows(job)

    def _sample(self, audit_id: str) -> _Sample:
        with self._database.read() as connection:
            audit, nodes = find_audit(connection, audit_id), sample_of(connection, audit_id)
            project = project_with_id(connection, audit.project_id) if audit.project_id else None

        def renamed(label: str, renames_seen: int = audit.renames_seen) -> str:
            return project.renamed(label, renames_seen) if project else label

        rows = [{"node_id": node.node_id, "reviewer": node.reviewer} for node in nodes]
        for row, node in zip(rows, nodes, strict=True):
            if node.label is not None:
                row["label"] = renamed(node.label, node.renames_seen)
                row["model_label"] = renamed(node.model_label)
        positions = np.array([node.position for node in nodes])
        return _Sample(audit, project, positions, pa.Table.from_pylist(rows, _SHOWN), renamed)


def _with_answers(sample: _Sample, rows: pa.RecordBatch, positions: Ints) -> pa.RecordBatch:
    places = compute.index_in(pa.array(positions, pa.int64()), pa.array(sample.positions))
    answers = sample.table["label"].combine_chunks().take(places)
    return with_columns(with_present_labels(sample.renamed, rows, positions), given_label=answers)


def _with_answered_tags(of_job: Tagging, sample: _Sample) -> Tagging:
    def tags() -> list[str]:
        answers = sample.table["label"].drop_null().to_pylist()
        return tags_in([*map(sample.renamed, of_job.tags()), *answers], of_job.separator)

    return replace(of_job, tags=tags)
