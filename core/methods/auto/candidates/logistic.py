"""Logistic regression on a node's own features, and on features that were smoothed."""

from graphlabel.core.arrays import Matrix
from graphlabel.core.methods.auto.inputs.spaces import Space
from graphlabel.core.methods.auto.learners.linear_candidate import LinearCandidate
from graphlabel.core.methods.auto.learners.logistic import logistic
from graphlabel.core.methods.auto.learners.ridge import Examples, Linear


class Logistic(LinearCandidate):
    name = "logistic"
    space: Space = "compact"

    @property
    def applies(self) -> bool:
        return self.job.affords_iterating and self.job.has_features

    @property
    def prior(self) -> float:
        """On sentence vectors it is the best single model. On word counts ridge is as good."""
        return 4 if self.job.reads_sentences else 0.3

    @property
    def uses_graph(self) -> bool:
        return self.space != "compact"

    def solve(self, examples: Examples, values: Matrix) -> Linear:
        return logistic(examples, looseness=10)


class LightlySmoothedLogistic(Logistic):
    name = "logistic_blended"
    space: Space = "blended"


class SmoothedLogistic(Logistic):
    name = "logistic_smoothed"
    space: Space = "smoothed"

    @property
    def applies(self) -> bool:
        return self.job.affords_iterating
