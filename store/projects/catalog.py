"""Projects as a whole: create, look, change, delete. The other parts hang from here."""

from contextlib import suppress
from typing import Any

from sqlalchemy import delete, exists, insert, select

from graphlabel.core.specs.methods import Spec
from graphlabel.store.datasets.catalog import DatasetRecord, Datasets, find_dataset
from graphlabel.store.errors import ConflictError, UnavailableError
from graphlabel.store.files.folder import new_id
from graphlabel.store.files.storage import Files
from graphlabel.store.growth.batches import Batches, NewBatch, insert_batch
from graphlabel.store.growth.graphs import GrownGraphs
from graphlabel.store.idempotency import Idempotency, recall, remember
from graphlabel.store.projects.figures import Figures
from graphlabel.store.projects.label_rows import LabelRows
from graphlabel.store.projects.leases import Leases
from graphlabel.store.projects.log import CheckedLabels, LabelLog, append_labels
from graphlabel.store.projects.memo import Memo
from graphlabel.store.projects.nodes import ProjectNodes
from graphlabel.store.projects.records import (
    ProjectRecord,
    change_project,
    find_project,
    lock_project,
    project_with_id,
)
from graphlabel.store.projects.renames import rename_class
from graphlabel.store.projects.rounds import (
    NO_REFUSAL,
    Rounds,
    end_round,
    insert_round,
    make_current,
)
from graphlabel.store.projects.summary import Project, counts_of, describe_project
from graphlabel.store.queue.jobs import JobRecord, Jobs, find_job
from graphlabel.store.results.catalog import Results
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, fetch_page, matching
from graphlabel.store.sql.project_tables import (
    project_rounds,
    projects,
)
from graphlabel.store.sql.types import now


class Projects:
    def __init__(
        self,
        database: Database,
        files: Files,
        datasets: Datasets,
        jobs: Jobs,
        results: Results,
        batches: Batches,
        graphs: GrownGraphs,
    ) -> None:
        self._database = database
        self._datasets = datasets
        self._results = results
        self._batches = batches
        self._graphs = graphs
        memo = Memo()
        self.nodes = ProjectNodes(datasets, graphs, memo)
        self.labels = LabelLog(database, self.nodes)
        self.rounds = Rounds(database, files, datasets, jobs, self.nodes)
        self.leases = Leases(database, results, self.nodes, memo)
        self.rows = LabelRows(database, datasets, results, self.nodes, memo)
        jobs.when_ended(end_round)

    def create(
        self,
        name: str,
        dataset: DatasetRecord,
        spec: Spec,
        *,
        retrain_after: int | None = None,
        first_round: JobRecord | None = None,
        idempotency: Idempotency | None = None,
    ) -> ProjectRecord:
        """`first_round` is a succeeded job on that dataset, which becomes current at once."""
        labels = self._datasets.labels(dataset)
        metrics = first_round and self._results.metrics(first_round)
        adding = insert(projects).values(
            id=new_id(),
            name=name,
            dataset_id=dataset.id,
            nodes=dataset.shape.nodes,
            starting_counts=[(*key, count) for key, count in counts_of(labels).items()],
            label_separator=labels.separator,
            spec=spec.model_dump(mode="json"),
            retrain_after=retrain_after,
            created_at=now(),
        )
        with self._database.write(exclusive=True) as connection:
            if earlier := recall(connection, idempotency):
                return project_with_id(connection, earlier)
            if connection.scalar(select(exists().where(projects.c.name == name))):
                raise ConflictError(
                    "project_exists", f"There is a project named {name!r}. Choose another name."
                )
            find_dataset(connection, dataset.id)
            connection.execute(adding)
            project = find_project(connection, name)
            remember(connection, idempotency, project_id=project.id)
            if first_round and metrics:
                job = find_job(connection, first_round.id)
                round_seq = insert_round(connection, project, job, dataset.shape)
                Figures(labels, metrics).store(connection, round_seq)
                make_current(connection, project, job.id, number=1)
            return find_project(connection, name)

    def get(self, name: str) -> ProjectRecord:
        with self._database.read() as connection:
            return find_project(connection, name)

    def reread(self, project: ProjectRecord) -> ProjectRecord:
        with self._database.read() as connection:
            return project_with_id(connection, project.id)

    def describe(self, project_id: str) -> Project:
        with self._database.read() as connection:
            return describe_project(connection, project_with_id(connection, project_id))

    def change(self, project: ProjectRecord, **settings: Any) -> None:
        """Set its `spec` or its `retrain_after`, for the rounds to come."""
        if "spec" in settings:
            settings["spec"] = settings["spec"].model_dump(mode="json")
        with self._database.write() as connection:
            change_project(connection, project.id, **settings, **NO_REFUSAL)

    def add_batch(
        self,
        project: ProjectRecord,
        batch: NewBatch,
        labels: CheckedLabels,
        reviewer: str,
        idempotency: Idempotency | None = None,
    ) -> bool:
        """Store rows and their labels together. False if another batch came first, or a repeat."""
        with self._batches.staged(batch) as batch_id, self._database.write() as connection:
            lock_project(connection, project.id)
            if recall(connection, idempotency):
                return False
            if is_next := insert_batch(connection, project.id, batch_id, batch, idempotency):
                change_project(connection, project.id, nodes=batch.project_nodes)
                append_labels(connection, project.id, labels, reviewer)
                remember(connection, idempotency, project_id=project.id)
            return is_next

    def rename_class(
        self,
        project: ProjectRecord,
        old: str,
        new: str,
        reviewer: str,
        idempotency: Idempotency | None = None,
    ) -> None:
        """If `new` is a class already, the two are merged. The log keeps what was sent."""
        with self._database.write() as connection:
            project = lock_project(connection, project.id)
            if recall(connection, idempotency):
                return
            rename_class(connection, project, old, new, reviewer)
            remember(connection, idempotency, project_id=project.id)

    def delete(self, project: ProjectRecord) -> None:
        """With its log. The datasets and jobs that it made stay, as ordinary ones."""
        batches = self._batches.after(project.id, 0)
        graph = self._graphs.latest(project.id, project.dataset_id)
        with self._database.write(exclusive=True, use_reserve=True) as connection:
            lock_project(connection, project.id)
            connection.execute(delete(projects).where(projects.c.id == project.id))
        # What an outage leaves behind is swept up later, as an orphan.
        with suppress(UnavailableError):
            self._datasets.remove_graph_unless_used(graph.graph_id)
            for batch in batches:
                self._batches.remove_unless_used(batch.id)

    def list(
        self,
        *,
        job_id: str | None = None,
        dataset_id: str | None = None,
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[Project]:
        query = matching(select(projects), {projects.c.dataset_id: dataset_id})
        if job_id is not None:
            owners = select(project_rounds.c.project_id).where(project_rounds.c.job_id == job_id)
            query = query.where(projects.c.id.in_(owners))
        page = fetch_page(
            self._database,
            query,
            projects.c.seq,
            ProjectRecord.model_validate,
            limit=limit,
            cursor=cursor,
            newest_first=True,
        )
        with self._database.read() as connection:
            return Page(
                [describe_project(connection, each) for each in page.items], page.next_cursor
            )
