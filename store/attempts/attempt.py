"""One try at a piece of work, and the rows and files that are its own."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Table, delete, insert

from graphlabel.store.attempts.kinds import WORK_KINDS
from graphlabel.store.files.folder import Folder
from graphlabel.store.files.storage import Files
from graphlabel.store.sql.tables import Status, label_rows, leftover_marks


def is_running(table: Table, work_id: str, attempt: int) -> ColumnElement[bool]:
    """The fence: a worker whose lease has passed to another matches nothing."""
    work = table.c
    return (work.id == work_id) & (work.attempt == attempt) & (work.status == Status.RUNNING)


@dataclass(frozen=True)
class Attempt:
    """All that an attempt writes is filed under its number."""

    work: str
    """Its kind, as a key of `WORK_KINDS`."""
    work_id: str
    work_seq: int
    attempt: int

    @property
    def table(self) -> Table:
        return WORK_KINDS[self.work].table

    @property
    def name(self) -> str:
        return f"{self.work_id}.{self.attempt}"

    def folder(self, files: Files) -> Folder:
        return Folder(files, f"{WORK_KINDS[self.work].area}/{self.name}")

    def is_running(self) -> ColumnElement[bool]:
        return is_running(self.table, self.work_id, self.attempt)

    def owns_label_rows(self) -> ColumnElement[bool]:
        return (label_rows.c.job_seq == self.work_seq) & (label_rows.c.attempt == self.attempt)

    def mark(self, connection: Connection) -> None:
        connection.execute(insert(leftover_marks), vars(self))

    def unmark(self, connection: Connection) -> None:
        connection.execute(delete(leftover_marks).filter_by(**vars(self)))
