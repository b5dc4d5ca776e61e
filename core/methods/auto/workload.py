"""What follows from a job's sizes: its folds, its dimensions, and what is worth trying."""

from dataclasses import dataclass
from functools import cached_property

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.methods.auto.inputs.profiles import summarised_columns, tabular_views
from graphlabel.core.methods.auto.related.sizes import RelatedSizes
from graphlabel.core.specs.methods import Auto

_LARGE_GRAPH = 250_000
_MOST_SCORES_TO_ITERATE_ON = 2_000_000


@dataclass(frozen=True)
class Workload:
    """All that a candidate may go by before it is fitted: sizes, never what the data set is."""

    shape: DatasetShape
    spec: Auto
    reads_sentences: bool
    """Whether a text encoder has read the text columns."""

    @property
    def is_large(self) -> bool:
        return self.shape.nodes > _LARGE_GRAPH

    @cached_property
    def related(self) -> RelatedSizes | None:
        shape = self.shape
        return RelatedSizes(shape.related, shape.nodes, self.dimensions) if shape.related else None

    @property
    def has_features(self) -> bool:
        """Of the nodes' own, or drawn from related tables."""
        return bool(self.shape.views or self.related)

    @property
    def lacks_graph(self) -> bool:
        """Shared rows join the nodes already, so a long search for the nearest would add little."""
        return bool(self.related) and self.is_large and not self.shape.edges

    @property
    def folds(self) -> int:
        return 3 if self.is_large else 10 if self.spec.effort == "best" else 5

    @property
    def runs(self) -> int:
        """One on all labels, and one without each fold."""
        return self.folds + 1

    @property
    def dimensions(self) -> int:
        """Of the compact features and of the positions."""
        return 64 if self.is_large else 128

    @property
    def affords_iterating(self) -> bool:
        """Whether a score for every label and class can be worked out some hundred times."""
        most = _MOST_SCORES_TO_ITERATE_ON * (1 if self.spec.effort == "fast" else 10)
        return self.shape.train * self.shape.train_classes <= most

    @property
    def tables(self) -> list[str]:
        """The views whose columns go into the nodes' profiles."""
        return tabular_views(self.shape, self.is_large)

    @property
    def is_directed(self) -> bool:
        return any(rows.directed for rows in self.shape.edge_rows)

    @property
    def has_profiles(self) -> bool:
        """Whether there is a table, or edges say more of a node than how many it has."""
        has_edge_columns = any(rows.columns for rows in self.shape.edge_rows)
        has_tables = bool(self.tables or self.related)
        return has_tables or has_edge_columns or (self.is_directed and not self.is_large)

    @property
    def trust_in_profiles(self) -> float:
        """Smoothing makes the most of a few labels. With more, models of a table overtake it."""
        shape = self.shape
        has_columns = bool(self.tables or self.related) or any(r.columns for r in shape.edge_rows)
        if not self.has_profiles or self.reads_sentences or (shape.views and not has_columns):
            return 0.1
        trust = min(10, 0.5 + shape.train / max(1, shape.train_classes) / 8)
        # Where edges are all there is, smoothing misses most of what they say.
        return trust if self.has_features else 3 * trust

    @property
    def profile_columns(self) -> int:
        """Roughly, for judging memory."""
        own = sum(v.dimensions - v.words for v in self.shape.views if v.name in self.tables)
        own = min(own, 300) + sum(12 + 12 * len(rows.columns) for rows in self.shape.edge_rows)
        own += self.related.summary_columns if self.related else 0
        return own + (
            5 * min(2 * own, summarised_columns(self.shape.nodes)) if self.shape.edges else 0
        )
