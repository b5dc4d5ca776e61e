"""Co-GCN, and the paper's two baselines, which differ from it only in their graphs.

Li, Li and Wang, "Co-GCN for Multi-View Semi-Supervised Learning", AAAI 2020.

Each view v has features X_v and a graph Â_v. It trains a network of its own, whose layer k learns
how much to trust every view's graph (Equation 12). The surest view decides (Equation 3):

    Z_v = softmax(L₁ relu(L₀ X_v W₀) W₁),  Lₖ = Σ_w π_vkw Â_w,  Z = max_v Z_v

Shapes: X_v is [nodes, columns of v], Â_w is [nodes, nodes], π_v is [2 layers, graphs], and Z is
[nodes, classes].
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.engine.networks.co_gcn import LOGITS, CoGCNNetwork
from graphlabel.core.engine.networks.per_view import view_networks
from graphlabel.core.engine.training.objectives import CrossEntropy, ErrorRate
from graphlabel.core.engine.training.recipe import Recipe, Trained, Validation
from graphlabel.core.engine.training.stopping import no_recent_best
from graphlabel.core.errors import Notice
from graphlabel.core.features.multi_view import Sources
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.outcome import Outcome, TrainedStage
from graphlabel.core.methods.ranking import expand_by_margin
from graphlabel.core.methods.reach import Reach, unreached_warnings
from graphlabel.core.results.metrics import Laplacians, LaplacianWeights
from graphlabel.core.results.scoring import Answers
from graphlabel.core.saved.model import save_model
from graphlabel.core.saved.networks import SavedViews
from graphlabel.core.saved.records import BuiltGraph
from graphlabel.core.specs.methods import MultiViewSpec

_MOST_HISTORY_POINTS = 250


def co_gcn(task: Task, spec: MultiViewSpec, context: Context) -> Outcome:
    """Algorithm 1. Its inner loop is `CoGCNNetwork.updates`."""
    sources = Sources.of(task, spec, context.threads)
    networks = view_networks(sources, spec, task.train, task.val, context.ops)
    trained = train_views(networks, spec, task.train, task.val, context)
    by_run = aggregate(trained)
    probabilities = by_run.mean(0)
    known = Reach(task).known()
    stages = [TrainedStage("first", f"view:{view}", runs) for view, runs in trained.items()]
    return Outcome(
        model=spec.method,
        probabilities=probabilities,
        first_stage_probabilities=probabilities,
        expansion=expand_by_margin(task.train, probabilities, spec.alpha, known),
        answers=[Answers("first", spec.method, by_run.argmax(2)), *(s.answers() for s in stages)],
        figures={
            "curves": [stage.curve() for stage in stages],
            "laplacians": _laplacians(sources, trained),
        },
        warnings=[*_empty_graphs(sources), *unreached_warnings(known)],
        trained_model=save_model(save_views(spec, sources, trained), task, spec.normalize),
    )


def save_views(
    spec: MultiViewSpec, sources: Sources, trained: Mapping[str, Trained], runs: int | None = None
) -> SavedViews:
    """With the first `runs` runs, or all."""
    graphs = [BuiltGraph.of(sources.graphs[view], rule) for view, rule in sources.rules.items()]
    weights = [{name: w[:runs] for name, w in view.weights.items()} for view in trained.values()]
    return SavedViews(spec=spec, graphs=graphs, weights=weights)


def train_views(
    networks: Mapping[str, CoGCNNetwork],
    spec: MultiViewSpec,
    train: Ints,
    val: Ints,
    context: Context,
) -> dict[str, Trained]:
    loss, validation = CrossEntropy(train, context.ops), None
    if (val != UNLABELED).any():
        # Accuracy ends the training, but the loss picks the epoch: accuracy peaks while a view is
        # still unsure of itself, and Equation 3 would then follow weaker, surer views.
        rule, errors = no_recent_best(spec.model.window), ErrorRate(val, context.ops)
        validation = Validation(CrossEntropy(val, context.ops), rule, stop_score=errors)
    recipes = [
        Recipe(network, loss, validation, spec.runs, seed=(spec.seed, position))
        for position, network in enumerate(networks.values())
    ]
    return dict(zip(networks, context.train(recipes, "first_stage", (0, 1)), strict=True))


def aggregate(trained: Mapping[str, Trained]) -> Floats:
    """Equation 3, scaled to sum to one: probabilities of [runs, nodes, classes]."""
    first, *others = (view.log_probabilities for view in trained.values())
    greatest = first.copy()
    for log_probabilities in others:
        np.maximum(greatest, log_probabilities, out=greatest)
    probabilities: Floats = softmax(greatest, axis=2)
    return probabilities


def _laplacians(sources: Sources, trained: Mapping[str, Trained]) -> Laplacians:
    graphs, weights = list(sources.graphs), []
    for view, runs in trained.items():
        if LOGITS not in runs.traces:
            continue
        epochs = int(runs.epochs.max())
        stride = -(-epochs // _MOST_HISTORY_POINTS)
        # A run that has stopped stays where it stopped.
        shown = np.minimum(np.arange(stride, epochs + 1, stride), runs.epochs[:, None]) - 1
        logits = np.take_along_axis(runs.traces[LOGITS], shown[:, :, None, None], 1)
        history = _mean_shares(np.pad(logits, [(0, 0), (1, 0), (0, 0), (0, 0)]))
        weights += [
            LaplacianWeights(
                view=view,
                layer=layer + 1,
                kept=dict(zip(graphs, kept.tolist(), strict=True)),
                epochs_per_point=stride,
                history=dict(zip(graphs, history[:, layer].T.tolist(), strict=True)),
            )
            for layer, kept in enumerate(_mean_shares(runs.weights[LOGITS]))
        ]
    return Laplacians(graphs=graphs, distances=sources.distances().tolist(), weights=weights)


def _mean_shares(logits: Floats) -> Floats:
    shares: Floats = softmax(logits.astype(np.float64), axis=-1).mean(0).round(6)
    return shares


def _empty_graphs(sources: Sources) -> list[Notice]:
    return [
        Notice(
            code="empty_neighbor_graph",
            detail=f"The graph built from the view {view!r} has no edges: its rows are constant "
            "or share nothing, or `sigma` is too small for their distances (try `auto`).",
        )
        for view in sources.rules
        if not sources.graphs[view].nnz
    ]
