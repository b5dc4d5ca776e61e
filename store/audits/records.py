"""An audit, as the API shows it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, Select, select

from graphlabel.core.errors import Notice
from graphlabel.store.errors import not_found
from graphlabel.store.sql.audit_tables import audit_samples, audits
from graphlabel.store.sql.project_tables import projects

AUDITS: Select[Any] = select(
    *(column for column in audits.c if column is not audits.c.members),
    projects.c.name.label("project"),
).outerjoin_from(audits, projects, audits.c.project_id == projects.c.id)


class Audit(BaseModel):
    id: str
    job_id: str
    project: str | None = Field(description="The project that also stores its answers as labels.")
    min_confidence: float
    population: int = Field(description="The nodes at or above it that had no real label.")
    size: int
    node_ids: list[str] = Field(description="A uniform sample of them, in random order.")
    target_precision: float | None
    allowed_errors: int | None = Field(description="The most with which the target is proven.")
    answered: int
    errors: int = Field(
        description="The answers that differ from the model's label. With tags, a list that lacks "
        "a tag or has one too many is an error."
    )
    changed_answers: int = Field(description="How often an answer was replaced by another label.")
    precision: float | None = Field(description="The share of the answers so far that agree.")
    low: float | None = Field(
        description="The population's precision is at least this, with 95% confidence. Null until "
        "the whole sample is answered."
    )
    proven: bool | None = Field(description="Whether `low` reaches the target, once both exist.")
    warnings: list[Notice]
    created_at: datetime
    finished_at: datetime | None = Field(description="When the last open node was answered.")
    label_separator: str | None = Field(
        description="Set if nodes have tags. Every figure is then about whole lists."
    )


def find_audit(connection: Connection, audit_id: str, *, locked: bool = False) -> Row[Any]:
    query = AUDITS.where(audits.c.id == audit_id)
    row = connection.execute(query.with_for_update(of=audits) if locked else query).first()
    if row is None:
        raise not_found("audit", audit_id)
    return row


def sample_of(connection: Connection, audit_id: str) -> Sequence[Row[Any]]:
    query = select(audit_samples).where(audit_samples.c.audit_id == audit_id)
    return connection.execute(query.order_by(audit_samples.c.draw)).all()


def describe_audit(connection: Connection, row: Row[Any]) -> Audit:
    is_decided = row.low is not None and row.target_precision is not None
    derived = {
        "node_ids": [each.node_id for each in sample_of(connection, row.id)],
        "precision": (row.answered - row.errors) / row.answered if row.answered else None,
        "proven": row.low >= row.target_precision if is_decided else None,
    }
    return Audit.model_validate(row._asdict() | derived)
