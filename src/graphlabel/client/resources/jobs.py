"""Submitting, following and deleting jobs."""

import math
import time
from collections.abc import Iterator, Mapping
from typing import Any

from graphlabel.client.answers.records import Dataset, Job
from graphlabel.client.connection import new_idempotency_key
from graphlabel.client.errors import JobFailedError
from graphlabel.client.inputs import values
from graphlabel.client.projects.records import Round
from graphlabel.client.resources.base import id_of, path_of
from graphlabel.client.resources.datasets import DatasetMethods
from graphlabel.client.results.handle import Result
from graphlabel.client.terminal import showing_progress
from graphlabel.core.errors import Notice
from graphlabel.core.results.result import Progress

AnyJob = Job | Result | Round | str


def job_id_of(job: AnyJob) -> str:
    if isinstance(job, Round):
        return job.job_id
    return id_of(job.job if isinstance(job, Result) else job)


def job_path(job: AnyJob) -> str:
    return path_of("jobs", job_id_of(job))


class JobMethods(DatasetMethods):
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
        self, job: AnyJob, *, progress: bool | Progress = True, timeout: float | None = None
    ) -> Result:
        """Wait until a job ends, and return its result. Ctrl-C leaves the job running.

        Parameters
        ----------
        job : Job, Result, Round or str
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
                    Job, "GET", job_path(job), headers={"Prefer": "wait=1"}
                )
        if job.status != "succeeded":
            why = job.error or Notice(code="job_canceled", detail=f"The job {job.id} was canceled.")
            error = JobFailedError(why.code, why.detail)
            error.job = job
            raise error
        return Result(self, self._connection, job)

    def job(self, job: AnyJob) -> Job:
        """Fetch a job as it stands now.

        Parameters
        ----------
        job : Job, Result, Round or str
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
        return self._connection.fetch(Job, "GET", job_path(job))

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
        filters = {"status": status, "dataset_id": dataset and id_of(dataset), "method": method}
        return self._list(Job, "/v1/jobs", **filters)

    def cancel(self, job: AnyJob) -> Job:
        """Stop a queued or running job. The service refuses if it has succeeded or failed.

        Parameters
        ----------
        job : Job, Result, Round or str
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
        return self._connection.fetch(Job, "POST", f"{job_path(job)}/cancel")

    def delete_job(self, job: AnyJob) -> None:
        """Delete a job that has ended, with its results and its model.

        Parameters
        ----------
        job : Job, Result, Round or str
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
        self._connection.send("DELETE", job_path(job))

    def _submit(
        self,
        dataset: Dataset | str,
        spec: Mapping[str, Any],
        key: dict[str, str],
        retry_seconds: float | None = None,
    ) -> Job:
        body = {"dataset_id": id_of(dataset), "spec": values.plain_spec(spec)}
        return self._connection.fetch(
            Job, "POST", "/v1/jobs", json=body, headers=key, retry_seconds=retry_seconds
        )
