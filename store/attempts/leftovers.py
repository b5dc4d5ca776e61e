"""Clears the rows and files of attempts that were abandoned, and of work that was deleted.

Whatever writes on behalf of an attempt also leaves a mark, in the same transaction. Publishing
takes the marks away, so a mark on an attempt that is not running means there is rubbish.
"""

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, or_, select

from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.attempts.kinds import WORK_KINDS
from graphlabel.store.files.storage import Files
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.protection import protect_jobs
from graphlabel.store.sql.tables import Status, jobs, label_rows, leftover_marks

_LIVE = (Status.RUNNING, Status.SUCCEEDED)
"""The states in which the latest attempt's rows and files are wanted."""
_ROWS_PER_DELETE = 50_000


def delete_jobs(connection: Connection, which: ColumnElement[bool]) -> None:
    """Delete jobs and all their other work, and mark what they wrote."""
    protect_jobs(connection, which)
    job_ids = select(jobs.c.id).where(which)
    dependents = [kind for kind in WORK_KINDS.values() if kind.table is not jobs]
    their_work = [(kind.table, kind.job_id.in_(job_ids)) for kind in dependents]
    for table, chosen in (*their_work, (jobs, which)):
        delete_work(connection, table, chosen)


def delete_work(connection: Connection, table: Table, which: ColumnElement[bool]) -> None:
    """Delete rows of work, and mark what they wrote."""
    deletion = delete(table).where(which).returning(table.c.id, table.c.seq, table.c.attempt)
    for work in connection.execute(deletion).all():
        if work.attempt:
            Attempt(table.name, *work).mark(connection)


class Leftovers:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def add(self, attempt: Attempt) -> None:
        with self._database.write(use_reserve=True) as connection:
            attempt.mark(connection)

    def clear(self) -> None:
        # A late mark on a published attempt must never cost it its results.
        is_wanted = or_(*(_is_live(kind.table) for kind in WORK_KINDS.values()))
        with self._database.read() as connection:
            marks = connection.execute(select(leftover_marks).where(~is_wanted)).all()
        marks_of: dict[Attempt, list[int]] = {}
        for seq, *attempt in marks:
            marks_of.setdefault(Attempt(*attempt), []).append(seq)
        for dead, seen in marks_of.items():
            dead.folder(self._files).remove()
            if dead.table is jobs:
                self._delete_label_rows(dead)
            with self._database.write(use_reserve=True) as connection:
                connection.execute(delete(leftover_marks).where(leftover_marks.c.seq.in_(seen)))

    def _delete_label_rows(self, dead: Attempt) -> None:
        """In short transactions, so that no other writer waits long."""
        position, its_rows = label_rows.c.position, dead.owns_label_rows()
        while True:
            with self._database.write(use_reserve=True) as connection:
                first = connection.scalar(select(func.min(position)).where(its_rows))
                if first is None:
                    return
                is_next = position < first + _ROWS_PER_DELETE
                connection.execute(delete(label_rows).where(its_rows, is_next))


def _is_live(table: Table) -> ColumnElement[bool]:
    return exists().where(
        table.c.id == leftover_marks.c.work_id,
        table.c.attempt == leftover_marks.c.attempt,
        table.c.status.in_(_LIVE),
    )
