"""A project, as the service describes it in answers and in webhooks."""

from collections import Counter
from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from graphlabel.core.errors import Notice
from graphlabel.core.specs.methods import Spec
from graphlabel.store.projects.records import SPLIT_NAMES, ProjectRecord, Rename
from graphlabel.store.sql.project_tables import project_rounds, project_standing
from graphlabel.store.sql.tables import Status


class LabelCounts(BaseModel):
    train: int
    val: int
    test: int


class Project(BaseModel):
    name: str
    dataset_id: str = Field(description="The dataset that it started from.")
    nodes: int
    labeled: LabelCounts = Field(description="Nodes with a reviewer's or a starting label.")
    classes: list[str]
    conflicts: int = Field(description="Nodes whose reviewers' latest labels differ.")
    current_job_id: str | None = Field(description="The job whose answers stand.")
    current_round: int | None
    pending_job_id: str | None = Field(description="The latest round that is queued or running.")
    rounds: int
    new_labels: int = Field(description="The labels sent since the last round began.")
    retrain_after: int | None
    spec: Spec
    renames: list[Rename] = Field(description="Classes that were renamed, the oldest first.")
    warnings: list[Notice] = Field(description="Why a round that was due could not start.")
    created_at: datetime


def describe_project(connection: Connection, project: ProjectRecord) -> Project:
    """It reads no file, so any transaction may call it."""
    counts, standing, rounds = (
        label_counts(connection, project),
        project_standing.c,
        project_rounds.c,
    )
    conflicts = select(func.count()).where(standing.project_id == project.id, standing.conflict)
    pending = select(rounds.job_id).where(
        rounds.project_id == project.id, rounds.status == Status.QUEUED
    )
    derived = {
        "labeled": {
            split: sum(count for (_, its_split), count in counts.items() if its_split == split)
            for split in SPLIT_NAMES
        },
        "classes": sorted({*(label for label, _ in counts), *project.spec.described_classes}),
        "conflicts": connection.scalar(conflicts),
        "pending_job_id": connection.scalar(pending.order_by(rounds.number.desc()).limit(1)),
        "new_labels": project.labels_sent - project.labels_in_last_round,
        "warnings": [project.retrain_refusal] if project.retrain_refusal else [],
    }
    return Project.model_validate(dict(project) | derived)


def label_counts(connection: Connection, project: ProjectRecord) -> Counter[tuple[str, str]]:
    """The labels that stand, by class and split."""
    counts: Counter[tuple[str, str]] = Counter()
    for label, split, count in project.starting_counts:
        counts[project.renamed(label), split] += count
    standing = project_standing.c
    kinds = standing.label, standing.split, standing.starting_label, standing.starting_split
    query = select(*kinds, func.count()).where(
        standing.project_id == project.id, standing.label.is_not(None)
    )
    for label, split, replaced, replaced_split, count in connection.execute(query.group_by(*kinds)):
        counts[label, split] += count
        if replaced is not None:
            counts[project.renamed(replaced), replaced_split] -= count
    return +counts
