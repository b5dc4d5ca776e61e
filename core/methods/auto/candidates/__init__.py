"""The models that `auto` weighs. docs/development.md shows how to add one."""

from graphlabel.core.methods.auto.candidate import Candidate
from graphlabel.core.methods.auto.candidates import (
    co_gcn,
    consistency,
    label_propagation,
    rank_aggregation,
    ridge,
    self_trained_ridge,
    supervised,
)

# In the order of fitting. Stored models are read through this list, so a candidate that is retired
# stays here, and never applies.
REGISTRY: list[type[Candidate]] = [
    ridge.OwnRidge,
    ridge.SmoothedRidge,
    ridge.ConvolvedRidge,
    ridge.PropagatedRidge,
    ridge.NeighborhoodRidge,
    label_propagation.LabelPropagation,
    self_trained_ridge.SelfTrainedRidge,
    ridge.PositionRidge,
    consistency.Consistency,
    rank_aggregation.RankAggregation,
    consistency.ConsistencyWithoutGraph,
    supervised.Supervised,
    co_gcn.CoGCN,
]
