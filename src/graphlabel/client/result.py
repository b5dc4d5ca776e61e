"""What a succeeded job found."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Unpack

from graphlabel.client.answers.explanations import Explanation
from graphlabel.client.answers.records import (
    Dataset,
    ExpandedRow,
    Job,
    LabelRow,
    PredictedRow,
    SuggestionRow,
    SuspectRow,
)
from graphlabel.client.answers.row_reader import LabelOptions, RowReader, label_parameters
from graphlabel.client.answers.rows import Rows
from graphlabel.client.connection import Connection, resource_path
from graphlabel.client.inputs.values import name_text
from graphlabel.client.predictions import predict
from graphlabel.core.errors import Notice
from graphlabel.core.results.metrics import Metrics

if TYPE_CHECKING:
    import pandas

    from graphlabel.client.resources.datasets import DatasetMethods

RowKind = Literal["labels", "expanded", "suspects", "suggestions"]


class Result:
    """What a succeeded job found. `Client.label` and `Client.wait` return one.

    The rows stay on the service, and each call that gives rows downloads them.

    Attributes
    ----------
    job : Job
        The job as it ended.

    Examples
    --------
    >>> from graphlabel import Client
    >>> result = Client().label(
    ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
    ... )
    >>> result.job.status, len(result.labels())
    ('succeeded', 4)
    """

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

    def to_pandas(
        self, *, probabilities: bool = False, **options: Unpack[LabelOptions]
    ) -> "pandas.DataFrame":
        """The rows of `labels` as a data frame. This needs pandas to be installed.

        Parameters
        ----------
        probabilities : bool, default=False
            Whether to add a column `probabilities.CLASS` for each class.
        **options
            Which rows and columns, as for `labels`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> list(result.to_pandas().columns)
        ['node_id', 'label', 'confidence', 'source', 'given_label', 'given_split']
        """
        return self.labels(probabilities=probabilities, **options).to_pandas()

    def labels(
        self, *, probabilities: bool = False, **options: Unpack[LabelOptions]
    ) -> Rows[LabelRow]:
        """A row for every node, with its `node_id`, `label`, `confidence` and `source`.

        `given_label` and `given_split` are the real label that was uploaded for it, if any.

        Parameters
        ----------
        probabilities : bool, default=False
            Whether each row also has the `probabilities` of all classes.
        **options
            `keep_given=True` puts a real label of any split in place of the model's answer, as
            writing labels back needs. `node_id`, `label` and `source` take a value or a list.
            `min_confidence`, `max_confidence`, `q` (text in the id or the label) and
            `unlabeled=True` filter too. `sort` is "confidence", "-confidence" or
            "-probabilities.CLASS", and `min_probability` then filters by that class's.
            `attributes=True` adds each node's own columns.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> row = result.labels(probabilities=True)[1]
        >>> row.node_id, row.label, row.probabilities
        ('1', 'cat', {'cat': 1.0, 'dog': 0.0})
        >>> [row.node_id for row in result.labels(label="dog", unlabeled=True)]
        ['3']
        """
        query = label_parameters(probabilities=probabilities, **options)
        return self._reader.rows(LabelRow, f"{self._path}/labels", query)

    def count(self, **options: Unpack[LabelOptions]) -> int:
        """How many rows `labels` would give, without downloading them.

        Parameters
        ----------
        **options
            Which rows, as for `labels`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> result.count(label="cat")
        2
        """
        return self._reader.count(f"{self._path}/labels", label_parameters(**options))

    def expanded(self, **options: Unpack[LabelOptions]) -> Rows[ExpandedRow]:
        """The given labels, then the surest of the job's own labels with `rank` and `score`.

        Parameters
        ----------
        **options
            Which rows and columns, as for `labels`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)],
        ...     labels={0: "cat", 2: "dog"},
        ...     method="label_propagation",
        ...     alpha=1,
        ... )
        >>> [(row.source, row.rank) for row in result.expanded()]
        [('given', None), ('given', None), ('pseudo', 1), ('pseudo', 2)]
        """
        return self._reader.rows(ExpandedRow, f"{self._path}/expanded", label_parameters(**options))

    def suspects(self) -> Rows[SuspectRow]:
        """The given labels, the most doubtful first, with a `suggested_label` and a `score`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     features=[[0.0], [0.1], [0.2], [0.3], [0.4], [5.0], [5.1], [5.2], [5.3], [5.4]],
        ...     labels=["low", "low", "high", "low", "low"] + ["high"] * 5,
        ...     effort="fast",
        ... )
        >>> row = result.suspects()[0]
        >>> row.node_id, row.label, row.suggested_label
        ('2', 'high', 'low')
        """
        return self._reader.rows(SuspectRow, f"{self._path}/suspects", {})

    def suggestions(self) -> Rows[SuggestionRow]:
        """The unlabelled nodes that are most worth labelling next, the best first.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, effort="fast"
        ... )
        >>> sorted(row.node_id for row in result.suggestions())
        ['1', '3']
        """
        return self._reader.rows(SuggestionRow, f"{self._path}/suggestions", {})

    def save(
        self,
        path: str | os.PathLike[str],
        rows: RowKind = "labels",
        *,
        probabilities: bool = False,
        **options: Unpack[LabelOptions],
    ) -> None:
        """Download rows into a file, which appears only once it is whole.

        Parameters
        ----------
        path : str or path
            The file to write. Its ending sets the format: .csv, .jsonl, .parquet or .xlsx.
        rows : {"labels", "expanded", "suspects", "suggestions"}, default="labels"
            Which rows to write.
        probabilities : bool, default=False
            Whether to add the probability of every class to the rows of "labels".
        **options
            Which rows and columns, as for `labels`. They apply to "labels" and "expanded".

        Examples
        --------
        >>> from pathlib import Path
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> result.save("pets.csv")
        >>> Path("pets.csv").read_text().splitlines()[0]
        'node_id,label,confidence,source,given_label,given_split'
        """
        query = label_parameters(probabilities=probabilities and rows == "labels", **options)
        self._reader.save(path, f"{self._path}/{rows}", query)

    def predict(
        self,
        nodes: Any = (),
        *,
        features: Any = None,
        edges: Any = None,
        rescore: Any = (),
        probabilities: bool = False,
    ) -> Rows[PredictedRow]:
        """Label nodes that the dataset does not have, without training. Nothing is stored.

        Parameters
        ----------
        nodes : id, list, data frame, networkx or igraph graph, or PyG Data
            The new nodes: ids, dicts of `id` and `features` or `attributes`, or a frame like the
            one that was uploaded. Or the grown graph, whose new nodes bring features and edges.
        features : optional
            A matrix or a frame with a row for each new node, or a mapping by view or by id.
        edges : optional
            Pairs of new or old ids, each with an optional weight or mapping of attributes, or a
            frame like the one that was uploaded. Several relations are a mapping by name.
        rescore : id or list of ids, optional
            Nodes of the dataset to answer for again, with the new edges beside their own. An edge
            may then join one of them to any other node, and `nodes` may be left out.
        probabilities : bool, default=False
            Whether each row also has the `probabilities` of all classes.

        Returns
        -------
        Rows
            A row for each new node, then for each rescored one. `novelty` says from 0 to 1 how
            unlike every labelled node it is. The `warnings` name any that could not be judged.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> result.predict("rex", edges=[("rex", 3)])[0].label
        'dog'
        """
        return predict(
            self._connection,
            self._path,
            lambda: self.dataset,
            self.labels,
            nodes,
            features=features,
            edges=edges,
            rescore=rescore,
            probabilities=probabilities,
        )

    def explain(self, node: Any, *, limit: int = 5) -> Explanation:
        """Find what a node's label rests on. Print the answer to read it.

        Parameters
        ----------
        node : id
            A node of the dataset.
        limit : int, default=5
            The most entries in each list, up to 40.

        Returns
        -------
        Explanation
            The node's `label`, and three lists whose entries have a `weight`: the closest
            labelled `examples` of that class, the node's own words or columns as `features`, and
            its `neighbors`. The last two weigh what the label's probability loses without them.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> why = result.explain(3)
        >>> why.label, why.examples[0].node_id
        ('dog', '2')
        """
        query = {"node_id": name_text(node), "limit": limit}
        return self._connection.fetch(Explanation, "GET", f"{self._path}/explanation", params=query)

    def add_labels(self, labels: Any, *, splits: Any = None) -> Dataset:
        """Make a new dataset from this job's, with labels added, corrected or removed.

        Parameters
        ----------
        labels : mapping, pairs, table, path or Rows
            The labels to merge in, by node id. None removes a node's label.
        splits : optional
            "train" (the default), "val" or "test" for each label, in the same form as `labels`.

        Returns
        -------
        Dataset
            Ready to be passed to `Client.label`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> result.add_labels({1: "cat", 3: "dog"}).labeled.train
        4
        """
        return self._client.add_labels(self.job.dataset_id, labels, splits=splits)
