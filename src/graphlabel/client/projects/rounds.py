"""Training a project, and choosing which round gives its answers."""

from collections.abc import Mapping
from typing import Any

from graphlabel.client.answers.records import Job
from graphlabel.client.inputs import values
from graphlabel.client.projects.base import ProjectBase
from graphlabel.client.projects.records import ProjectState, Round
from graphlabel.client.resources.jobs import AnyJob, job_id_of
from graphlabel.client.results.handle import Result
from graphlabel.core.results.result import Progress


class RoundMethods(ProjectBase):
    def train(
        self,
        spec: Mapping[str, Any] | None = None,
        *,
        progress: bool | Progress = True,
        timeout: float | None = None,
    ) -> Result:
        """Run a round on all that is stored now, and wait for it. It becomes the current one.

        Parameters
        ----------
        spec : mapping, optional
            A spec for this round alone, in place of the project's.
        progress : bool or callable, default=True
            How to show progress, as for `Client.label`.
        timeout : float, optional
            The most seconds to wait, as for `Client.wait`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-train", dataset, method="label_propagation")
        >>> project.train().job.id == project.state().current_job_id
        True
        """
        return self._client.wait(self.start_round(spec), progress=progress, timeout=timeout)

    def start_round(self, spec: Mapping[str, Any] | None = None) -> Job:
        """Queue a round, and return its job at once.

        Parameters
        ----------
        spec : mapping, optional
            A spec for this round alone, in place of the project's.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-start", dataset, method="label_propagation")
        >>> project.start_round().dataset_name
        'pets-start, round 1'
        """
        return self._post(Job, "rounds", spec=None if spec is None else values.plain_spec(spec))

    def rounds(self) -> list[Round]:
        """Each round's `job_id`, label counts, `estimate` and answers `changed`, the oldest first.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-rounds", dataset, method="label_propagation")
        >>> _ = project.train(), project.add_labels({1: "dog"}), project.train()
        >>> [(each.number, each.labeled.train, each.changed) for each in project.rounds()]
        [(1, 2, None), (2, 3, 1)]
        """
        return list(self._list(Round, f"{self._path}/rounds"))

    def set_current(self, job: AnyJob) -> ProjectState:
        """Take the answers from another round. Reviewers' labels stay as they are.

        Parameters
        ----------
        job : Job, Result, Round or str
            A round that has succeeded, its job, or that job's id.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-back", dataset, method="label_propagation")
        >>> first, second = project.train(), project.train()
        >>> project.set_current(first.job).current_round
        1
        """
        body = {"job_id": job_id_of(job)}
        return self._connection.fetch(ProjectState, "PUT", f"{self._path}/current", json=body)
