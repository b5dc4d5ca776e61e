"""What a succeeded job found, and the methods that ask its model."""

from typing import Any

from graphlabel.client.answers.explanations import Explanation
from graphlabel.client.answers.records import Dataset, PredictedRow
from graphlabel.client.answers.rows import Rows
from graphlabel.client.inputs.values import name_text
from graphlabel.client.predictions import predict
from graphlabel.client.results.rows import RowMethods


class Result(RowMethods):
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
        tables : mapping, optional
            For related tables, each one's name and its new rows: a frame or a list of dicts, with
            their keys. Those of the target table are answered.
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
            tables=tables,
            rescore=rescore,
            probabilities=probabilities,
        )

    def explain(self, node: Any, *, limit: int = 5, label: Any = None) -> Explanation:
        """Find what a node's label rests on. Print the answer to read it.

        Parameters
        ----------
        node : id
            A node of the dataset.
        limit : int, default=5
            The most entries in each list, up to 40.
        label : str, optional
            One tag or another class to explain, in place of the node's answer.

        Returns
        -------
        Explanation
            The node's `label`, and three lists whose entries have a `weight`: the closest
            labelled `examples` of that class, the node's own words or columns as `features`, and
            its `neighbors`. The last two weigh what the label's probability loses without them.
            Related tables add the `shared_rows` that tie it to nodes with that label.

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
        if label is not None:
            query["label"] = name_text(label)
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
