"""The saved form of the candidates that are linear in one of the spaces."""

from typing import Literal

from graphlabel.core.methods.auto.inputs.spaces import Space
from graphlabel.core.methods.auto.learners.ridge import Linear
from graphlabel.core.methods.tags.candidate import SavedScorer, Scorer
from graphlabel.core.methods.tags.inputs import TagInputs
from graphlabel.core.saved.records import Array


class SavedLinear(SavedScorer):
    kind: Literal["tags_linear"] = "tags_linear"
    space: Space
    weights: Array
    bias: Array

    def on(self, inputs: TagInputs) -> Scorer:
        values, linear = inputs[self.space], Linear(self.weights, self.bias)
        return lambda nodes: linear(values[nodes])
