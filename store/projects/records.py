"""A project's row, and the lock that puts its changes in one order."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import ColumnElement, Connection, Select, select, update

from graphlabel.core.data.tags import join_tags, split_tags
from graphlabel.core.errors import Notice
from graphlabel.core.specs.methods import Spec
from graphlabel.store.errors import NotFoundError
from graphlabel.store.sql.project_tables import projects

T = TypeVar("T")
SplitName = Literal["train", "val", "test"]
SPLIT_NAMES: tuple[SplitName, ...] = ("train", "val", "test")
"""In the order of `Split`."""

_VALUES_PER_STATEMENT = 1000


class Rename(BaseModel):
    model_config = ConfigDict(frozen=True)

    old: str
    new: str = Field(description="If it was a class already, the two were merged.")
    reviewer: str
    created_at: datetime


class ProjectRecord(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    id: str
    name: str
    dataset_id: str
    nodes: int
    starting_counts: tuple[tuple[str, SplitName, int], ...]
    """The starting dataset's labels, by class and split. With tags, as `count_keys` has them."""
    label_separator: str | None
    """Set if nodes have tags. A label is then a joined list, and a class is one tag."""
    spec: Spec
    renames: tuple[Rename, ...]
    current_job_id: str | None
    current_round: int | None
    rounds: int
    labels_sent: int
    labels_in_last_round: int
    retrain_after: int | None
    retrain_refusal: Notice | None
    created_at: datetime

    def renamed(self, label: str, renames_seen: int = 0) -> str:
        """Today's name for a class, or a list of tags, that was `label` after that many renames."""
        later, separator = self.renames[renames_seen:], self.label_separator
        if separator is None or not later:
            return _after(later, label)
        return join_tags((_after(later, tag) for tag in split_tags(label, separator)), separator)


def _after(renames: Sequence[Rename], name: str) -> str:
    for rename in renames:
        if name == rename.old:
            name = rename.new
    return name


def find_project(connection: Connection, name: str) -> ProjectRecord:
    missing = f"There is no project named {name[:100]!r}."
    return _one(connection, _project(projects.c.name == name), missing)


def project_with_id(connection: Connection, project_id: str) -> ProjectRecord:
    return _one(connection, _project(projects.c.id == project_id))


def lock_project(connection: Connection, project_id: str) -> ProjectRecord:
    """Begins each change to a project. Take any lock on the catalogue or on a job before it."""
    return _one(connection, _project(projects.c.id == project_id).with_for_update(key_share=True))


def change_project(connection: Connection, project_id: str, **values: Any) -> None:
    connection.execute(update(projects).where(projects.c.id == project_id).values(values))


def in_statements(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Pieces that are short enough for one `IN (...)`."""
    for first in range(0, len(values), _VALUES_PER_STATEMENT):
        yield values[first : first + _VALUES_PER_STATEMENT]


def _project(which: ColumnElement[bool]) -> Select[Any]:
    return select(projects).where(which)


def _one(
    connection: Connection, query: Select[Any], missing: str = "The project has been deleted."
) -> ProjectRecord:
    row = connection.execute(query).first()
    if row is None:
        raise NotFoundError("project_not_found", missing)
    return ProjectRecord.model_validate(row)
