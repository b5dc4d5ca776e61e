"""Stored label propagation: new nodes draw on the mass that reached their neighbours."""

from typing import Literal

from graphlabel.core.arrays import Floats, to_dense
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.saved.arrivals import Arrivals, TrainingData
from graphlabel.core.saved.model import Answerer, SavedMethod
from graphlabel.core.saved.records import Array
from graphlabel.core.saved.surroundings import nearby, settle


class SavedPropagation(SavedMethod):
    kind: Literal["propagation"] = "propagation"
    mass: Array

    def restore(self, data: TrainingData) -> Answerer:
        def probabilities(new: Arrivals) -> Floats:
            grown = data.joined_graph(new)
            nodes = nearby([grown], 1, data.rules)
            mass = settle(grown.cut(nodes), self.mass[nodes], data.rules)
            return to_dense(unit_rows(mass, order=1))

        return probabilities
