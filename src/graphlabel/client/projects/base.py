"""What all of a project's methods share, and those that concern it as a whole."""

from collections.abc import Mapping
from types import EllipsisType
from typing import Any

from graphlabel.client.answers.rows import Row
from graphlabel.client.connection import new_idempotency_key, resource_path
from graphlabel.client.inputs import values
from graphlabel.client.projects.records import ProjectState
from graphlabel.client.resources.base import ResourceMethods
from graphlabel.client.resources.jobs import JobMethods
from graphlabel.core.errors import InvalidInputError


class ProjectBase(ResourceMethods):
    def __init__(self, client: JobMethods, name: str) -> None:
        self.name = name
        self._client = client
        self._connection = client._connection
        self._path = resource_path("projects", name)

    def __repr__(self) -> str:
        return f"<Project {self.name}>"

    def state(self) -> ProjectState:
        """Fetch its `nodes`, `labeled`, `classes`, `conflicts`, `current_job_id` and settings.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-state", dataset, method="label_propagation")
        >>> state = project.state()
        >>> state.nodes, state.labeled.train, state.classes, state.current_job_id
        (4, 2, ['cat', 'dog'], None)
        """
        return self._connection.fetch(ProjectState, "GET", self._path)

    def configure(
        self,
        *,
        spec: Mapping[str, Any] | None = None,
        retrain_after: int | EllipsisType | None = ...,
    ) -> ProjectState:
        """Change the settings of the rounds to come. One that is left out stays as it is.

        Parameters
        ----------
        spec : mapping, optional
            The whole new spec.
        retrain_after : int or None, optional
            The number of new labels that starts a round. None leaves rounds to `train`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-set", dataset, method="label_propagation")
        >>> project.configure(retrain_after=50).retrain_after
        50
        """
        body: dict[str, Any] = {} if spec is None else {"spec": values.plain_spec(spec)}
        if retrain_after is not ...:
            body["retrain_after"] = values.plain(retrain_after)
        return self._connection.fetch(ProjectState, "PATCH", self._path, json=body)

    def rename_class(self, old: Any, new: Any, *, reviewer: str | None = None) -> ProjectState:
        """Rename a class, or merge it into another. The history keeps what was sent.

        Parameters
        ----------
        old : str
            The class as it is named now.
        new : str
            Its new name. If that is a class already, the two become one.
        reviewer : str, optional
            Who decided so. The default is the API key's name.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-rename", dataset, method="label_propagation")
        >>> project.rename_class("dog", "hound").classes
        ['cat', 'hound']
        """
        names = {"old": values.name_text(old), "new": values.name_text(new)}
        return self._post(ProjectState, "renames", **names, reviewer=reviewer)

    def _post(self, kind: type[Row], route: str, **body: Any) -> Row:
        return self._connection.fetch(
            kind, "POST", f"{self._path}/{route}", json=body, headers=new_idempotency_key()
        )


def form_reviewer(reviewer: str | None) -> str:
    if reviewer == "":  # A form would drop it, and the labels would get the key's name.
        raise InvalidInputError("invalid_input", "`reviewer` is empty. Give a name.")
    return reviewer or ""
