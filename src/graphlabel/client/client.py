"""Datasets and jobs on one service."""

import json
import math
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Generic, Self

from graphlabel.client import values
from graphlabel.client.connection import Connection, new_idempotency_key, resource_path
from graphlabel.client.errors import ApiError, JobFailedError
from graphlabel.client.records import Dataset, Job, Record
from graphlabel.client.result import Result
from graphlabel.client.rows import Row
from graphlabel.client.terminal import showing_progress
from graphlabel.client.uploads import files_of
from graphlabel.core.errors import GraphLabelError, InvalidInputError, Notice
from graphlabel.core.results.result import Progress

DEFAULT_URL = "http://127.0.0.1:8000"
# Whoever has pressed Ctrl-C will not wait long.
_CLEAN_UP_SECONDS = 3


class _Page(Record, Generic[Row]):
    items: list[Row]
    next_cursor: str | None


class Client:
    """`url` defaults to GRAPHLABEL_SERVER, then to a local service; the key to GRAPHLABEL_API_KEY.

    A request that fails in a way that may pass is repeated for up to `retry_seconds`.
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, retry_seconds: float = 60
    ) -> None:
        self._connection = Connection(
            url or os.environ.get("GRAPHLABEL_SERVER") or DEFAULT_URL,
            api_key or os.environ.get("GRAPHLABEL_API_KEY"),
            retry_seconds,
        )

    def __repr__(self) -> str:
        return f"Client({self._connection.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def label(
        self,
        graph: Any = None,
        *,
        edges: Any = None,
        features: Any = None,
        labels: Any = None,
        splits: Any = None,
        nodes: Any = None,
        name: str | None = None,
        options: Mapping[str, Any] | None = None,
        spec: Mapping[str, Any] | None = None,
        progress: bool | Progress = True,
        **spec_fields: Any,
    ) -> Result:
        """Upload, run a job and wait for it. Ctrl-C cancels the job.

        The data is as for `upload`, or `graph` is a `Dataset` that the service already has.
        Other keywords, such as `method` or `effort`, are laid over `spec`.
        """
        data = {"edges": edges, "features": features, "labels": labels, "splits": splits}
        data |= {"nodes": nodes, "name": name, "options": options}
        spec = {**(spec or {}), **spec_fields}
        if isinstance(graph, Dataset) and any(each is not None for each in data.values()):
            raise InvalidInputError(
                "invalid_input", "A stored dataset never changes. `add_labels` makes one from it."
            )
        with showing_progress(progress) as show:
            if isinstance(graph, Dataset):
                return self._run(graph, spec, show)
            show("uploading", 0)
            dataset = self.upload(graph, **data)
            try:
                return self._run(dataset, spec, show)
            except ApiError as error:
                if error.status in (422, 429):  # The job was refused, so nothing uses the upload.
                    with suppress(GraphLabelError):
                        self.delete_dataset(dataset)
                raise

    def upload(
        self,
        graph: Any = None,
        *,
        edges: Any = None,
        features: Any = None,
        labels: Any = None,
        splits: Any = None,
        nodes: Any = None,
        name: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Dataset:
        """Store a dataset. Each part may be a path or a data frame, and also:

        - `graph`: a networkx graph or a PyG `Data`.
        - `edges`: pairs of ids with optional weights, or an adjacency matrix.
        - `features`: a matrix. Several views, or relations, are a mapping by name.
        - `labels`, `splits`: a mapping from id, or a value for each row, with None for none.
        - `nodes`: the ids of the matrices' rows, which are otherwise 0 to n - 1.

        `options` say how to read the columns, as in {"label_column": "club"}.
        """
        parts = {"graph": graph, "nodes": nodes, "edges": edges, "features": features}
        parts |= {"labels": labels, "splits": splits}
        return self._post_files("/v1/datasets", parts, name, options)

    def add_labels(
        self,
        dataset: Dataset | str,
        labels: Any,
        *,
        splits: Any = None,
        name: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Dataset:
        """A new dataset on the same graph, with labels merged by id. None removes a label."""
        path = f"{_path('datasets', dataset)}/labels"
        return self._post_files(path, {"labels": labels, "splits": splits}, name, options)

    def dataset(self, dataset: Dataset | str) -> Dataset:
        return self._connection.fetch(Dataset, "GET", _path("datasets", dataset))

    def datasets(self) -> Iterator[Dataset]:
        """The newest first."""
        return self._list(_Page[Dataset], "/v1/datasets", {})

    def delete_dataset(self, dataset: Dataset | str, *, cascade: bool = False) -> None:
        """`cascade` deletes its succeeded jobs too."""
        self._connection.send("DELETE", _path("datasets", dataset), params={"cascade": cascade})

    def submit(
        self, dataset: Dataset | str, spec: Mapping[str, Any] | None = None, **spec_fields: Any
    ) -> Job:
        """Queue a job, and return at once."""
        return self._submit(dataset, {**(spec or {}), **spec_fields}, new_idempotency_key())

    def wait(
        self, job: Job | str, *, progress: bool | Progress = True, timeout: float | None = None
    ) -> Result:
        """The job's result, once it has one. Ctrl-C and TimeoutError leave the job running."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        with showing_progress(progress) as show:
            job = self.job(job)
            while not job.finished:
                show(job.progress.stage, job.progress.fraction)
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"The job {job.id} is still {job.status}.")
                job = self._connection.fetch(
                    Job, "GET", _path("jobs", job), headers={"Prefer": "wait=1"}
                )
        if job.status != "succeeded":
            why = job.error or Notice(code="job_canceled", detail=f"The job {job.id} was canceled.")
            error = JobFailedError(why.code, why.detail)
            error.job = job
            raise error
        return Result(self, self._connection, job)

    def job(self, job: Job | str) -> Job:
        """As it stands now."""
        return self._connection.fetch(Job, "GET", _path("jobs", job))

    def jobs(
        self,
        *,
        status: str | None = None,
        dataset: Dataset | str | None = None,
        method: str | None = None,
    ) -> Iterator[Job]:
        """The newest first."""
        filters = {"status": status, "dataset_id": dataset and _id(dataset), "method": method}
        return self._list(_Page[Job], "/v1/jobs", {k: v for k, v in filters.items() if v})

    def cancel(self, job: Job | str) -> Job:
        return self._connection.fetch(Job, "POST", f"{_path('jobs', job)}/cancel")

    def delete_job(self, job: Job | str) -> None:
        """Delete a job that has ended, with its results and its model."""
        self._connection.send("DELETE", _path("jobs", job))

    def _run(self, dataset: Dataset, spec: Mapping[str, Any], show: Progress) -> Result:
        key, job = new_idempotency_key(), None
        try:
            job = self._submit(dataset, spec, key)
            return self.wait(job, progress=show)
        except KeyboardInterrupt as interrupt:
            try:
                # The service may have taken the job without our hearing of it. The key finds it.
                job = job or self._submit(dataset, spec, key, retry_seconds=0)
                path = f"{_path('jobs', job)}/cancel"
                self._connection.send("POST", path, retry_seconds=_CLEAN_UP_SECONDS)
                interrupt.add_note(f"Canceled the job {job.id}.")
            except GraphLabelError as error:
                subject = f"The job {job.id} was not" if job else "No job was"
                interrupt.add_note(f"{subject} canceled. {error}")
            raise
        except GraphLabelError as error:
            if job and not isinstance(error, JobFailedError):
                error.add_note(f"The job {job.id} may still be running.")
            raise

    def _submit(
        self,
        dataset: Dataset | str,
        spec: Mapping[str, Any],
        key: dict[str, str],
        retry_seconds: float | None = None,
    ) -> Job:
        body = {"dataset_id": _id(dataset), "spec": values.plain(spec)}
        return self._connection.fetch(
            Job, "POST", "/v1/jobs", json=body, headers=key, retry_seconds=retry_seconds
        )

    def _post_files(
        self, path: str, parts: dict[str, Any], name: str | None, options: Mapping[str, Any] | None
    ) -> Dataset:
        texts = {"name": name or "", "options": json.dumps(values.plain(options or {}))}
        with files_of(**parts) as files:
            form = [(file.part, (file.name, file.content)) for file in files]
            return self._connection.fetch(
                Dataset, "POST", path, files=form, data=texts, headers=new_idempotency_key()
            )

    def _list(self, kind: type[_Page[Row]], path: str, query: dict[str, str]) -> Iterator[Row]:
        while True:
            page = self._connection.fetch(kind, "GET", path, params=query)
            yield from page.items
            if page.next_cursor is None:
                return
            query = query | {"cursor": page.next_cursor}


def _id(resource: Dataset | Job | str) -> str:
    return resource if isinstance(resource, str) else resource.id


def _path(collection: str, resource: Dataset | Job | str) -> str:
    return resource_path(collection, _id(resource))
