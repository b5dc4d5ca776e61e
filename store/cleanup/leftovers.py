"""Clears the rows and files of attempts that were abandoned, and of work that was deleted.

Whatever writes on behalf of an attempt also leaves a mark, in the same transaction. Publishing
takes the marks away, so a mark on an attempt that is not running means there is rubbish.
"""

from dataclasses import dataclass

from sqlalchemy import (
    ColumnElement,
    Connection,
    Table,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
)

from graphlabel.store.files.folder import Folder
from graphlabel.store.files.storage import Files
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import Status, analyses, jobs, label_rows, metadata, scraps

AREAS = {jobs.name: "results", analyses.name: "analyses"}
_LIVE = (Status.RUNNING, Status.SUCCEEDED)
"""The states in which the latest attempt's rows and files are wanted."""
_ROWS_PER_DELETE = 50_000


@dataclass(frozen=True)
class Attempt:
    """One try at a job or an analysis. All that it writes is filed under its number."""

    work: str
    """The name of the table."""
    work_id: str
    work_seq: int
    attempt: int

    @property
    def table(self) -> Table:
        return metadata.tables[self.work]

    @property
    def name(self) -> str:
        return f"{self.work_id}.{self.attempt}"

    def folder(self, files: Files) -> Folder:
        return Folder(files, f"{AREAS[self.work]}/{self.name}")

    def is_running(self) -> ColumnElement[bool]:
        """The fence: a worker whose lease has passed to another matches nothing."""
        work = self.table.c
        is_mine = (work.id == self.work_id) & (work.attempt == self.attempt)
        return is_mine & (work.status == Status.RUNNING)

    def owns_label_rows(self) -> ColumnElement[bool]:
        return (label_rows.c.job_seq == self.work_seq) & (label_rows.c.attempt == self.attempt)

    def mark(self, connection: Connection) -> None:
        connection.execute(insert(scraps), vars(self))

    def unmark(self, connection: Connection) -> None:
        connection.execute(delete(scraps).filter_by(**vars(self)))


def delete_jobs(connection: Connection, which: ColumnElement[bool]) -> None:
    """Delete jobs and their analyses, and mark what they wrote."""
    their_analyses = analyses.c.job_id.in_(select(jobs.c.id).where(which))
    for table, chosen in ((analyses, their_analyses), (jobs, which)):
        deleted = connection.execute(
            delete(table).where(chosen).returning(table.c.id, table.c.seq, table.c.attempt)
        )
        for work in deleted.all():
            Attempt(table.name, *work).mark(connection)


class Leftovers:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def add(self, attempt: Attempt) -> None:
        with self._database.write() as connection:
            attempt.mark(connection)

    def clear(self) -> None:
        # A late mark on a published attempt must never cost it its results.
        is_wanted = or_(*(_is_live(table) for table in (jobs, analyses)))
        with self._database.read() as connection:
            marks = connection.execute(select(scraps).where(~is_wanted)).all()
        marks_of: dict[Attempt, list[int]] = {}
        for seq, *attempt in marks:
            marks_of.setdefault(Attempt(*attempt), []).append(seq)
        for dead, seen in marks_of.items():
            dead.folder(self._files).remove()
            if dead.table is jobs:
                self._delete_label_rows(dead)
            with self._database.write() as connection:
                connection.execute(delete(scraps).where(scraps.c.seq.in_(seen)))

    def _delete_label_rows(self, dead: Attempt) -> None:
        """In short transactions, so that no other writer waits long."""
        position, its_rows = label_rows.c.position, dead.owns_label_rows()
        while True:
            with self._database.write() as connection:
                first = connection.scalar(select(func.min(position)).where(its_rows))
                if first is None:
                    return
                is_next = position < first + _ROWS_PER_DELETE
                connection.execute(delete(label_rows).where(its_rows, is_next))


def _is_live(table: Table) -> ColumnElement[bool]:
    return exists().where(
        table.c.id == scraps.c.work_id,
        table.c.attempt == scraps.c.attempt,
        table.c.status.in_(_LIVE),
    )
