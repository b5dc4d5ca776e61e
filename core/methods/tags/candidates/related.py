"""A regression on what related tables say, averaged among the nodes that share rows."""

from typing import Literal

import numpy as np

from graphlabel.core.arrays import Ints, to_dense
from graphlabel.core.methods.auto.candidates.related_tables import SavedRelatedRidge
from graphlabel.core.methods.auto.related.regression import regress
from graphlabel.core.methods.auto.related.relevance import relevance
from graphlabel.core.methods.auto.related.spreading import spread_regression
from graphlabel.core.methods.tags.candidate import (
    SavedScorer,
    Scorer,
    TagBench,
    TagCandidate,
    TagFit,
)
from graphlabel.core.methods.tags.folds import lifts, tag_shares
from graphlabel.core.methods.tags.inputs import TagInputs
from graphlabel.core.saved.records import Array

# Spreading holds a score for every node and tag at once.
_MOST_SCORES_TO_SPREAD = 20_000_000
_MOST_LABELS = 20_000


class SavedRelatedScorer(SavedScorer):
    kind: Literal["related_tags"] = "related_tags"
    model: SavedRelatedRidge
    shares: Array

    def on(self, inputs: TagInputs) -> Scorer:
        related = inputs.profiles.related
        assert related

        return lambda nodes: lifts(self.model.on(related, nodes), self.shares)


class RelatedRidge(TagCandidate):
    name = "ridge_related"
    saved_form = SavedRelatedScorer
    prior = 3
    cost = 3

    @property
    def applies(self) -> bool:
        return bool(self.job.related)

    def fit(self, bench: TagBench) -> TagFit:
        related, tags = bench.inputs.profiles.related, bench.folds.tags
        assert related

        def fit_on(nodes: Ints) -> SavedRelatedScorer:
            nodes = np.sort(np.random.default_rng(0).permutation(nodes)[:_MOST_LABELS])
            answers = to_dense(tags[nodes])
            found = relevance(related.blocks, nodes, answers)
            linear = regress(related.blocks, found, nodes, answers, np.ones(len(nodes)))
            is_small = tags.shape[0] * tags.shape[1] <= _MOST_SCORES_TO_SPREAD
            spread = spread_regression(related, found, linear) if is_small else None
            model = SavedRelatedRidge(linear=linear, spread=spread)
            return SavedRelatedScorer(model=model, shares=tag_shares(answers.sum(0), len(nodes)))

        of_hidden = bench.cross_fit(lambda nodes: fit_on(nodes).on(bench.inputs))
        return TagFit(fit_on(bench.folds.trained), of_hidden)
