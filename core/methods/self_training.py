"""Rank-based self-training, rank aggregation, and their first stage alone.

Pedronette and Latecki, "Rank-based self-training for graph convolutional networks", Information
Processing and Management, 2021.

A first network gives log-probabilities Z. Nodes are ranked by their margin (Equation 5), the top
⌊αn⌋ join the given labels, and a second network is trained on them all. With several models and
runs, the nodes on which all agree are ranked by the product of their margins (Equation 8):

    margin_i = (second smallest |Z_i| − smallest |Z_i|) / Σ_c |Z_ic|,  fused_i = Π (1 + margin_i)

Shapes: Z is [nodes, classes] for each run, and the margins are [nodes].
"""

import numpy as np

from graphlabel.core.data.task import Task
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.outcome import Outcome
from graphlabel.core.methods.ranking import (
    expand,
    expand_by_margin,
    fuse,
    margin,
    with_pseudo_labels,
)
from graphlabel.core.methods.stages import StageTrainer, mean_probabilities
from graphlabel.core.specs.methods import RankAggregation, RankSelfTraining, Supervised


def supervised(task: Task, spec: Supervised, context: Context) -> Outcome:
    trainer = StageTrainer(task, spec, context)
    first = trainer.train("first", [spec.model], task.train, until=1)
    expansion = expand_by_margin(task.train, mean_probabilities(first), spec.alpha)
    return trainer.outcome(first, expansion)


def rank_self_training(task: Task, spec: RankSelfTraining, context: Context) -> Outcome:
    """Algorithm 1. Each run expands the labels by its own first stage."""
    trainer = StageTrainer(task, spec, context)
    (first,) = trainer.train("first", [spec.model], task.train, until=0.45)
    expanded = [
        with_pseudo_labels(task.train, expand(task.train, z.argmax(1), margin(z), spec.alpha))
        for z in first.trained.log_probabilities
    ]
    (second,) = trainer.train("second", [spec.model], np.stack(expanded), until=1)
    # The job reports one expanded set: that of the runs' mean.
    expansion = expand_by_margin(task.train, mean_probabilities([first]), spec.alpha)
    return trainer.outcome([first, second], expansion)


def rank_aggregation(task: Task, spec: RankAggregation, context: Context) -> Outcome:
    """Section 3.5: one expansion, from the fused margins of every run of every model."""
    trainer = StageTrainer(task, spec, context)
    first = trainer.train("first", spec.models, task.train, until=0.65)
    scores, answers, agreed = fuse(z for stage in first for z in stage.trained.log_probabilities)
    expansion = expand(task.train, answers, scores, spec.alpha, eligible=agreed)
    expanded = with_pseudo_labels(task.train, expansion)
    second = trainer.train("second", [spec.final_model], expanded, until=1)
    return trainer.outcome([*first, *second], expansion)
