"""The parts of a running job, and the seats from which other workers help with them.

A part is held by an attempt, at the job itself or at a seat, for as long as that attempt runs.
A finished part outlasts its holder, and goes when the job ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, insert, select

from graphlabel.core.parts import PartResult
from graphlabel.core.saved.packing import split_off_arrays, with_arrays
from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.attempts.leftovers import delete_work
from graphlabel.store.files.folder import new_id
from graphlabel.store.files.storage import Files
from graphlabel.store.queue.jobs import JobRecord
from graphlabel.store.queue.leases import claiming
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import Status, job_parts, job_seats
from graphlabel.store.sql.types import now

MOST_HELPERS = 15
# It is the holder's lease that runs out.
_LEASE_SECONDS = 1e8


@dataclass(frozen=True)
class Part:
    attempt: Attempt
    status: Status
    holder: str | None


class JobParts:
    """What takes a `holder` does nothing unless that attempt is running."""

    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def offer(self, holder: Attempt, names: Sequence[str], on_gpu: bool) -> None:
        """Add the parts that the job of `holder` lacks, and seats for helpers with its device."""
        job_id = holder.work_id
        with self._database.write() as connection:
            if _lock(connection, holder) is None:
                return
            listed = _parts_of(connection, job_id)
            lacking = [name for name in names if name not in listed]
            waiting = len(lacking) + sum(part.status == Status.QUEUED for part in listed.values())
            open_seats = select(func.count()).where(
                job_seats.c.job_id == job_id,
                job_seats.c.on_gpu == on_gpu,
                job_seats.c.status.in_([Status.QUEUED, Status.RUNNING]),
            )
            seats = min(waiting - 1, MOST_HELPERS) - connection.execute(open_seats).scalar_one()
            for table, rows in (
                (job_seats, [{"id": new_id(), "on_gpu": on_gpu} for _ in range(seats)]),
                (job_parts, [{"id": new_id(), "name": name} for name in lacking]),
            ):
                if rows:
                    connection.execute(insert(table).values(job_id=job_id, created_at=now()), rows)

    def of(self, job_id: str) -> dict[str, Part]:
        with self._database.read() as connection:
            return _parts_of(connection, job_id)

    def claim(
        self, holder: Attempt, job_id: str, names: Sequence[str], most: int
    ) -> dict[str, Attempt]:
        """The first of the named parts that wait."""
        claimed: dict[str, Attempt] = {}
        part = job_parts.c
        with self._database.write(use_reserve=True) as connection:
            if (worker := _lock(connection, holder)) is None:
                return claimed
            is_wanted = (part.job_id == job_id) & part.name.in_(names)
            claim = claiming(job_parts, worker, _LEASE_SECONDS, is_wanted).values(
                holder=holder.name
            )
            claim = claim.returning(part.name, part.id, part.seq, part.attempt)
            while len(claimed) < most and (row := connection.execute(claim).first()):
                claimed[row.name] = Attempt(job_parts.name, *row[1:])
                claimed[row.name].mark(connection)
        return claimed

    def write(self, attempt: Attempt, result: PartResult) -> None:
        described, arrays = split_off_arrays(result)
        folder = attempt.folder(self._files)
        folder.write_arrays("arrays", arrays)
        folder.write_manifest(result=described)

    def read(self, attempt: Attempt) -> PartResult:
        folder = attempt.folder(self._files)
        result: PartResult = with_arrays(folder.manifest()["result"], folder.read_arrays("arrays"))
        return result

    def discard(self, job_id: str) -> None:
        """For a job that has gathered its parts, and needs the room that they take."""
        with self._database.write(use_reserve=True) as connection:
            delete_work(connection, job_parts, job_parts.c.job_id == job_id)


def drop_parts(connection: Connection, job: JobRecord) -> None:
    """For a job that has ended. Taking a seat away costs its worker a warm process, so after a
    success a helper is left to find for itself that nothing remains.
    """
    its_seats: ColumnElement[bool] = job_seats.c.job_id == job.id
    # A helper locks its seat and then its parts, so this must too.
    if connection.execute(select(job_seats.c.id).where(its_seats).with_for_update()).all():
        if job.status is Status.SUCCEEDED:
            its_seats &= job_seats.c.status != Status.RUNNING
        delete_work(connection, job_seats, its_seats)
    delete_work(connection, job_parts, job_parts.c.job_id == job.id)


def _lock(connection: Connection, holder: Attempt) -> str | None:
    """Keeps a running attempt from ending during this transaction, and gives its worker."""
    query = select(holder.table.c.worker).where(holder.is_running())
    worker: str | None = connection.scalar(query.with_for_update(key_share=True))
    return worker


def _parts_of(connection: Connection, job_id: str) -> dict[str, Part]:
    return {
        row.name: Part(
            Attempt(job_parts.name, row.id, row.seq, row.attempt), Status(row.status), row.holder
        )
        for row in connection.execute(select(job_parts).where(job_parts.c.job_id == job_id))
    }
