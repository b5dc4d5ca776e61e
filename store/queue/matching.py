"""Which waiting work a worker may take, and the warning on a job that none can."""

from collections import defaultdict

from sqlalchemy import (
    ColumnElement,
    Connection,
    Table,
    Text,
    cast,
    exists,
    false,
    or_,
    select,
    update,
)

from graphlabel.core.errors import Notice
from graphlabel.store.queue.capacity import Capacity, cannot_be_taken, fits_any
from graphlabel.store.queue.workers import WorkerRecord, live_workers
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import Status, analyses, job_parts, job_seats, jobs
from graphlabel.store.sql.types import now

WAIT_FOR_GPU_SECONDS = 10


def suitable_work(connection: Connection, capacity: Capacity) -> dict[Table, ColumnElement[bool]]:
    """The rows of each table that a worker with this capacity may take, the most urgent first."""
    alive = live_workers(connection)
    # An analysis is usually lighter than its job, so any worker tries it if none fits the job.
    may_analyse = capacity.fits() | ~fits_any([worker.capacity for worker in alive])
    may_help = capacity.fits_on_gpu() if capacity.gpu_memory else capacity.fits()
    has_waiting_part = exists().where(
        job_parts.c.job_id == job_seats.c.job_id, job_parts.c.status == Status.QUEUED
    )
    return {
        jobs: capacity.fits() & ~_is_left_for_gpu(connection, capacity, alive),
        analyses: exists().where(jobs.c.id == analyses.c.job_id, may_analyse),
        # A CPU rounds differently from a GPU, and would keep it waiting.
        job_seats: (job_seats.c.on_gpu == bool(capacity.gpu_memory))
        & exists().where(jobs.c.id == job_seats.c.job_id, may_help)
        & has_waiting_part,
    }


def explain_waiting_jobs(database: Database) -> None:
    """Put a warning on each waiting job that no live worker can take, and on no other."""
    is_waiting = jobs.c.status == Status.QUEUED
    with database.read() as connection:
        alive = [worker.capacity for worker in live_workers(connection)]
        fits, has_warnings = fits_any(alive), cast(jobs.c.warnings, Text) != "[]"
        query = select(jobs, fits.label("fits")).where(is_waiting, ~fits | has_warnings)
        doubtful = connection.execute(query).all()
    outdated: dict[tuple[Notice, ...], list[int]] = defaultdict(list)
    for job in doubtful:
        on_gpu = Capacity(job.needs_memory_beside_gpu, job.needs_gpu_memory)
        due = () if job.fits else (cannot_be_taken(Capacity(job.needs_memory), on_gpu, alive),)
        if job.warnings != [each.model_dump() for each in due]:
            outdated[due].append(job.seq)
    for warnings, numbers in outdated.items():
        unclaimed = select(jobs.c.seq).where(is_waiting, jobs.c.seq.in_(numbers))
        change = update(jobs).where(jobs.c.seq.in_(unclaimed.with_for_update(skip_locked=True)))
        with database.write(use_reserve=True) as connection:
            connection.execute(change.values(warnings=[each.model_dump() for each in warnings]))


def _is_left_for_gpu(
    connection: Connection, capacity: Capacity, alive: list[WorkerRecord]
) -> ColumnElement[bool]:
    """Whether a job is still new, and another worker is about to run it on a card."""
    cards = {w.capacity for w in alive if w.capacity.gpu_memory and _is_free_soon(connection, w)}
    has_card = or_(false(), *(card.fits_on_gpu() for card in cards))
    return has_card & ~capacity.fits_on_gpu() & (jobs.c.created_at > now(-WAIT_FOR_GPU_SECONDS))


def _is_free_soon(connection: Connection, worker: WorkerRecord) -> bool:
    """Going by the pace of its jobs so far. Its other work gives way to a job."""
    its_jobs = select(jobs.c.fraction, jobs.c.started_at, now()).where(
        jobs.c.status == Status.RUNNING, jobs.c.worker == worker.name
    )
    lasting = [
        (1 - done) * (present - start).total_seconds() > done * WAIT_FOR_GPU_SECONDS
        for done, start, present in connection.execute(its_jobs)
    ]
    return sum(lasting) < worker.slots
