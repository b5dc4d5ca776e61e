"""Labels for nodes that a trained model has not seen, and reasons for those that it has."""

from collections.abc import Mapping

from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.explanation import Explanation, FeatureRemover
from graphlabel.core.data.new_nodes import NewNodes, Prediction
from graphlabel.core.results.result import TrainedModel
from graphlabel.core.text.vectors import VectorCache


class Predictor:
    """Labels new nodes with a model that `label` has trained, without training again.

    It runs on the CPU, over the new nodes' neighbourhood. Threads may share one.

    Parameters
    ----------
    dataset : Dataset
        The dataset that the model was trained on.
    model : TrainedModel
        The `model` of that job's `Result`. A job whose labels came from a `Backbone` has none.
    vector_cache : mapping, optional
        As for `label`. The dataset's text is encoded again unless its vectors are found.

    Raises
    ------
    GraphLabelError
        With the code "text_encoder_unavailable", if the model was trained with a text encoder
        whose revision can no longer be had.

    Examples
    --------
    >>> from graphlabel import core
    >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
    >>> predictor = core.Predictor(dataset, core.label(dataset, {"effort": "fast"}).model)
    >>> predictor.predict(core.new_nodes(dataset, edges=[[4, 3]])).labels
    ['dog']
    """

    def __init__(
        self, dataset: Dataset, model: TrainedModel, *, vector_cache: VectorCache | None = None
    ) -> None:
        # Imported here because it loads torch, which takes seconds.
        from graphlabel.core.prediction.restored import RestoredModel

        self._model = RestoredModel(dataset, model, vector_cache)

    def predict(self, new: NewNodes, *, novelty: bool = True) -> Prediction:
        """Label some new nodes. Neither the dataset nor the model changes.

        Parameters
        ----------
        new : NewNodes
            Their features and edges, as `new_nodes` makes them for the same dataset.
        novelty : bool, default=True
            False leaves the rows' `novelty` NaN, which saves comparing them with the dataset.

        Returns
        -------
        Prediction
            It has `labels`, `classes`, `targets`, `confidence` and `probabilities` as a `Result`
            does, with a row for each new node and then for each rescored one. `novelty` says from
            0 to 1 how unlike every labelled node each is. `warnings` name any that were not judged.

        Examples
        --------
        >>> from graphlabel import core
        >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
        >>> result = core.label(dataset, {"method": "label_propagation"})
        >>> new = core.new_nodes(dataset, edges=[[4, 0]], node_ids=["felix", "stray"])
        >>> prediction = core.Predictor(dataset, result.model).predict(new)
        >>> prediction.labels[0], [warning.code for warning in prediction.warnings]
        ('cat', ['nothing_known'])
        """
        return self._model.predict(new, novelty=novelty)

    def explain(
        self,
        node: int,
        label: str | None = None,
        *,
        limit: int = 5,
        removers: Mapping[str, FeatureRemover] | None = None,
    ) -> Explanation:
        """Find what the model's answer for a node of the dataset rests on.

        Parameters
        ----------
        node : int
            Its row in the dataset.
        label : str, optional
            The class to find support for. The default is the model's answer.
        limit : int, default=5
            The most examples, features and neighbours to give.
        removers : mapping, optional
            For a view that was made from a table, an object that lists the node's words and cells
            in `features`, and whose `without` encodes the row without some. The features of any
            other view are the entries of its matrix.

        Returns
        -------
        Explanation
            `examples` maps rows that were given the `label` to their closeness. `features` pairs
            each feature with how much the label's probability falls without it, and `neighbors`
            maps rows to the same for the edges to them. The heaviest come first.

        Examples
        --------
        >>> from graphlabel import core
        >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
        >>> predictor = core.Predictor(dataset, core.label(dataset, {"effort": "fast"}).model)
        >>> why = predictor.explain(3)
        >>> why.label, list(why.examples), list(why.neighbors)
        ('dog', [2], [2])
        """
        from graphlabel.core.prediction.explainer import explain

        return explain(self._model, node, label, limit, removers or {})
