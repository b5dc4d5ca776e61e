"""Audits as their owners see them: draw, answer, look. One that fails cannot be deleted."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, insert, update

from graphlabel.core.arrays import Bools
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.core.results.audits import lower_bound
from graphlabel.store.audits.drawing import AuditTerms, draw
from graphlabel.store.audits.records import AUDITS, Audit, describe_audit, find_audit, sample_of
from graphlabel.store.audits.rows import AuditRows
from graphlabel.store.datasets.catalog import Datasets
from graphlabel.store.files.folder import new_id
from graphlabel.store.idempotency import Idempotency, recall, remember
from graphlabel.store.projects.answers import RoundJob, find_round
from graphlabel.store.projects.catalog import Projects
from graphlabel.store.projects.log import SentLabel, append_labels, labeled_node_ids
from graphlabel.store.projects.records import (
    ProjectRecord,
    find_project,
    lock_project,
    project_with_id,
)
from graphlabel.store.projects.rounds import projects_of_job
from graphlabel.store.queue.jobs import JobRecord, find_job
from graphlabel.store.results.catalog import Results
from graphlabel.store.sql.audit_tables import audit_samples, audits
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, fetch_page, matching
from graphlabel.store.sql.types import now


class Audits:
    def __init__(
        self, database: Database, datasets: Datasets, results: Results, projects: Projects
    ) -> None:
        self._database = database
        self._datasets = datasets
        self._results = results
        self._projects = projects
        self.rows = AuditRows(database, results, projects)

    def create(
        self,
        job: JobRecord,
        terms: AuditTerms,
        project_name: str | None = None,
        idempotency: Idempotency | None = None,
    ) -> Audit:
        """Without a name, it belongs to the first project that had the job as a round, if any."""
        labels = self._results.folder(job).read_table("labels")
        with self._database.read() as connection:
            as_round = _as_round(connection, job, project_name)
        is_open = self._without_real_label(job, as_round)
        row, sample = draw(labels["confidence"].to_numpy(), is_open, terms)
        row |= {"id": new_id(), "job_id": job.id, "created_at": now()}
        row["label_separator"] = self._results.separator(job)
        if as_round is None:
            row |= {"lone_job_id": job.id, "renames_seen": 0}
        else:
            row |= {"project_id": as_round.project.id, "renames_seen": as_round.renames_seen}
        drawn = [
            {"audit_id": row["id"], "draw": number, "position": int(sample[number])}
            | {"node_id": each["node_id"], "model_label": each["label"]}
            for number, each in enumerate(labels.take(sample).to_pylist())
        ]
        with self._database.write(exclusive=True) as connection:
            if earlier := recall(connection, idempotency):
                return describe_audit(connection, find_audit(connection, earlier))
            # Either may have been deleted meanwhile.
            find_job(connection, job.id)
            if as_round is not None:
                lock_project(connection, as_round.project.id)
            connection.execute(insert(audits).values(row))
            connection.execute(insert(audit_samples), drawn)
            remember(connection, idempotency, audit_id=row["id"])
        return self.get(row["id"])

    def get(self, audit_id: str) -> Audit:
        with self._database.read() as connection:
            return describe_audit(connection, find_audit(connection, audit_id))

    def answer(
        self,
        audit: Audit,
        answers: Sequence[SentLabel],
        reviewer: str,
        idempotency: Idempotency | None = None,
    ) -> Audit:
        """Store them all, or none. An answer replaces any earlier one for its node."""
        _check_sampled(audit, answers)
        project = None if audit.project is None else self._projects.get(audit.project)
        checked = project and self._projects.labels.check(project, answers)
        with self._database.write() as connection:
            project = project and lock_project(connection, project.id)
            row = find_audit(connection, audit.id, locked=True)
            if not recall(connection, idempotency):
                _record_answers(connection, row, project, answers, reviewer)
                if project and checked:
                    append_labels(connection, project.id, checked, reviewer)
                remember(connection, idempotency, audit_id=audit.id)
            return describe_audit(connection, find_audit(connection, audit.id))

    def list(
        self,
        *,
        job_id: str | None = None,
        project_id: str | None = None,
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[Audit]:
        page: Page[Any] = fetch_page(
            self._database,
            matching(AUDITS, {audits.c.job_id: job_id, audits.c.project_id: project_id}),
            audits.c.seq,
            lambda row: row,
            limit=limit,
            cursor=cursor,
            newest_first=True,
        )
        with self._database.read() as connection:
            return replace(page, items=[describe_audit(connection, row) for row in page.items])

    def _without_real_label(self, job: JobRecord, as_round: RoundJob | None) -> Bools:
        given = self._datasets.labels(self._datasets.get(job.dataset_id))
        is_open: Bools = (given.targets == UNLABELED) | given.machine_made
        if as_round is not None:
            with self._database.read() as connection:
                logged = labeled_node_ids(connection, as_round.project.id)
            positions = self._projects.nodes.of(as_round.project).find(logged)
            is_open[positions[(positions >= 0) & (positions < job.nodes)]] = False
        return is_open


def _as_round(connection: Connection, job: JobRecord, project_name: str | None) -> RoundJob | None:
    if project_name is not None:
        return find_round(connection, find_project(connection, project_name), job.id)
    if project_ids := projects_of_job(connection, job.id):
        return find_round(connection, project_with_id(connection, project_ids[0]), job.id)
    return None


def _check_sampled(audit: Audit, answers: Sequence[SentLabel]) -> None:
    if not answers:
        raise InvalidInputError("no_labels", "Every `label` is empty. Fill in those that you know.")
    sampled = set(audit.node_ids)
    if others := [each.node_id for each in answers if each.node_id not in sampled]:
        raise InvalidInputError(
            "not_in_sample",
            f"The audit's sample has no node {list_names(others)}. Answer only its `node_ids`. "
            "None of these answers was stored.",
        )


def _record_answers(
    connection: Connection,
    audit: Row[Any],
    project: ProjectRecord | None,
    answers: Sequence[SentLabel],
    reviewer: str,
) -> None:
    """Labels are compared under their classes' present names, and lists of tags as a whole."""
    renamed: Callable[[str, int], str] = project.renamed if project else lambda label, _: label
    labels, sample = {each.node_id: each.label for each in answers}, sample_of(connection, audit.id)
    verdicts = {node.draw: node.correct for node in sample if node.label is not None}
    rows, changed = [], audit.changed_answers
    for node in sample:
        if (label := labels.get(node.node_id)) is not None:
            verdicts[node.draw] = label == renamed(node.model_label, audit.renames_seen)
            changed += node.label is not None and label != renamed(node.label, node.renames_seen)
            rows.append({"number": node.draw, "label": label, "correct": verdicts[node.draw]})
    answering = update(audit_samples).where(
        audit_samples.c.audit_id == audit.id, audit_samples.c.draw == bindparam("number")
    )
    seen = len(project.renames) if project else 0
    connection.execute(
        answering.values(reviewer=reviewer, renames_seen=seen, answered_at=now()), rows
    )

    errors = len(verdicts) - sum(verdicts.values())
    figures = {"answered": len(verdicts), "errors": errors, "changed_answers": changed}
    if len(verdicts) == audit.size:
        figures["low"] = lower_bound(audit.population, audit.size, errors)
        figures["finished_at"] = func.coalesce(audits.c.finished_at, now())
    connection.execute(update(audits).where(audits.c.id == audit.id).values(figures))
