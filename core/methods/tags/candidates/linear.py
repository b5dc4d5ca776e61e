"""The candidates that are linear in one of the spaces."""

from typing import Literal

from graphlabel.core.arrays import Ints, Matrix
from graphlabel.core.methods.auto.learners.ridge import Linear
from graphlabel.core.methods.tags.candidate import (
    SavedScorer,
    Scorer,
    TagBench,
    TagCandidate,
    TagFit,
)
from graphlabel.core.methods.tags.inputs import TagInputs, TagSpace
from graphlabel.core.methods.tags.learners.logistic import logistic
from graphlabel.core.methods.tags.learners.ridge import ridge
from graphlabel.core.saved.records import Array

_FEWEST_LABELS_FOR_LOGISTIC = 400
_MOST_WEIGHTS_TO_ITERATE_ON = 500_000


class SavedLinear(SavedScorer):
    kind: Literal["tags_linear"] = "tags_linear"
    space: TagSpace
    weights: Array
    """For the space's first columns, which are usually all of them."""
    bias: Array

    def on(self, inputs: TagInputs) -> Scorer:
        values, linear = inputs[self.space], Linear(self.weights, self.bias)
        return lambda nodes: linear(values[nodes][:, : len(self.weights)])


class Ridge(TagCandidate):
    saved_form = SavedLinear

    def fit(self, bench: TagBench) -> TagFit:
        assert self.space is not None
        return self._fit_in(self.space, bench)

    def _fit_in(self, space: TagSpace, bench: TagBench, columns: int | None = None) -> TagFit:
        values = bench.inputs[space]
        model, held_out = ridge(lambda nodes: values[nodes][:, :columns], bench.folds)
        return TagFit(SavedLinear(space=space, **vars(model)), held_out)

    @property
    def _largest_system(self) -> int:
        return 1000 if self.job.spec.effort == "fast" else 2000


class OwnRidge(Ridge):
    name = "ridge"
    uses_graph = False

    @property
    def applies(self) -> bool:
        return self.job.has_features

    @property
    def prior(self) -> float:
        """A graph built from the features adds nothing that they lack, so it earns less trust."""
        return 1.5 if self.job.shape.edges else 5

    def fit(self, bench: TagBench) -> TagFit:
        size = min(bench.inputs["features"].shape[1], len(bench.folds.trained))
        return self._fit_in("features" if size <= self._largest_system else "compact", bench)


class StemRidge(Ridge):
    name = "ridge_words"
    space = "stems"
    uses_graph = False

    @property
    def applies(self) -> bool:
        return self.has_text

    def fit(self, bench: TagBench) -> TagFit:
        most = self._largest_system
        return self._fit_in("stems", bench, most if len(bench.folds.trained) > most else None)


class BlendedRidge(Ridge):
    name = "ridge_blended"
    space = "blended"

    @property
    def applies(self) -> bool:
        return not self.job.lacks_graph


class SmoothedRidge(Ridge):
    name = "ridge_smoothed"
    space = "smoothed"

    @property
    def applies(self) -> bool:
        return bool(self.job.shape.edges)


class NeighborhoodRidge(Ridge):
    name = "ridge_neighborhood"
    space = "neighborhood"
    prior = 0.5

    @property
    def applies(self) -> bool:
        return bool(self.job.shape.edges) and not self.job.is_large


class StructureRidge(Ridge):
    name = "ridge_structure"
    space = "structure"

    @property
    def applies(self) -> bool:
        return bool(self.job.shape.edges) and not (self.job.has_features and self.job.is_large)

    @property
    def prior(self) -> float:
        return 0.5 if self.job.has_features else 6


class Logistic(TagCandidate):
    """With a few labels ridge is as good. With many, it wastes its effort on the easy ones."""

    name = "logistic"
    saved_form = SavedLinear
    cost = 4

    @property
    def applies(self) -> bool:
        job = self.job
        has_labels = job.shape.train >= _FEWEST_LABELS_FOR_LOGISTIC
        is_affordable = job.spec.effort != "fast" and job.affords_iterating
        return has_labels and is_affordable and (job.has_features or bool(job.shape.edges))

    @property
    def uses_graph(self) -> bool:
        return not self.job.has_features

    def fit(self, bench: TagBench) -> TagFit:
        space: TagSpace = "features" if self.job.has_features else "structure"
        tags = bench.folds.tags
        if bench.inputs[space].shape[1] * tags.shape[1] > _MOST_WEIGHTS_TO_ITERATE_ON:
            space = "compact"
        values: Matrix = bench.inputs[space]

        def fit_on(nodes: Ints) -> SavedLinear:
            return SavedLinear(space=space, **vars(logistic(values[nodes], tags[nodes])))

        held_out = bench.cross_fit(lambda nodes: fit_on(nodes).on(bench.inputs))
        return TagFit(fit_on(bench.folds.trained), held_out)
