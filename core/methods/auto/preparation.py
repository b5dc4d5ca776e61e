"""From a task to all that the candidates are fitted on."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from scipy import sparse

from graphlabel.core.arrays import Bools, Matrix, Sparse
from graphlabel.core.data.edges import in_unit
from graphlabel.core.data.task import Task
from graphlabel.core.engine.diffusion import Diffusion
from graphlabel.core.errors import InvalidInputError, Notice
from graphlabel.core.features.joining import graph_and_rule, summed_relations
from graphlabel.core.features.neighbors import NeighborRule
from graphlabel.core.features.normalization import Scaler
from graphlabel.core.methods.auto.inputs.class_names import (
    ClassNames,
    class_phrases,
    require_labels_or_names,
    unused_descriptions,
)
from graphlabel.core.methods.auto.inputs.features import FeatureEncoder, TextLayout, principal_axes
from graphlabel.core.methods.auto.inputs.profiles import ProfileLayout, Profiles
from graphlabel.core.methods.auto.inputs.sides import sides_of
from graphlabel.core.methods.auto.inputs.similar_nodes import SimilarNodes
from graphlabel.core.methods.auto.inputs.spaces import GEOMETRY, Spaces, edge_unit, positions
from graphlabel.core.methods.auto.related.database import Database, Walker
from graphlabel.core.methods.auto.related.direct_links import direct_paths, relation_name
from graphlabel.core.methods.auto.related.inputs import RelatedInputs
from graphlabel.core.methods.auto.scores import label_counts
from graphlabel.core.methods.auto.workload import Workload
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.reach import Reach

_ALL_ALIKE = (
    "The target table has no columns of its own, and its related tables say the same of every row. "
    "Check the dataset's `links`, or upload tables that tell its rows apart."
)


@dataclass(frozen=True, eq=False)
class Prepared:
    task: Task
    """Each class has a train label here: pseudo-labels stand in for those that had none."""
    graph: tuple[Sparse, NeighborRule | None]
    edge_unit: float
    text: TextLayout | None
    similar_nodes: SimilarNodes | None
    spaces: Spaces
    profiles: Profiles
    warnings: list[Notice]

    @classmethod
    def of(cls, task: Task, job: Workload, context: Context, random: Generator) -> Self:
        spec, views = job.spec, task.views
        text, features, axes, names, similar = TextLayout.fit(views, random), None, None, None, None
        if views:
            scalers = {name: Scaler.fit(view, spec.normalize) for name, view in views.items()}
            features = FeatureEncoder(scalers, text).apply(views)
        if related := _read_related(task, job, features, context, random):
            features = related.features
        if features is not None:
            axes = principal_axes(features, job.dimensions, random)
        has_tags = task.separator is not None
        if features is not None and not has_tags:
            names = ClassNames.of(
                task, spec.class_descriptions, features, text, context.encode_text
            )
        if not has_tags:
            require_labels_or_names(task, names)

        graph: tuple[Sparse, NeighborRule | None]
        if job.lacks_graph:
            graph = sparse.csr_array((task.nodes, task.nodes), dtype=np.float32), None
        elif (text or related) and not (task.relations and job.is_large):
            assert features is not None
            assert axes is not None
            edges = summed_relations(task) if task.relations else None
            similar = SimilarNodes.find(features @ axes, edges, spec, context.threads)
            graph = similar.beside(edges), None
        else:
            graph = graph_and_rule(task, spec, context.threads)
        # A node's own voice counts as one edge, so the weights' unit must not matter.
        unit = edge_unit(graph[0])
        adjacency = graph[0] if unit == 1 else in_unit(graph[0], unit)
        diffuse = Diffusion(adjacency, context.ops, context.threads)
        spaces = Spaces(
            views,
            features,
            axes,
            lambda: positions(diffuse, task.nodes, job.dimensions, random),
            adjacency,
            diffuse,
            GEOMETRY,
            centers={},
            class_names=names.features if names else None,
        )
        if names and not label_counts(task.train, len(task.classes)).all():
            named = spaces.class_names_in("blended")
            assert named is not None
            task = names.seeded(task, spaces.blended, named)

        sides = sides_of(task)
        layout = ProfileLayout.fit(views, job.tables, sides, task.nodes)
        profiles = Profiles(layout, views, sides, related=related)
        are_read = has_tags or (related and related.class_names is not None)
        warnings = [] if are_read else unused_descriptions(task, spec.class_descriptions, names)
        return cls(task, graph, unit, text, similar, spaces, profiles, warnings)

    def known_nodes(self) -> tuple[Bools, Bools]:
        """Those of which the data says anything, and anything besides their own label."""
        reach = Reach(self.task, self.graph[0], edges_describe=bool(self.task.edge_rows))
        is_linked = self.profiles.related.described if self.profiles.related else False
        return reach.known() | is_linked, reach.known_without_own_label() | is_linked

    def saved_inputs(self) -> dict[str, Any]:
        """The fields of `SavedInputs`. Ask once all is fitted, as spaces are made on demand."""
        spaces = self.spaces
        return {
            "edge_unit": self.edge_unit,
            "axes": spaces.axes,
            "positions": spaces.positions_if_used,
            "centers": spaces.centers,
            "geometry": spaces.geometry,
            "text": self.text,
            "similar_nodes": self.similar_nodes,
            "profile_layout": self.profiles.layout,
            "related": self.profiles.related and self.profiles.related.layout,
        }


def _read_related(
    task: Task, job: Workload, own: Matrix | None, context: Context, random: Generator
) -> RelatedInputs | None:
    if not (task.related and job.related):
        return None
    nodes = np.arange(task.nodes, dtype=np.int32)
    walker = Walker(Database.of(task.related, task.views, task.nodes), nodes, nodes)
    direct = [p for p in direct_paths(job.related.shape) if relation_name(p) in task.relations]
    phrases = class_phrases(task, job.spec.class_descriptions)
    names = context.encode_text(phrases) if context.encode_text else None
    related = RelatedInputs.fit(walker, own, job.related, direct, names, random)
    if not (task.views or task.relations or related.described.any()):
        raise InvalidInputError("nothing_to_learn_from", _ALL_ALIKE)
    return related
