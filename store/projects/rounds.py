"""Rounds: each is a snapshot of a project's labels, as an ordinary dataset and job."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, exists, insert, or_, select, update

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.data.labels import Labels
from graphlabel.core.errors import GraphLabelError
from graphlabel.core.results.metrics import Metrics
from graphlabel.core.specs.methods import Spec
from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.datasets.catalog import (
    DatasetRecord,
    Datasets,
    insert_dataset,
    relabeled_shape,
)
from graphlabel.store.errors import NotFoundError
from graphlabel.store.files.storage import Files
from graphlabel.store.idempotency import Idempotency, recall, remember
from graphlabel.store.projects.answers import (
    Answers,
    RoundJob,
    current_round,
    find_round,
    no_model_yet,
)
from graphlabel.store.projects.figures import Figures, Round, describe_rounds
from graphlabel.store.projects.nodes import ProjectNodes
from graphlabel.store.projects.records import (
    ProjectRecord,
    change_project,
    lock_project,
    project_with_id,
)
from graphlabel.store.projects.snapshot import take_snapshot
from graphlabel.store.projects.summary import describe_project
from graphlabel.store.queue.jobs import JobRecord, Jobs, find_job
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, fetch_page
from graphlabel.store.sql.project_tables import project_rounds, projects
from graphlabel.store.sql.tables import Status, jobs
from graphlabel.store.sql.types import now
from graphlabel.store.webhooks.events import announce

Admit = Callable[[DatasetShape, Spec, Collection[str]], None]
"""Raises if a job with this spec cannot run on a dataset of this shape and these classes."""

_IS_DUE = (
    (projects.c.labels_sent - projects.c.labels_in_last_round >= projects.c.retrain_after)
    & or_(
        projects.c.labels_at_refusal.is_(None),
        projects.c.labels_at_refusal < projects.c.labels_sent,
    )
    & ~exists().where(
        project_rounds.c.project_id == projects.c.id, project_rounds.c.status == Status.QUEUED
    )
)
NO_REFUSAL = {"retrain_refusal": None, "labels_at_refusal": None}


class Rounds:
    def __init__(
        self, database: Database, files: Files, datasets: Datasets, jobs: Jobs, nodes: ProjectNodes
    ) -> None:
        self._database = database
        self._files = files
        self._datasets = datasets
        self._jobs = jobs
        self._nodes = nodes

    def start(
        self,
        project: ProjectRecord,
        parent: DatasetRecord,
        admit: Admit,
        *,
        spec: Spec | None = None,
        automatic: bool = False,
        idempotency: Idempotency | None = None,
    ) -> JobRecord | None:
        """Store a snapshot of the labels on `parent`'s graph, its job and the round together.

        Returns None, with nothing stored, if another round or a rename came first since `project`
        was read. So a later round never trains on older labels than an earlier one.
        """
        spec = spec or project.spec
        starting = self._nodes.starting_labels(project)
        with self._database.read() as connection:
            labels = take_snapshot(connection, project, starting, parent.shape.nodes).labels
        shape = relabeled_shape(parent.shape, labels)
        admit(shape, spec, labels.vocabulary())
        name = f"{project.name}, round {project.rounds + 1}"
        with (
            self._datasets.staged_labels(parent, labels, name=name) as dataset,
            self._database.write(exclusive=True) as connection,
        ):
            if earlier := recall(connection, idempotency):
                return find_job(connection, earlier)
            latest = lock_project(connection, project.id)
            if (latest.rounds, latest.renames) != (project.rounds, project.renames):
                return None
            insert_dataset(connection, dataset)
            job = self._jobs.enqueue(connection, dataset["id"], spec)
            remember(connection, idempotency, job_id=job.id)
            insert_round(connection, project, job, shape, automatic=automatic)
            return job

    def due(self) -> list[ProjectRecord]:
        """The projects that have `retrain_after` new labels, and no round under way."""
        with self._database.read() as connection:
            rows = connection.execute(select(projects).where(_IS_DUE).order_by(projects.c.seq))
            return [ProjectRecord.model_validate(row) for row in rows]

    def are_under_way(self, project: ProjectRecord) -> bool:
        """Any of those that had been started when `project` was read."""
        rounds = project_rounds.c
        pending = exists().where(
            rounds.project_id == project.id,
            rounds.number <= project.rounds,
            rounds.status == Status.QUEUED,
        )
        with self._database.read() as connection:
            return bool(connection.scalar(select(pending)))

    def note_refusal(self, project: ProjectRecord, error: GraphLabelError) -> None:
        """Show why a round that was due cannot run, and wait for another label to try again."""
        with self._database.write() as connection:
            change_project(
                connection,
                project.id,
                retrain_refusal={"code": error.code, "detail": error.detail},
                labels_at_refusal=project.labels_sent,
            )

    def record_figures(self, attempt: Attempt, labels: Labels, metrics: Metrics) -> None:
        """For a job whose results are saved and about to be published, if it is a round."""
        rounds = project_rounds.c
        its_round = select(rounds.seq, rounds.project_id).where(rounds.job_id == attempt.work_id)
        with self._database.read() as connection:
            row = connection.execute(its_round).first()
        if row is None:
            return
        figures = Figures(labels, metrics)
        # The project, or the job to compare with, may be deleted meanwhile. This job goes on.
        with suppress(NotFoundError):
            figures = Figures(labels, metrics, *self._changes(attempt, row.project_id))
        with suppress(NotFoundError), self._database.write() as connection:
            lock_project(connection, row.project_id)
            if connection.scalar(select(exists().where(attempt.is_running()))):
                figures.store(connection, row.seq)

    def go_back(self, project: ProjectRecord, job_id: str) -> None:
        # Exclusive, so that the job cannot be deleted in between.
        with self._database.write(exclusive=True) as connection:
            project = lock_project(connection, project.id)
            chosen = find_round(connection, project, job_id)
            chosen.job.published()
            make_current(connection, project, job_id, chosen.number)

    def current_job(self, project: ProjectRecord) -> RoundJob:
        with self._database.read() as connection:
            current = current_round(connection, project)
        if current is None:
            raise no_model_yet(project)
        return current

    def list(
        self, project: ProjectRecord, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None
    ) -> Page[Round]:
        """The oldest first."""
        rounds = project_rounds.c
        query = (
            select(project_rounds, jobs.c.status.label("job_status"))
            .outerjoin(jobs, jobs.c.id == rounds.job_id)
            .where(rounds.project_id == project.id)
        )
        page: Page[Any] = fetch_page(
            self._database,
            query,
            rounds.number,
            lambda row: row,
            limit=limit,
            cursor=cursor,
            newest_first=False,
        )
        with self._database.read() as connection:
            described = describe_rounds(connection, page.items, project.current_round)
        return Page(described, page.next_cursor)

    def _changes(self, attempt: Attempt, project_id: str) -> tuple[int | None, str | None]:
        """How many of the attempt's answers differ from the current job's, and that job's id."""
        with self._database.read() as connection:
            project = project_with_id(connection, project_id)
            this = find_round(connection, project, attempt.work_id)
            current = current_round(connection, project)
        if current is None:
            return None, None
        before = Answers.read(current.job.published().folder(self._files), current)
        changed = Answers.read(attempt.folder(self._files), this).differ_from(before)
        return int(changed.sum()), current.job.id


def insert_round(
    connection: Connection,
    project: ProjectRecord,
    job: JobRecord,
    shape: DatasetShape,
    *,
    automatic: bool = False,
) -> int:
    """Returns its `seq`. The caller holds the project's lock."""
    number = project.rounds + 1
    change_project(
        connection,
        project.id,
        rounds=number,
        labels_in_last_round=project.labels_sent,
        **NO_REFUSAL,
    )
    adding = insert(project_rounds).values(
        project_id=project.id,
        number=number,
        job_id=job.id,
        dataset_id=job.dataset_id,
        status=job.status,
        automatic=automatic,
        renames_seen=len(project.renames),
        created_at=job.created_at,
        finished_at=job.finished_at,
        **shape.model_dump(include={"nodes", "train", "val", "test"}),
    )
    return int(connection.execute(adding.returning(project_rounds.c.seq)).scalar_one())


def end_round(connection: Connection, job: JobRecord) -> None:
    """Runs in the transaction in which any job ends."""
    rounds = project_rounds.c
    its_round = (rounds.job_id == job.id) & (rounds.status == Status.QUEUED)
    owner = select(projects).where(projects.c.id.in_(select(rounds.project_id).where(its_round)))
    row = connection.execute(owner.with_for_update(key_share=True)).first()
    if row is None:
        return
    project = ProjectRecord.model_validate(row)
    ending = update(project_rounds).where(its_round).values(status=job.status, finished_at=now())
    number = connection.execute(ending.returning(rounds.number)).scalar_one()
    if job.status is Status.SUCCEEDED and number > (project.current_round or 0):
        make_current(connection, project, job.id, number)


def make_current(connection: Connection, project: ProjectRecord, job_id: str, number: int) -> None:
    """The caller holds the project's lock."""
    if job_id != project.current_job_id:
        change_project(connection, project.id, current_job_id=job_id, current_round=number)
        moved = project_with_id(connection, project.id)
        announce(connection, "project.current_changed", describe_project(connection, moved))


def projects_of_job(connection: Connection, job_id: str) -> list[str]:
    """The ids of the projects that have it as a round, the one that had it first in front."""
    rounds = project_rounds.c
    query = select(rounds.project_id).where(rounds.job_id == job_id).order_by(rounds.seq)
    return list(connection.scalars(query))
