"""A project's handle, and the methods that fetch its present answers."""

import os
from typing import Any, Literal, Unpack

from graphlabel.client.answers.records import PredictedRow
from graphlabel.client.answers.row_reader import LabelOptions, RowReader, label_parameters
from graphlabel.client.answers.rows import Rows
from graphlabel.client.databases.database import AnyDatabase, as_database
from graphlabel.client.predictions import predict
from graphlabel.client.projects.nodes import NodeMethods
from graphlabel.client.projects.records import ProjectLabelRow
from graphlabel.client.projects.reviewing import ReviewingMethods
from graphlabel.client.projects.rounds import RoundMethods
from graphlabel.client.resources.jobs import AnyJob, job_id_of

RowKind = Literal["labels", "history", "conflicts", "reviewers", "rounds"]


class Project(NodeMethods, ReviewingMethods, RoundMethods):
    """One labelling task on a service. `Client.create_project` and `Client.project` return one.

    It holds nothing but the name, so each call shows the project as it stands.

    Attributes
    ----------
    name : str
        Its address on the service.

    Examples
    --------
    >>> from graphlabel import Client
    >>> client = Client()
    >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
    >>> project = client.create_project("pets-handle", dataset, method="label_propagation")
    >>> _ = project.train(), project.add_labels({3: "fox"}, reviewer="ann")
    >>> [(row.label, row.reviewer) for row in project.labels()]
    [('cat', None), ('cat', None), ('dog', None), ('fox', 'ann')]
    """

    @property
    def _reader(self) -> RowReader:
        """The rows as they stand, also while a round is under way."""
        return RowReader(self._connection, waits=False)

    def labels(
        self,
        *,
        changed_since: AnyJob | None = None,
        probabilities: bool = False,
        **options: Unpack[LabelOptions],
    ) -> Rows[ProjectLabelRow]:
        """A row for every node: a person's label with its `reviewer`, or else the model's answer.

        Parameters
        ----------
        changed_since : Job, Result, Round or str, optional
            Keep only the rows whose label differs from that job's.
        probabilities : bool, default=False
            Whether each row also has the model's `probabilities` of all classes.
        **options
            Which rows and columns, as for `Result.labels`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-labels", dataset, method="label_propagation")
        >>> first = project.train()
        >>> _ = project.add_labels({1: "dog", 3: "dog"})
        >>> [row.node_id for row in project.labels(changed_since=first.job)]
        ['1']
        """
        query = _query(changed_since, probabilities, options)
        return self._reader.rows(ProjectLabelRow, f"{self._path}/labels", query)

    def count(self, *, changed_since: AnyJob | None = None, **options: Unpack[LabelOptions]) -> int:
        """How many rows `labels` would give, without downloading them.

        Parameters
        ----------
        changed_since, **options
            Which rows, as for `labels`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-count", dataset, method="label_propagation")
        >>> project.count(unlabeled=True)
        2
        """
        query = _query(changed_since, False, options)
        return self._reader.count(f"{self._path}/labels", query)

    def save(
        self,
        path: str | os.PathLike[str],
        rows: RowKind = "labels",
        *,
        changed_since: AnyJob | None = None,
        probabilities: bool = False,
        **options: Unpack[LabelOptions],
    ) -> None:
        """Download rows into a file, which appears only once it is whole.

        Parameters
        ----------
        path : str or path
            The file to write. Its ending sets the format: .csv, .jsonl, .parquet or .xlsx.
        rows : {"labels", "history", "conflicts", "reviewers", "rounds"}, default="labels"
            Which rows to write.
        changed_since, probabilities, **options
            Which rows and columns of "labels", as for `labels`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-save", dataset, method="label_propagation")
        >>> project.save("history.csv", "history")
        >>> from pathlib import Path
        >>> Path("history.csv").read_text()
        'node_id,label,reviewer,created_at,split,resolves\\n'
        """
        query = _query(changed_since, probabilities, options)
        self._reader.save(path, f"{self._path}/{rows}", query)

    def write_labels(
        self,
        database: AnyDatabase,
        table: str,
        *,
        overwrite: bool = False,
        changed_since: AnyJob | None = None,
        **options: Unpack[LabelOptions],
    ) -> int:
        """Write the labels as they stand, with their `reviewer`, to a new table of your database.

        Parameters
        ----------
        database, table, overwrite
            As for `Result.write_labels`.
        changed_since, **options
            Which rows, as for `labels`. A node with no label yet has no row.

        Returns
        -------
        int
            How many rows were written.

        Examples
        --------
        >>> from pathlib import Path
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-write", dataset, method="label_propagation")
        >>> Path("pets.db").touch()
        >>> project.write_labels("sqlite:///pets.db", "kinds")
        2
        """
        from graphlabel.client.databases.writing import Destination

        destination = Destination(as_database(database), table, overwrite)
        options.setdefault("keep_given", True)
        rows = self.labels(changed_since=changed_since, **options)
        dataset = self._client.dataset(self.state().dataset_id)
        return destination.write(dataset.tables, rows.to_arrow())

    def predict(
        self,
        nodes: Any = (),
        *,
        features: Any = None,
        edges: Any = None,
        tables: Any = None,
        rescore: Any = (),
        probabilities: bool = False,
    ) -> Rows[PredictedRow]:
        """Label new nodes with the current model. Nothing is stored.

        Parameters
        ----------
        nodes, features, edges, tables, rescore, probabilities
            As for `Result.predict`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-predict", dataset, method="label_propagation")
        >>> _ = project.train()
        >>> project.predict("rex", edges=[("rex", 3)])[0].label
        'dog'
        """
        return predict(
            self._connection,
            self._path,
            lambda: self._client.dataset(self.state().dataset_id),
            self.labels,
            nodes,
            features=features,
            edges=edges,
            tables=tables,
            rescore=rescore,
            probabilities=probabilities,
        )


def name_of(project: Project | str) -> str:
    return project if isinstance(project, str) else project.name


def _query(
    changed_since: AnyJob | None, probabilities: bool, options: LabelOptions
) -> dict[str, Any]:
    since = {} if changed_since is None else {"changed_since": job_id_of(changed_since)}
    return label_parameters(probabilities=probabilities, **options) | since
