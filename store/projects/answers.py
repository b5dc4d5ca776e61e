"""The answers of a project's jobs, under the names that their classes have now."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Protocol, Self

import numpy as np
import pyarrow as pa
from pyarrow import compute
from sqlalchemy import Connection, select

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.store.errors import ConflictError
from graphlabel.store.files.folder import Folder
from graphlabel.store.files.row_sources import with_columns
from graphlabel.store.projects.records import ProjectRecord, project_with_id
from graphlabel.store.queue.jobs import JobRecord, find_job
from graphlabel.store.sql.project_tables import project_rounds


class AddedAnswers(Protocol):
    """The current model's answers for the nodes that were added after its job's own."""

    @property
    def labels(self) -> pa.Table:
        """With the columns of a job's."""

    @property
    def probabilities(self) -> Floats: ...


@dataclass(frozen=True)
class RoundJob:
    """A round's job, and how far its names for the classes lag behind the project's."""

    project: ProjectRecord
    job: JobRecord
    number: int
    renames_seen: int

    def renamed(self, label: str) -> str:
        return self.project.renamed(label, self.renames_seen)

    def present_names(self) -> dict[str, str]:
        """For each class that has been renamed since the job."""
        later = self.project.renames[self.renames_seen :]
        return {rename.old: self.renamed(rename.old) for rename in later}


def by_present_class(
    renamed: Callable[[str], str], separator: str | None, rows: pa.RecordBatch, _: Ints
) -> pa.RecordBatch:
    """A job's probabilities, where classes that now have one name share theirs.

    Tags do not exclude each other, so their sum could pass 1. Merged ones have the greatest.
    """
    combine = compute.add if separator is None else compute.max_element_wise
    merged = defaultdict(list)
    for name, column in zip(rows.schema.names, rows.columns, strict=True):
        merged[renamed(name)].append(column)
    return pa.record_batch(
        {name: compute.round(reduce(combine, merged[name]), 8) for name in sorted(merged)}
    )


def no_model_yet(project: ProjectRecord) -> ConflictError:
    return ConflictError(
        "no_current_job",
        f"The project {project.name!r} has no model yet. Start a round, and wait for it to end.",
    )


def find_round(connection: Connection, project: ProjectRecord, job_id: str) -> RoundJob:
    job, rounds = find_job(connection, job_id), project_rounds.c
    query = select(rounds.number, rounds.renames_seen).where(
        rounds.project_id == project.id, rounds.job_id == job_id
    )
    row = connection.execute(query).first()
    if row is None:
        # If the project has just been deleted, that is the cause to name.
        project_with_id(connection, project.id)
        raise ConflictError(
            "not_a_round",
            f"The job {job_id!r} is not a round of the project {project.name!r}. "
            "Its `rounds` lists those that are.",
        )
    return RoundJob(project, job, row.number, row.renames_seen)


def current_round(connection: Connection, project: ProjectRecord) -> RoundJob | None:
    job_id = project.current_job_id
    return None if job_id is None else find_round(connection, project, job_id)


def with_present_labels(
    renamed: Callable[[str], str], rows: pa.RecordBatch, _: Ints
) -> pa.RecordBatch:
    labels = rows["label"].dictionary_encode()
    names = pa.array(map(renamed, labels.dictionary.to_pylist()), pa.string())
    return with_columns(rows, label=names.take(labels.indices))


@dataclass(frozen=True)
class Answers:
    """A label for each of the first nodes."""

    classes: list[str]
    """A name is repeated if classes have been merged."""
    targets: Ints

    @classmethod
    def read(cls, folder: Folder, round_job: RoundJob) -> Self:
        labels = folder.read_table("labels")["label"].combine_chunks().dictionary_encode()
        names = [round_job.renamed(label) for label in labels.dictionary.to_pylist()]
        return cls(names, labels.indices.to_numpy())

    def differ_from(self, other: "Answers") -> Bools:
        """For each of these. A node that `other` has no answer for differs if it has one here."""
        codes = {name: code for code, name in enumerate({*self.classes, *other.classes})}
        mine, theirs = (
            np.array([*map(codes.get, each.classes), UNLABELED])[each.targets]
            for each in (self, other)
        )
        missing = (0, max(0, len(mine) - len(theirs)))
        differs: Bools = mine != np.pad(theirs, missing, constant_values=UNLABELED)[: len(mine)]
        return differs
