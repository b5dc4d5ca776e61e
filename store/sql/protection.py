"""Refuses to delete what a project needs. Call these in the exclusive transaction that deletes."""

from sqlalchemy import ColumnElement, Connection, select

from graphlabel.store.errors import ConflictError
from graphlabel.store.sql.project_tables import projects
from graphlabel.store.sql.tables import jobs


def protect_jobs(connection: Connection, which: ColumnElement[bool]) -> None:
    if name := _a_project(connection, _has_current(which)):
        raise ConflictError(
            "job_in_use",
            f"The project {name!r} takes its answers from this job. Make another round current, "
            "or delete the project.",
        )


def protect_dataset(connection: Connection, dataset_id: str) -> None:
    needs_it = (projects.c.dataset_id == dataset_id) | _has_current(jobs.c.dataset_id == dataset_id)
    if name := _a_project(connection, needs_it):
        raise ConflictError(
            "dataset_in_use",
            f"The project {name!r} needs this dataset, for its nodes or its current answers. "
            "Delete the project first.",
        )


def _has_current(job: ColumnElement[bool]) -> ColumnElement[bool]:
    return projects.c.current_job_id.in_(select(jobs.c.id).where(job))


def _a_project(connection: Connection, which: ColumnElement[bool]) -> str | None:
    oldest = select(projects.c.name).where(which).order_by(projects.c.seq).limit(1)
    name: str | None = connection.scalar(oldest)
    return name
