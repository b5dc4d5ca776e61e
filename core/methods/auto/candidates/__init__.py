"""The models that `auto` weighs. docs/development.md shows how to add one."""

from graphlabel.core.methods.auto.candidate import Candidate
from graphlabel.core.methods.auto.candidates import (
    co_gcn,
    consistency,
    label_flow,
    label_propagation,
    logistic,
    profile_logistic,
    rank_aggregation,
    related_tables,
    ridge,
    self_trained_ridge,
    structure,
    supervised,
    trees,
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
    structure.StructureRidge,
    ridge.WordRidge,
    logistic.Logistic,
    logistic.LightlySmoothedLogistic,
    logistic.SmoothedLogistic,
    profile_logistic.ColumnsLogistic,
    profile_logistic.MeansLogistic,
    profile_logistic.NeighborsLogistic,
    profile_logistic.KernelLogistic,
    profile_logistic.DegreesLogistic,
    label_flow.LabelFlow,
    related_tables.RelatedRidge,
    related_tables.SharedLabels,
    related_tables.SpreadRidge,
    trees.RandomForest,
    trees.ExtraTrees,
    trees.BoostedTrees,
    consistency.Consistency,
    rank_aggregation.RankAggregation,
    consistency.ConsistencyWithoutGraph,
    supervised.Supervised,
    co_gcn.CoGCN,
]
