"""A project, as the service describes it in answers and in webhooks."""

from collections import Counter
from datetime import datetime

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from graphlabel.core.data.labels import Labels, Split
from graphlabel.core.data.tags import split_tags
from graphlabel.core.errors import Notice
from graphlabel.core.specs.methods import Spec
from graphlabel.store.projects.records import SPLIT_NAMES, ProjectRecord, Rename
from graphlabel.store.sql.project_tables import project_rounds, project_standing
from graphlabel.store.sql.tables import Status

# With tags, the nodes themselves are counted under this, which is no tag's name.
_NODES = ""


class LabelCounts(BaseModel):
    train: int
    val: int
    test: int


class Project(BaseModel):
    name: str
    dataset_id: str = Field(description="The dataset that it started from.")
    nodes: int
    labeled: LabelCounts = Field(description="Nodes with a reviewer's or a starting label.")
    classes: list[str] = Field(description="With `multi_label`, the tags.")
    multi_label: bool = Field(description="Whether a node has a list of tags.")
    label_separator: str | None = Field(description="What joins them in a `label`.")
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
    multi_label = project.label_separator is not None
    labeled = dict.fromkeys(map(str, SPLIT_NAMES), 0)
    for (name, split), count in counts.items():
        if name == _NODES or not multi_label:
            labeled[split] += count
    names = {name for name, _ in counts} - {_NODES}
    derived = {
        "labeled": labeled,
        "classes": sorted({*names, *project.spec.described_classes}),
        "multi_label": multi_label,
        "conflicts": connection.scalar(conflicts),
        "pending_job_id": connection.scalar(pending.order_by(rounds.number.desc()).limit(1)),
        "new_labels": project.labels_sent - project.labels_in_last_round,
        "warnings": [project.retrain_refusal] if project.retrain_refusal else [],
    }
    return Project.model_validate(dict(project) | derived)


def count_keys(label: str, separator: str | None) -> list[str]:
    """What a label is counted under. Lists are not, as there may be as many of them as nodes."""
    return [label] if separator is None else [_NODES, *split_tags(label, separator)]


def counts_of(labels: Labels) -> Counter[tuple[str, str]]:
    """By class and split."""
    counts: Counter[tuple[str, str]] = Counter()
    for split in Split:
        targets, nodes = np.unique(labels.targets[labels.in_split(split)], return_counts=True)
        for target, count in zip(targets.tolist(), nodes.tolist(), strict=True):
            for name in count_keys(labels.classes[target], labels.separator):
                counts[name, SPLIT_NAMES[split]] += count
    return counts


def train_counts(labels: Labels) -> dict[str, int]:
    """By class or tag."""
    counts = counts_of(labels).items()
    return {name: count for (name, split), count in counts if split == "train" and name != _NODES}


def label_counts(connection: Connection, project: ProjectRecord) -> Counter[tuple[str, str]]:
    """The labels that stand, by class and split. A tag counts once for each merged into it."""
    counts: Counter[tuple[str, str]] = Counter()
    for label, split, count in project.starting_counts:
        counts[project.renamed(label), split] += count
    standing = project_standing.c
    kinds = standing.label, standing.split, standing.starting_label, standing.starting_split
    query = select(*kinds, func.count()).where(
        standing.project_id == project.id, standing.label.is_not(None)
    )
    for label, split, replaced, replaced_split, count in connection.execute(query.group_by(*kinds)):
        for name in count_keys(label, project.label_separator):
            counts[name, split] += count
        for name in () if replaced is None else count_keys(replaced, project.label_separator):
            counts[project.renamed(name), replaced_split] -= count
    return +counts
