"""Graphs from features: each row is joined to its nearest rows."""

from graphlabel.core.features.neighbors.graph import NeighborGraph, NeighborRule, build_graph

__all__ = ["NeighborGraph", "NeighborRule", "build_graph"]
