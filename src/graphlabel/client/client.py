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
    """A connection to a running graphlabel service.

    Parameters
    ----------
    url : str, optional
        The service's address. The default is the environment variable GRAPHLABEL_SERVER, or else
        port 8000 on this machine.
    api_key : str, optional
        The default is the environment variable GRAPHLABEL_API_KEY.
    retry_seconds : float, default=60
        How long to keep repeating a request that fails in a way that may pass.

    Examples
    --------
    >>> from graphlabel import Client
    >>> with Client() as client:
    ...     result = client.label(
    ...         edges=[("al", "bo"), ("cy", "di")], labels={"al": "red", "cy": "blue"}
    ...     )
    ...     {row.node_id: row.label for row in result.labels()}
    {'al': 'red', 'bo': 'red', 'cy': 'blue', 'di': 'blue'}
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
        """Close the connections, as the end of a `with` block does. Jobs keep running.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> client.close()
        """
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
        """Upload data, run a job on it and wait for the result. Ctrl-C cancels the job.

        Parameters
        ----------
        graph : path, networkx or igraph graph, PyG Data or Dataset, optional
            A whole graph to upload, or a `Dataset` that the service already has.
        edges, features, labels, splits, nodes, name, options : optional
            The data to upload, as for `upload`. Leave them out if `graph` is a `Dataset`.
        spec : mapping, optional
            The job's spec. The default is the method `auto`.
        progress : bool or callable, default=True
            True shows progress on standard error, and False is silent. A function is called with
            the stage's name and the fraction that is done.
        **spec_fields
            Fields such as `method`, `effort`, `class_descriptions` or `class_costs`, which
            replace those of `spec`.

        Returns
        -------
        Result

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[("al", "bo"), ("cy", "di")],
        ...     labels={"al": "red", "cy": "blue"},
        ...     method="label_propagation",
        ... )
        >>> [row.label for row in result.labels()]
        ['red', 'red', 'blue', 'blue']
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
        """Store a dataset on the service, without starting a job.

        Each part may be a path or an open file, in any format that the service reads. All but
        `graph` may also be a data frame, an Arrow table or a list of dicts.

        Parameters
        ----------
        graph : path, networkx or igraph graph, or PyG Data, optional
            A whole graph, with any features and labels.
        edges : optional
            Pairs of ids, each with an optional weight or mapping of attributes; a mapping from id
            to neighbours; an adjacency matrix; or an `edge_index`. Several relations are a mapping
            by name.
        features : optional
            A matrix, or a mapping from id to row. Several views are a mapping by name.
        labels : optional
            A mapping from id to class, or a class for each row. None means unlabelled.
        splits : optional
            "train" (the default), "val" or "test" for each label, in the same form as `labels`.
        nodes : optional
            The ids of the matrices' rows, which are otherwise 0 to n - 1.
        name : str, optional
            A name for the dataset.
        options : mapping, optional
            How to read the columns, as in {"label_column": "club"} or {"directed": True}.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> from graphlabel import Client
        >>> dataset = Client().upload(
        ...     nodes=["tom", "rex", "felix"],
        ...     features=[[1.0, 0.0], [0.0, 1.0], [0.9, 0.1]],
        ...     labels=["cat", "dog", None],
        ... )
        >>> dataset.nodes, dataset.classes
        (3, ['cat', 'dog'])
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
        """Make a new dataset on the same graph, with labels added, corrected or removed.

        Parameters
        ----------
        dataset : Dataset or str
            The dataset to start from, or its id. It does not change.
        labels : mapping, pairs, table or path
            The labels to merge in, by node id. None removes a node's label.
        splits : optional
            "train" (the default), "val" or "test" for each label, in the same form as `labels`.
        name : str, optional
            A name for the new dataset.
        options : mapping, optional
            How to read the columns, as for `upload`.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> grown = client.add_labels(dataset, {1: "cat"})
        >>> dataset.labeled.train, grown.labeled.train
        (2, 3)
        """
        path = f"{_path('datasets', dataset)}/labels"
        return self._post_files(path, {"labels": labels, "splits": splits}, name, options)

    def dataset(self, dataset: Dataset | str) -> Dataset:
        """Fetch a stored dataset's description.

        Parameters
        ----------
        dataset : Dataset or str
            The dataset, or its id.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> client.dataset(dataset.id).edges
        2
        """
        return self._connection.fetch(Dataset, "GET", _path("datasets", dataset))

    def datasets(self) -> Iterator[Dataset]:
        """Iterate over all stored datasets, the newest first.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> dataset.id in (each.id for each in client.datasets())
        True
        """
        return self._list(_Page[Dataset], "/v1/datasets", {})

    def delete_dataset(self, dataset: Dataset | str, *, cascade: bool = False) -> None:
        """Delete a dataset. The service refuses while a job on it is queued or running.

        Parameters
        ----------
        dataset : Dataset or str
            The dataset, or its id.
        cascade : bool, default=False
            Whether to delete its succeeded jobs too. Otherwise such a job prevents the deletion.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> client.delete_dataset(dataset)
        >>> dataset.id in (each.id for each in client.datasets())
        False
        """
        self._connection.send("DELETE", _path("datasets", dataset), params={"cascade": cascade})

    def submit(
        self, dataset: Dataset | str, spec: Mapping[str, Any] | None = None, **spec_fields: Any
    ) -> Job:
        """Queue a job, and return at once.

        Parameters
        ----------
        dataset : Dataset or str
            The dataset to label, or its id.
        spec : mapping, optional
            The job's spec. The default is the method `auto`.
        **spec_fields
            Fields such as `method`, `effort`, `class_descriptions` or `class_costs`, which
            replace those of `spec`.

        Returns
        -------
        Job

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> job = client.submit(dataset, method="label_propagation", alpha=0.5)
        >>> job.spec["alpha"], job.spec["seed"]
        (0.5, 0)
        """
        return self._submit(dataset, {**(spec or {}), **spec_fields}, new_idempotency_key())

    def wait(
        self, job: Job | str, *, progress: bool | Progress = True, timeout: float | None = None
    ) -> Result:
        """Wait until a job ends, and return its result. Ctrl-C leaves the job running.

        Parameters
        ----------
        job : Job or str
            The job, or its id.
        progress : bool or callable, default=True
            How to show progress, as for `label`.
        timeout : float, optional
            The most seconds to wait. By default there is no limit.

        Returns
        -------
        Result

        Raises
        ------
        JobFailedError
            If the job failed or was canceled.
        TimeoutError
            If `timeout` passes first. The job keeps running.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> job = client.submit(dataset, method="label_propagation")
        >>> client.wait(job, progress=False).job.status
        'succeeded'
        """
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
        """Fetch a job as it stands now.

        Parameters
        ----------
        job : Job or str
            The job, or its id.

        Returns
        -------
        Job

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> job = client.submit(dataset, method="label_propagation")
        >>> client.job(job.id).status in ("queued", "running", "succeeded")
        True
        """
        return self._connection.fetch(Job, "GET", _path("jobs", job))

    def jobs(
        self,
        *,
        status: str | None = None,
        dataset: Dataset | str | None = None,
        method: str | None = None,
    ) -> Iterator[Job]:
        """Iterate over jobs, the newest first.

        Parameters
        ----------
        status : {"queued", "running", "succeeded", "failed", "canceled"}, optional
            Keep only the jobs with this status.
        dataset : Dataset or str, optional
            Keep only the jobs on this dataset.
        method : str, optional
            Keep only the jobs of this method.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> job = client.submit(dataset, method="label_propagation")
        >>> [each.spec["method"] for each in client.jobs(dataset=dataset)]
        ['label_propagation']
        """
        filters = {"status": status, "dataset_id": dataset and _id(dataset), "method": method}
        return self._list(_Page[Job], "/v1/jobs", {k: v for k, v in filters.items() if v})

    def cancel(self, job: Job | str) -> Job:
        """Stop a queued or running job. The service refuses if it has succeeded or failed.

        Parameters
        ----------
        job : Job or str
            The job, or its id.

        Returns
        -------
        Job

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> quick, slow = (
        ...     client.submit(dataset, method="supervised", model={"name": "gcn", "epochs": epochs})
        ...     for epochs in (200, 100_000)
        ... )
        >>> client.cancel(slow).status
        'canceled'
        """
        return self._connection.fetch(Job, "POST", f"{_path('jobs', job)}/cancel")

    def delete_job(self, job: Job | str) -> None:
        """Delete a job that has ended, with its results and its model.

        Parameters
        ----------
        job : Job or str
            The job, or its id.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> result = client.label(dataset, method="label_propagation")
        >>> client.delete_job(result.job)
        >>> list(client.jobs(dataset=dataset))
        []
        """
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
        body = {"dataset_id": _id(dataset), "spec": values.plain_spec(spec)}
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
