"""A stored `auto` model, run on the surroundings of new nodes."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny

from graphlabel.core.arrays import Floats, Matrix
from graphlabel.core.data.edges import in_unit
from graphlabel.core.engine.devices import ops_for
from graphlabel.core.engine.diffusion import Diffusion
from graphlabel.core.methods.auto.candidate import SavedCandidate, Vicinity
from graphlabel.core.methods.auto.candidates import REGISTRY
from graphlabel.core.methods.auto.inputs.spaces import Encoder, Geometry, Spaces
from graphlabel.core.methods.auto.scores import softmax
from graphlabel.core.saved.arrivals import Arrivals, TrainingData
from graphlabel.core.saved.model import Answerer, SavedMethod, read_kind
from graphlabel.core.saved.records import Array, Record
from graphlabel.core.saved.surroundings import nearby, settle, stack_rows


def _read_candidate(stored: Any) -> Any:
    if isinstance(stored, SavedCandidate):
        return stored
    return read_kind(stored, [candidate.saved_form for candidate in REGISTRY])


class SavedMember(Record):
    candidate: Annotated[SerializeAsAny[SavedCandidate], BeforeValidator(_read_candidate)]
    weight: float
    """For its scores as they come, not standardised."""


class SavedEnsemble(SavedMethod):
    """softmax(Σ weight × scores + bias)."""

    kind: Literal["ensemble"] = "ensemble"
    members: Sequence[SavedMember]
    bias: Array
    edge_unit: float
    axes: Array | None
    positions: Array | None
    centers: Mapping[str, Array]
    geometry: Geometry = Geometry()

    def restore(self, data: TrainingData) -> Answerer:
        old_features = Encoder(data.scalers).apply(data.task.views) if data.task.views else None

        def probabilities(new: Arrivals) -> Floats:
            vicinity = self._vicinity(data, old_features, new)
            scores = (member.weight * member.candidate.scores(vicinity) for member in self.members)
            return softmax(self.bias + sum(scores)).astype(np.float32)

        return probabilities

    def _vicinity(self, data: TrainingData, old_features: Matrix | None, new: Arrivals) -> Vicinity:
        grown = data.joined_graph(new)
        nodes = nearby([grown], self.geometry.hops, data.rules)
        adjacency = in_unit(grown.cut(nodes), self.edge_unit)
        features = None
        if old_features is not None:
            features = stack_rows(Encoder(data.scalers).apply(new.raw_views), old_features[nodes])

        def positions() -> Floats:
            assert self.positions is not None
            old = self.positions[nodes]
            return np.vstack([settle(adjacency, old, data.rules), old])

        diffuse, centers = Diffusion(adjacency, ops_for("cpu"), threads=1), dict(self.centers)
        spaces = Spaces(
            features, self.axes, positions, adjacency, diffuse, self.geometry, centers, new.count
        )
        return Vicinity(data, new, nodes, spaces)
