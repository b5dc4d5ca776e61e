"""Rows about a succeeded job that a worker computes when they are first asked for."""

from typing import Any, Literal

import numpy as np
from sqlalchemy import Row, insert, select, update

from graphlabel.core.data.dataset import Dataset
from graphlabel.core.results.result import Embedding, Review
from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.errors import ConflictError
from graphlabel.store.files.folder import new_id
from graphlabel.store.files.row_sources import StoredTable
from graphlabel.store.files.rows import Rows
from graphlabel.store.files.storage import Files
from graphlabel.store.queue.jobs import JobRecord, find_job
from graphlabel.store.results.arrow_tables import review_tables
from graphlabel.store.results.catalog import Results
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import Status, analyses
from graphlabel.store.sql.types import now

Space = Literal["input", "first_stage", "output"]

REVIEW = "review"
EMBEDDING = "embedding:"
RETRY_SECONDS = 60


class Analyses:
    """Asking for rows that are not ready queues their analysis, and returns None."""

    def __init__(self, database: Database, files: Files, results: Results) -> None:
        self._database = database
        self._files = files
        self._results = results

    def suspects(self, job: JobRecord) -> Rows | None:
        return self._rows(job, REVIEW, "suspects")

    def suggestions(self, job: JobRecord) -> Rows | None:
        return self._rows(job, REVIEW, "suggestions")

    def embedding(self, job: JobRecord, space: Space) -> Rows | None:
        return self._rows(job, EMBEDDING + space, "embedding")

    def save_review(
        self, attempt: Attempt, job: JobRecord, dataset: Dataset, review: Review
    ) -> None:
        folder = attempt.folder(self._files)
        for name, table in review_tables(dataset, self._results.classes(job), review).items():
            folder.write_table(name, table)
        folder.write_manifest()

    def save_embedding(self, attempt: Attempt, job: JobRecord, embedding: Embedding) -> None:
        labels = self._results.folder(job).read_table_rows("labels", embedding.nodes)
        x, y = embedding.points.astype(np.float64).T
        table = labels.select(["node_id", "label"]).add_column(1, "x", [x]).add_column(2, "y", [y])
        folder = attempt.folder(self._files)
        folder.write_table("embedding", table)
        folder.write_manifest()

    def _rows(self, job: JobRecord, kind: str, name: str) -> Rows | None:
        job_folder, separator = self._results.folder(job), self._results.separator(job)
        if kind == REVIEW and job.has_review:
            return Rows(StoredTable(job_folder, name), separator=separator)
        analysis = self._request(job.id, kind)
        if analysis.status == Status.FAILED:
            raise ConflictError(
                "analysis_failed",
                f"The {name} could not be computed. {analysis.error_detail} "
                f"Asking again after {RETRY_SECONDS} seconds starts another try.",
            )
        if analysis.status != Status.SUCCEEDED:
            return None
        attempt = Attempt(analyses.name, analysis.id, analysis.seq, analysis.attempt)
        return Rows(StoredTable(attempt.folder(self._files), name), separator=separator)

    def _request(self, job_id: str, kind: str) -> Row[Any]:
        which = (analyses.c.job_id == job_id) & (analyses.c.kind == kind)
        query = select(analyses).where(which)
        with self._database.read() as connection:
            known = connection.execute(query).first()
        if known is not None and known.status != Status.FAILED:
            return known
        failed_long_ago = (analyses.c.status == Status.FAILED) & (
            analyses.c.finished_at < now(-RETRY_SECONDS)
        )
        afresh = dict.fromkeys(["error_code", "error_detail", "finished_at"])
        with self._database.write(exclusive=True) as connection:
            find_job(connection, job_id)
            if connection.execute(query).first() is None:
                row = {"id": new_id(), "job_id": job_id, "kind": kind, "created_at": now()}
                connection.execute(insert(analyses).values(row))
            again = update(analyses).where(which, failed_long_ago)
            connection.execute(again.values(status=Status.QUEUED, failures=0, **afresh))
            return connection.execute(query).one()
