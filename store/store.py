"""The parts of the store, put together from the settings."""

from sqlalchemy import URL

from graphlabel.settings import Settings
from graphlabel.store.attempts.leftovers import Leftovers
from graphlabel.store.audits.catalog import Audits
from graphlabel.store.datasets.catalog import Datasets
from graphlabel.store.files.storage import Files
from graphlabel.store.growth.batches import Batches
from graphlabel.store.growth.graphs import GrownGraphs
from graphlabel.store.idempotency import Idempotency, recall
from graphlabel.store.keys import Keys
from graphlabel.store.projects.catalog import Projects
from graphlabel.store.queue.claims import Queue
from graphlabel.store.queue.jobs import Jobs
from graphlabel.store.queue.parts import JobParts, drop_parts
from graphlabel.store.queue.workers import Workers
from graphlabel.store.results.analyses import Analyses
from graphlabel.store.results.catalog import Results
from graphlabel.store.sql.database import Database
from graphlabel.store.webhooks.catalog import Webhooks
from graphlabel.store.webhooks.deliveries import Deliveries
from graphlabel.store.webhooks.events import announce_ended_job


class Store:
    """Safe to share between threads. Any number of processes may open the same one."""

    def __init__(self, settings: Settings) -> None:
        data_dir = settings.data_dir.expanduser().absolute()
        embedded_database = URL.create("sqlite", database=str(data_dir / "graphlabel.db"))
        self.database = Database(settings.database_url or embedded_database)
        self.files = Files(settings.storage_url or str(data_dir / "files"))
        self.leftovers = Leftovers(self.database, self.files)
        self.datasets = Datasets(self.database, self.files, self.leftovers)
        self.jobs = Jobs(self.database, self.datasets, self.leftovers, settings)
        self.queue = Queue(self.database, settings.lease_seconds, self.jobs.run_end_hooks)
        self.parts = JobParts(self.database, self.files)
        self.workers = Workers(self.database, settings.lease_seconds)
        self.results = Results(self.database, self.files, self.datasets)
        self.analyses = Analyses(self.database, self.files, self.results)
        self.batches = Batches(self.database, self.files)
        self.graphs = GrownGraphs(self.database, self.files, self.datasets, self.batches)
        self.projects = Projects(
            self.database,
            self.files,
            self.datasets,
            self.jobs,
            self.results,
            self.batches,
            self.graphs,
        )
        self.audits = Audits(self.database, self.datasets, self.results, self.projects)
        self.keys = Keys(self.database)
        self.webhooks = Webhooks(self.database, settings.webhook_hosts)
        self.deliveries = Deliveries(self.database, settings.lease_seconds)
        self.jobs.when_ended(announce_ended_job)
        self.jobs.when_ended(drop_parts)

    def recall(self, idempotency: Idempotency | None) -> str | None:
        """The id of the job or dataset that this request has already created."""
        with self.database.read() as connection:
            return recall(connection, idempotency)

    def close(self) -> None:
        self.database.close()
