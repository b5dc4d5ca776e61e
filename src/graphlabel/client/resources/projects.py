"""Creating, finding and deleting projects."""

from collections.abc import Iterator, Mapping
from typing import Any

from graphlabel.client.answers.records import Dataset
from graphlabel.client.connection import new_idempotency_key, resource_path
from graphlabel.client.inputs import values
from graphlabel.client.projects.handle import Project, name_of
from graphlabel.client.projects.records import ProjectState
from graphlabel.client.resources.base import id_of
from graphlabel.client.resources.jobs import AnyJob, JobMethods, job_id_of


class ProjectMethods(JobMethods):
    def create_project(
        self,
        name: str,
        dataset: Dataset | str | None = None,
        *,
        job: AnyJob | None = None,
        spec: Mapping[str, Any] | None = None,
        retrain_after: int | None = None,
        **spec_fields: Any,
    ) -> Project:
        """Start a labelling task that keeps its labels, its reviewers and its rounds of training.

        Parameters
        ----------
        name : str
            Up to 100 letters, digits, dots, dashes and underscores.
        dataset : Dataset or str, optional
            Its nodes, and its starting labels.
        job : Job, Result, Round or str, optional
            In place of `dataset`, a succeeded job, which becomes the first round.
        spec : mapping, optional
            The spec of its rounds. The default is that of `job`, or else the method `auto`.
        retrain_after : int, optional
            Start a round whenever this many new labels have come.
        **spec_fields
            Fields such as `method` or `effort`, which replace those of `spec`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> client.create_project("pets-create", dataset, retrain_after=20)
        <Project pets-create>
        """
        if spec is None and job is not None and spec_fields and "method" not in spec_fields:
            spec = self.job(job).spec
        fields = {**(spec or {}), **spec_fields}
        body = {
            "name": name,
            "dataset_id": None if dataset is None else id_of(dataset),
            "job_id": None if job is None else job_id_of(job),
            "spec": values.plain_spec(fields) if fields else None,
            "retrain_after": values.plain(retrain_after),
        }
        key = new_idempotency_key()
        self._connection.fetch(ProjectState, "POST", "/v1/projects", json=body, headers=key)
        return Project(self, name)

    def project(self, name: str) -> Project:
        """Open a project that exists.

        Parameters
        ----------
        name : str
            Its name.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-open", dataset, method="label_propagation")
        >>> client.project("pets-open").state().nodes
        4
        """
        project = Project(self, name)
        project.state()
        return project

    def projects(self, *, job: AnyJob | None = None) -> Iterator[ProjectState]:
        """Iterate over the states of all projects, the newest first.

        Parameters
        ----------
        job : Job, Result, Round or str, optional
            Keep only those that have this job as a round.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-list", dataset, method="label_propagation")
        >>> [each.name for each in client.projects(job=project.start_round())]
        ['pets-list']
        """
        return self._list(
            ProjectState, "/v1/projects", job_id=None if job is None else job_id_of(job)
        )

    def delete_project(self, project: Project | str) -> None:
        """Delete a project with its history of labels. Its datasets and jobs stay.

        Parameters
        ----------
        project : Project or str
            The project, or its name.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-delete", dataset, method="label_propagation")
        >>> client.delete_project(project)
        >>> "pets-delete" in (each.name for each in client.projects())
        False
        """
        self._connection.send("DELETE", resource_path("projects", name_of(project)))
