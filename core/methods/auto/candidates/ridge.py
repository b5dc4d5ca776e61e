"""Ridge regression onto the labels, in each of the spaces."""

from graphlabel.core.methods.auto.inputs.spaces import Space
from graphlabel.core.methods.auto.learners.linear_candidate import LinearCandidate


class OwnRidge(LinearCandidate):
    name = "ridge"
    teaches = True

    @property
    def usual_prior(self) -> float:
        """A few labels say little of single words, and much more of sentence vectors."""
        return 1 if self.job.reads_sentences else 0.5

    @property
    def uses_graph(self) -> bool:
        """Without features, positions in the graph stand in for them."""
        return not self.job.has_features


class WordRidge(LinearCandidate):
    """A rare word can settle a class, and the blend with the sentence vectors leaves it out."""

    name = "ridge_words"
    space: Space = "words"
    uses_graph = False
    usual_prior = 0.3

    @property
    def applies(self) -> bool:
        shape = self.job.shape
        return (
            self.job.reads_sentences and any(v.words for v in shape.views) and shape.train <= 5000
        )


class PropagatedRidge(LinearCandidate):
    name = "ridge_propagated"
    propagated = True


class SmoothedRidge(LinearCandidate):
    name = "ridge_smoothed"
    space: Space = "smoothed"
    teaches = True


class ConvolvedRidge(LinearCandidate):
    name = "ridge_convolved"
    space: Space = "convolved"
    usual_prior = 0.7


class NeighborhoodRidge(LinearCandidate):
    name = "ridge_neighborhood"
    space: Space = "neighborhood"
    usual_prior = 0.3


class PositionRidge(LinearCandidate):
    name = "ridge_position"
    space: Space = "position"
    usual_prior = 0.3

    @property
    def applies(self) -> bool:
        return bool(self.job.shape.views) and not self.job.is_large
