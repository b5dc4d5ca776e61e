"""What all of a result's methods share, and its figures."""

from functools import cached_property
from typing import TYPE_CHECKING

from graphlabel.client.answers.records import Dataset, Job
from graphlabel.client.answers.row_reader import RowReader
from graphlabel.client.connection import Connection, resource_path
from graphlabel.core.errors import Notice
from graphlabel.core.results.metrics import Metrics

if TYPE_CHECKING:
    from graphlabel.client.resources.datasets import DatasetMethods


class ResultBase:
    def __init__(self, client: "DatasetMethods", connection: Connection, job: Job) -> None:
        self.job = job
        self._client = client
        self._connection = connection
        self._reader = RowReader(connection)
        self._path = resource_path("jobs", job.id)

    def __repr__(self) -> str:
        return f"<Result of the {self.job.spec['method']} job {self.job.id}>"

    @cached_property
    def dataset(self) -> Dataset:
        """The dataset that the job labelled.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> result.dataset.classes
        ['cat', 'dog']
        """
        return self._client.dataset(self.job.dataset_id)

    @cached_property
    def metrics(self) -> Metrics:
        """Scores on any `val` and `test` labels, and for `auto` an `estimate` of the accuracy.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)],
        ...     labels={0: "cat", 2: "dog", 3: "dog"},
        ...     splits={3: "test"},
        ...     method="label_propagation",
        ... )
        >>> {row.split: row.accuracy for row in result.metrics.stages if row.stage == "final"}
        {'train': 1.0, 'test': 1.0}
        """
        return self._connection.fetch(Metrics, "GET", f"{self._path}/metrics")

    @property
    def warnings(self) -> list[Notice]:
        """What was odd about the data and about the job, each with a `code` and a `detail`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> [warning.code for warning in result.warnings]
        ['single_label_classes']
        """
        return self.dataset.warnings + self.job.warnings
