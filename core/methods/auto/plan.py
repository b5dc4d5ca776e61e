"""Which candidates a job tries. The rules read sizes only, never what the data set is."""

from dataclasses import dataclass, replace

from graphlabel.core.admission.memory import LARGE_GRAPH, auto_sizes
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.candidates import (
    Candidate,
    Consistent,
    MultiView,
    Propagation,
    RankAggregated,
    Ridge,
    Supervised,
)
from graphlabel.core.methods.auto.linear import ridge, self_trained_ridge
from graphlabel.core.prediction.saved_models import Space
from graphlabel.core.specs.methods import Effort
from graphlabel.core.specs.networks import APPNP

_LARGEST_SYSTEM = 3000


@dataclass(frozen=True)
class Plan:
    folds: int
    dimensions: int
    """Of the compact features and of the positions."""
    candidates: list[Candidate]


def make_plan(task: Task, effort: Effort) -> Plan:
    large = task.nodes > LARGE_GRAPH
    candidates = _linear(task, large)
    if effort != "fast":
        candidates += _neural(task, effort, large)
    if not task.relations:
        # A graph built from the features adds nothing that they lack, so it earns less trust.
        candidates = [c if c.uses_graph else replace(c, prior=3 * c.prior) for c in candidates]
    return Plan(*auto_sizes(task.nodes, effort), candidates)


def _linear(task: Task, large: bool) -> list[Candidate]:
    columns = sum(view.values.shape[1] for view in task.views.values())
    solvable = min(columns, int((task.train != UNLABELED).sum())) <= _LARGEST_SYSTEM
    own: Space = "features" if solvable else "compact"
    blind = bool(task.views)
    candidates: list[Candidate] = [
        Ridge(name="ridge", prior=1, space=own, solve=ridge, uses_graph=not blind, teaches=True),
        Ridge(name="ridge_smoothed", prior=1, space="smoothed", solve=ridge, teaches=True),
        Ridge(name="ridge_convolved", prior=0.7, space="convolved", solve=ridge),
        Ridge(name="ridge_propagated", prior=1, space=own, solve=ridge, propagated=True),
        Ridge(name="ridge_neighborhood", prior=0.3, space="neighborhood", solve=ridge),
        Propagation(name="label_propagation", prior=0.3),
        Ridge(
            name="ridge_self_trained",
            prior=2,
            space="smoothed",
            solve=self_trained_ridge,
            self_trained=True,
            teaches=True,
            cost=2,
        ),
    ]
    if task.views and not large:
        candidates.append(Ridge(name="ridge_position", prior=0.3, space="position", solve=ridge))
    return candidates


def _neural(task: Task, effort: Effort, large: bool) -> list[Candidate]:
    model = APPNP(hidden=32, epochs=300 if effort == "best" else 150, hops=6, teleport=0.2)
    candidates: list[Candidate] = [
        Consistent(name="consistency", prior=2, model=model, cost=10),
        RankAggregated(
            name="rank_aggregation",
            prior=0.5,
            model=model.model_copy(update={"epochs": 80, "learning_rate": 0.02}),
            cost=4,
        ),
    ]
    if task.views:
        perceptron = model.model_copy(update={"hops": 0})
        candidates.append(
            Consistent(name="consistency_mlp", prior=1, model=perceptron, uses_graph=False, cost=6)
        )
    if not task.relations:
        # Self-training repeats the mistakes of a built graph, so one network does without it.
        short = APPNP(hidden=32, epochs=80, hops=2, teleport=0.1, learning_rate=0.02)
        candidates.append(Supervised(name="supervised", prior=3, model=short, cost=2))
    if len(task.views) > 1 and not large:
        # Without edges, the other views' graphs are the only second opinion on a node.
        candidates.append(MultiView(name="co_gcn", prior=1 if task.relations else 4, cost=10))
    return candidates
