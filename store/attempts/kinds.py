"""The kinds of work that workers claim.

Leases, retries, deletion and clean-up all go by `WORK_KINDS`. So to the store, a new kind is one
entry there, for a table that has the columns of `_leased_work` in `sql/tables.py`, and one in
`queue/matching.py` that says who may take it.
Webhook deliveries share the lease statements, but are not listed: they belong to no job, write no
files, and must not wait for a slot.
"""

from dataclasses import dataclass

from sqlalchemy import Column, Table

from graphlabel.store.sql.tables import analyses, job_parts, job_seats, jobs


@dataclass(frozen=True)
class WorkKind:
    table: Table
    area: str
    """The folder in the file storage under which its attempts write."""
    job_id: Column[str]
    """The job that a row belongs to, and is deleted with."""
    analysis: Column[str] | None = None
    """Which analysis a row asks for, if it is one."""


_KINDS = (
    WorkKind(jobs, area="results", job_id=jobs.c.id),
    WorkKind(analyses, area="analyses", job_id=analyses.c.job_id, analysis=analyses.c.kind),
    WorkKind(job_seats, area="seats", job_id=job_seats.c.job_id),
    WorkKind(job_parts, area="parts", job_id=job_parts.c.job_id),
)
WORK_KINDS = {kind.table.name: kind for kind in _KINDS}
