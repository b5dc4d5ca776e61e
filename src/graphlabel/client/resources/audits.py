"""Audits, which prove the precision of a job's surest labels."""

import os
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, Literal

from graphlabel.client.answers.records import LabelRow, Record, Tags
from graphlabel.client.answers.row_reader import RowReader
from graphlabel.client.answers.rows import Row, Rows
from graphlabel.client.connection import new_idempotency_key
from graphlabel.client.inputs import values
from graphlabel.client.projects.handle import Project, name_of
from graphlabel.client.projects.records import ProjectState
from graphlabel.client.resources.base import ResourceMethods, path_of
from graphlabel.client.resources.jobs import AnyJob, job_path
from graphlabel.core.errors import InvalidInputError, Notice


class Audit(Record):
    id: str
    job_id: str
    project: str | None
    label_separator: str | None = None
    min_confidence: float
    population: int
    size: int
    node_ids: list[str]
    target_precision: float | None
    allowed_errors: int | None
    answered: int
    errors: int
    changed_answers: int
    precision: float | None
    low: float | None
    proven: bool | None
    warnings: list[Notice]
    created_at: datetime
    finished_at: datetime | None


class SampleRow(Record):
    node_id: str
    label: str | None
    labels: Tags = None
    reviewer: str | None
    model_label: str | None
    model_labels: Tags = None
    attributes: dict[str, Any] | None = None


class AuditMethods(ResourceMethods):
    def create_audit(
        self,
        job: AnyJob | None = None,
        *,
        target_precision: float | None = None,
        min_confidence: float | None = None,
        size: int | None = None,
        project: Project | str | None = None,
    ) -> Audit:
        """Draw a uniform sample of a job's surest nodes that have no real label.

        Parameters
        ----------
        job : Job, Result, Round or str, optional
            A succeeded job. The default is the current round of `project`.
        target_precision : float, optional
            The precision to prove. The service then picks the threshold and the size.
        min_confidence : float, optional
            A threshold of your own, in place of a target. It needs a `size`.
        size : int, optional
            The most nodes that people are to check.
        project : Project or str, optional
            In place of `job`, or beside a job that is a round of several projects.

        Returns
        -------
        Audit
            Its `node_ids` are the sample, drawn from a `population` of that many nodes.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> job = client.label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... ).job
        >>> audit = client.create_audit(job, min_confidence=0.5, size=2)
        >>> audit.population, sorted(audit.node_ids)
        (2, ['1', '3'])
        """
        name = None if project is None else name_of(project)
        if job is None:
            job = self._current_job_id(name)
        terms = {"target_precision": target_precision, "min_confidence": min_confidence}
        body = values.plain(terms | {"size": size, "project": name})
        path = f"{job_path(job)}/audits"
        return self._connection.fetch(Audit, "POST", path, json=body, headers=new_idempotency_key())

    def audit(self, audit: Audit | str) -> Audit:
        """Fetch an audit as it stands now. Its `low` is None until every node is answered.

        Parameters
        ----------
        audit : Audit or str
            The audit, or its id.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> job = client.label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... ).job
        >>> audit = client.create_audit(job, min_confidence=0.5, size=2)
        >>> client.audit(audit.id).answered
        0
        """
        return self._connection.fetch(Audit, "GET", path_of("audits", audit))

    def audits(
        self, job: AnyJob | None = None, *, project: Project | str | None = None
    ) -> Iterator[Audit]:
        """Iterate over the audits of a job or of a project, the newest first.

        Parameters
        ----------
        job : Job, Result, Round or str, optional
            The job, or its id.
        project : Project or str, optional
            A project, in place of a job.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> job = client.label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... ).job
        >>> audit = client.create_audit(job, min_confidence=0.5, size=2)
        >>> [each.size for each in client.audits(job)]
        [2]
        """
        if (job is None) == (project is None):
            raise InvalidInputError("invalid_input", "Name either a job or a project.")
        owner = path_of("projects", name_of(project or "")) if job is None else job_path(job)
        return self._list(Audit, f"{owner}/audits")

    def audit_sample(self, audit: Audit | str) -> Rows[SampleRow]:
        """The nodes to check, with their `attributes` and any answer so far as `label`.

        Parameters
        ----------
        audit : Audit or str
            The audit, or its id.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> job = client.label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... ).job
        >>> audit = client.create_audit(job, min_confidence=0.5, size=2)
        >>> [row.label for row in client.audit_sample(audit)]
        [None, None]
        """
        return self._audit_rows(SampleRow, audit, "sample")

    def answer_audit(
        self,
        audit: Audit | str,
        labels: Any,
        *,
        reviewer: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Audit:
        """Store the true labels of some or all sampled nodes, and return the audit.

        Parameters
        ----------
        audit : Audit or str
            The audit, or its id.
        labels : mapping, pairs, table or path
            The answers by node id. Empty ones are left out, but `[]` says that a node has no tags.
        reviewer : str, optional
            Who answered. The default is the name of the API key.
        options : mapping, optional
            How to read the columns, as for `upload`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> job = client.label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... ).job
        >>> audit = client.create_audit(job, min_confidence=0.5, size=2)
        >>> audit = client.answer_audit(audit, {1: "cat", 3: "cat"})
        >>> audit.precision, audit.low
        (0.5, 0.5)
        """
        path = f"{path_of('audits', audit)}/answers"
        who = {} if reviewer is None else {"reviewer": reviewer}
        return self._post_files(Audit, path, {"labels": labels}, options, **who)

    def proven_labels(self, audit: Audit | str, *, attributes: bool = False) -> Rows[LabelRow]:
        """The rows that a fully answered audit's `low` holds for, with its answers in place.

        Parameters
        ----------
        audit : Audit or str
            The audit, or its id.
        attributes : bool, default=False
            Whether each row also has the node's own columns.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> job = client.label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... ).job
        >>> audit = client.create_audit(job, min_confidence=0.5, size=2)
        >>> audit = client.answer_audit(audit, {1: "cat", 3: "dog"})
        >>> {row.node_id: row.label for row in client.proven_labels(audit)}
        {'1': 'cat', '3': 'dog'}
        """
        return self._audit_rows(LabelRow, audit, "labels", attributes)

    def save_audit(
        self,
        audit: Audit | str,
        path: str | os.PathLike[str],
        rows: Literal["labels", "sample"] = "labels",
        *,
        attributes: bool = False,
    ) -> None:
        """Write an audit's proven labels, or its sample, to a file.

        Parameters
        ----------
        audit : Audit or str
            The audit, or its id.
        path : str or path
            Its extension gives the format.
        rows : {"labels", "sample"}, default="labels"
            A sample can be filled in, and passed to `answer_audit`.
        attributes : bool, default=False
            Whether labels come with the nodes' own columns, as a sample always does.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> job = client.label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... ).job
        >>> audit = client.create_audit(job, min_confidence=0.5, size=2)
        >>> client.save_audit(audit, "sample.csv", "sample")
        >>> open("sample.csv").readline().strip()
        'node_id,label,reviewer,model_label'
        """
        RowReader(self._connection).save(path, *_audit_request(audit, rows, attributes))

    def _current_job_id(self, project: str | None) -> str:
        if project is None:
            raise InvalidInputError("invalid_input", "Name either a job or a project.")
        state = self._connection.fetch(ProjectState, "GET", path_of("projects", project))
        if state.current_job_id is None:
            detail = f"The project {project!r} has no round to audit yet. Train it first."
            raise InvalidInputError("no_current_job", detail)
        return state.current_job_id

    def _audit_rows(
        self, kind: type[Row], audit: Audit | str, rows: str, attributes: bool = False
    ) -> Rows[Row]:
        return RowReader(self._connection).rows(kind, *_audit_request(audit, rows, attributes))


def _audit_request(audit: Audit | str, rows: str, attributes: bool) -> tuple[str, dict[str, bool]]:
    query = {"attributes": attributes} if rows == "labels" else {}
    return f"{path_of('audits', audit)}/{rows}", query
