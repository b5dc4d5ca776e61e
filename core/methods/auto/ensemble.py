"""A stored `auto` model, run on the surroundings of new nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Matrix, Sparse
from graphlabel.core.data.dataset import View
from graphlabel.core.data.edges import in_unit
from graphlabel.core.data.view_rows import stack_rows
from graphlabel.core.engine.devices import ops_for
from graphlabel.core.engine.diffusion import Diffusion
from graphlabel.core.methods.auto.candidate import SavedCandidate, Vicinity
from graphlabel.core.methods.auto.candidates import REGISTRY
from graphlabel.core.methods.auto.inputs.features import FeatureEncoder, TextLayout
from graphlabel.core.methods.auto.inputs.profiles import ProfileLayout, Profiles
from graphlabel.core.methods.auto.inputs.sides import sides_of, sides_of_new_nodes
from graphlabel.core.methods.auto.inputs.similar_nodes import SimilarNodes
from graphlabel.core.methods.auto.inputs.spaces import Geometry, Spaces
from graphlabel.core.methods.auto.related.inputs import RelatedInputs, RelatedLayout
from graphlabel.core.methods.auto.related.restored import RestoredTables
from graphlabel.core.methods.auto.scores import softmax
from graphlabel.core.saved.arrivals import Arrivals, TrainingData
from graphlabel.core.saved.model import Answerer, SavedMethod, read_kind
from graphlabel.core.saved.records import Array, Record
from graphlabel.core.saved.surroundings import GrownGraph, nearby, settle


def _read_candidate(stored: Any) -> Any:
    if isinstance(stored, SavedCandidate):
        return stored
    return read_kind(stored, [candidate.saved_form for candidate in REGISTRY])


class SavedMember(Record):
    candidate: Annotated[SerializeAsAny[SavedCandidate], BeforeValidator(_read_candidate)]
    weight: float
    """For its scores as they come, not standardised."""


class SavedInputs(SavedMethod):
    """How a job described its nodes, and so how new ones are to be described."""

    edge_unit: float
    axes: Array | None
    positions: Array | None
    centers: Mapping[str, Array]
    geometry: Geometry = Geometry()
    text: TextLayout | None = None
    similar_nodes: SimilarNodes | None = None
    profile_layout: ProfileLayout | None = None
    related: RelatedLayout | None = None


class SavedEnsemble(SavedInputs):
    """softmax(Σ weight × scores + bias)."""

    kind: Literal["ensemble"] = "ensemble"
    members: Sequence[SavedMember]
    bias: Array

    def restore(self, data: TrainingData) -> Answerer:
        finder = VicinityFinder(self, data)

        def probabilities(new: Arrivals) -> Floats:
            vicinity = finder.of(new)
            scores = (member.weight * member.candidate.scores(vicinity) for member in self.members)
            return softmax(self.bias + sum(scores)).astype(np.float32)

        return probabilities


class VicinityFinder:
    def __init__(self, saved: SavedInputs, data: TrainingData) -> None:
        self._saved, self._data = saved, data
        self._encoder = FeatureEncoder(data.scalers, saved.text)
        self._tables = saved.related and RestoredTables.of(saved.related, saved.text, data)
        self._features: Matrix | None = None
        if self._tables:
            self._data = self._tables.data
            if saved.similar_nodes or self._data.task.relations:
                self._features = self._old_related.features
        elif data.task.views:
            self._features = self._encoder.apply(data.task.views)

    def of(self, new: Arrivals) -> Vicinity:
        saved, data = self._saved, self._data
        related, features = None, None
        if self._tables:
            new = self._tables.with_direct_edges(new)
            related = self._tables.of_new(new)
            features = related.features
        elif self._features is not None:
            features = self._encoder.apply(new.raw_views)
        grown = self._grown_graph(new, features)
        nodes: Ints = np.empty(0, np.int32)
        if self._features is not None or not self._tables:
            nodes = nearby([grown], saved.geometry.hops, data.rules)
        adjacency = in_unit(grown.cut(nodes), saved.edge_unit)
        if features is not None and self._features is not None:
            features = stack_rows(features, self._features[nodes])

        def positions() -> Floats:
            assert saved.positions is not None
            old = saved.positions[nodes]
            settled = settle(adjacency, old, data.rules)[: new.strangers]
            return np.vstack([settled, saved.positions[new.stand_ins.originals], old])

        spaces = Spaces(
            new.raw_views,
            features,
            saved.axes,
            positions,
            adjacency,
            Diffusion(adjacency, ops_for("cpu"), threads=1),
            saved.geometry,
            dict(saved.centers),
            first_rows=new.count,
            is_symmetric=not new.stand_ins,
        )
        return Vicinity(data, new, nodes, spaces, lambda: self._profiles(new, related), related)

    def _grown_graph(self, new: Arrivals, features: Matrix | None) -> GrownGraph:
        similar = self._saved.similar_nodes
        if similar is None and self._tables and not new.relations:
            none = sparse.csr_array((new.count, self._data.task.nodes), dtype=np.float32)
            among_new = sparse.csr_array((new.count, new.count), dtype=np.float32)
            return GrownGraph(self._no_edges, none, among_new, new.stand_ins)
        if similar is None:
            return self._data.joined_graph(new)
        grown = self._data.link(
            similar.graph, self._points(features), self._old_points, new.stand_ins
        )
        if not new.relations:
            return grown
        edges, weight = self._data.joined_graph(new), np.float32(similar.weight)
        return replace(edges, old=self._adjacency, to_old=edges.to_old + weight * grown.to_old)

    def _points(self, features: Matrix | None) -> View:
        assert features is not None
        assert self._saved.axes is not None
        return View(features @ self._saved.axes)

    @cached_property
    def _no_edges(self) -> Sparse:
        return sparse.csr_array((self._data.task.nodes,) * 2, dtype=np.float32)

    @cached_property
    def _old_related(self) -> RelatedInputs:
        assert self._tables
        return self._tables.of_old(np.arange(self._data.task.nodes))

    @cached_property
    def _old_points(self) -> View:
        return self._points(self._features)

    @cached_property
    def _adjacency(self) -> Sparse:
        assert self._saved.similar_nodes is not None
        return self._saved.similar_nodes.beside(self._data.adjacency)

    @cached_property
    def _old_profiles(self) -> Profiles:
        task, layout = self._data.task, self._saved.profile_layout
        assert layout is not None
        related = self._old_related if self._tables and task.relations else None
        return Profiles(layout, task.views, sides_of(task), related=related)

    def _profiles(self, new: Arrivals, related: RelatedInputs | None) -> Profiles:
        sides, reached = sides_of_new_nodes(self._data.task, new)
        old = self._old_profiles
        return Profiles(old.layout, new.raw_views, sides, (old, reached), related)
