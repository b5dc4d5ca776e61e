"""The stored form of a trained model.

Every later release must open these. So a record says in full what to compute, and never leans on
a default or on which candidates `auto` tries today. Fields may be added, with a default.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, InstanceOf
from scipy import sparse

from graphlabel.core.arrays import Sparse
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.features.neighbors import NeighborRule
from graphlabel.core.results.result import TrainedModel
from graphlabel.core.specs.methods import CoGCN, GCNCombined, GCNFusion, Normalize
from graphlabel.core.specs.networks import APPNP, ModelSpec

FORMAT_VERSION = 1

Array = InstanceOf[np.ndarray]
Space = Literal["features", "compact", "smoothed", "convolved", "neighborhood", "position"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class BuiltGraph(Record):
    """A graph that was made from features, and the rule that joins new rows to it."""

    rule: NeighborRule
    offsets: Array
    indices: Array
    weights: Array

    @classmethod
    def of(cls, adjacency: Sparse, rule: NeighborRule) -> Self:
        return cls(
            rule=rule, offsets=adjacency.indptr, indices=adjacency.indices, weights=adjacency.data
        )

    def adjacency(self) -> Sparse:
        nodes = len(self.offsets) - 1
        return sparse.csr_array((self.weights, self.indices, self.offsets), (nodes, nodes))


class SavedNetwork(Record):
    """The mean probabilities of its runs."""

    kind: Literal["network"] = "network"
    model: ModelSpec
    weights: Mapping[str, Array]


class SavedPropagation(Record):
    kind: Literal["propagation"] = "propagation"
    mass: Array


class SavedViews(Record):
    """A network for each view, and a graph for each uploaded view, in the dataset's order."""

    kind: Literal["views"] = "views"
    spec: Annotated[CoGCN | GCNFusion | GCNCombined, Field(discriminator="method")]
    graphs: Sequence[BuiltGraph]
    weights: Sequence[Mapping[str, Array]]


class SavedRidge(Record):
    kind: Literal["ridge"] = "ridge"
    space: Space
    propagated: bool
    weights: Array
    bias: Array


class SavedSeeds(Record):
    """The train labels, spread afresh and divided by each class's total."""

    kind: Literal["seeds"] = "seeds"
    class_mass: Array


class SavedPerceptron(Record):
    kind: Literal["perceptron"] = "perceptron"
    space: Space
    model: APPNP
    weights: Mapping[str, Array]


SavedCandidate = SavedRidge | SavedSeeds | SavedPerceptron | SavedViews


class SavedMember(Record):
    candidate: Annotated[SavedCandidate, Field(discriminator="kind")]
    weight: float
    """For its scores as they come, not standardised."""


class SavedEnsemble(Record):
    """softmax(Σ weight × scores + bias)."""

    kind: Literal["ensemble"] = "ensemble"
    members: Sequence[SavedMember]
    bias: Array
    edge_unit: float
    axes: Array | None
    positions: Array | None
    centers: Mapping[str, Array]


SavedMethod = SavedNetwork | SavedPropagation | SavedViews | SavedEnsemble


class SavedModel(Record):
    format_version: int = FORMAT_VERSION
    classes: Sequence[str]
    normalize: Normalize
    graph: BuiltGraph | None
    """The one graph over all views, if the method built one."""
    method: Annotated[SavedMethod, Field(discriminator="kind")]

    def pack(self) -> TrainedModel:
        arrays: dict[str, Any] = {}

        def without_arrays(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                arrays[name := str(len(arrays))] = value
                return {"$array": name}
            return _map(without_arrays, value)

        return TrainedModel(without_arrays(self.model_dump()), arrays)

    @classmethod
    def unpack(cls, model: TrainedModel) -> Self:
        if model.config["format_version"] > FORMAT_VERSION:
            detail = "This model was stored by a later release of graphlabel. Upgrade to use it."
            raise InvalidInputError("model_too_new", detail)

        def with_arrays(value: Any) -> Any:
            if isinstance(value, Mapping) and "$array" in value:
                return model.arrays[value["$array"]]
            return _map(with_arrays, value)

        return cls.model_validate(with_arrays(model.config))


def keep(
    method: SavedMethod,
    classes: Sequence[str],
    normalize: Normalize,
    graph: tuple[Sparse, NeighborRule | None] | None = None,
) -> TrainedModel:
    """`graph` is what `graph_and_rule` gave. An uploaded one stays with the dataset."""
    built = BuiltGraph.of(graph[0], graph[1]) if graph and graph[1] else None
    return SavedModel(classes=classes, normalize=normalize, graph=built, method=method).pack()


def _map(change: Any, value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: change(item) for key, item in value.items()}
    return [change(item) for item in value] if isinstance(value, list | tuple) else value
