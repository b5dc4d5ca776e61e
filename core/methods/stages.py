"""Training as the self-training paper does it, for the methods built from its stages."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.task import Task
from graphlabel.core.engine.graph import Graph
from graphlabel.core.engine.networks import build_network
from graphlabel.core.engine.training.objectives import CrossEntropy
from graphlabel.core.engine.training.recipe import Recipe, Validation
from graphlabel.core.engine.training.stopping import above_recent_mean
from graphlabel.core.features.joining import graph_and_rule, joined_features
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.outcome import Outcome, TrainedStage
from graphlabel.core.methods.reach import Reach, unreached_warnings
from graphlabel.core.methods.runs_in_parts import train_in_parts
from graphlabel.core.results.metrics import Stage
from graphlabel.core.results.result import Expansion, TrainedModel
from graphlabel.core.saved.model import save_model
from graphlabel.core.saved.networks import SavedNetwork
from graphlabel.core.specs.methods import RankAggregation, RankSelfTraining, Supervised
from graphlabel.core.specs.networks import Backbone, ModelSpec


class StageTrainer:
    def __init__(
        self, task: Task, spec: Supervised | RankSelfTraining | RankAggregation, context: Context
    ) -> None:
        self._task, self._spec, self._context = task, spec, context
        adjacency, self._rule = graph_and_rule(task, spec, context.threads)
        self._graph = Graph(joined_features(task, spec), adjacency, context.ops)
        self._done = 0.0

    def train(
        self, stage: Stage, models: Sequence[ModelSpec], targets: Ints, until: float
    ) -> list[TrainedStage]:
        """Every run of every model, from fresh weights. `until` is the job's progress after."""
        objective = CrossEntropy(targets, self._graph.ops)
        recipes = [
            Recipe(
                build_network(model, self._graph, len(self._task.classes)),
                objective,
                self._validation(model),
                self._spec.runs,
                seed=(self._spec.seed, int(stage == "second"), position),
            )
            for position, model in enumerate(models)
        ]
        name, span = f"{stage}_stage", (self._done, until)
        if sharing := self._context.sharing:
            context = self._context.within(name, *span)
            trained = train_in_parts(recipes, name, context, sharing, is_last_step=until == 1)
        else:
            trained = self._context.train(recipes, name, span)
        self._done = until
        return [TrainedStage(stage, *pair) for pair in zip(_names(models), trained, strict=True)]

    def _validation(self, model: ModelSpec) -> Validation | None:
        if not self._task.has_val:
            return None
        loss = CrossEntropy(self._task.val, self._graph.ops)
        return Validation(loss, above_recent_mean(model.window, model.epochs))

    def outcome(self, stages: Sequence[TrainedStage], expansion: Expansion) -> Outcome:
        """The last stage's mean probabilities are the delivered ones."""
        return Outcome(
            model=stages[-1].model,
            probabilities=mean_probabilities(stages[-1:]),
            first_stage_probabilities=mean_probabilities([s for s in stages if s.stage == "first"]),
            expansion=expansion,
            answers=[stage.answers() for stage in stages],
            figures={"curves": [stage.curve() for stage in stages]},
            warnings=unreached_warnings(Reach(self._task).known()),
            trained_model=self._save(stages[-1]),
        )

    def _save(self, last: TrainedStage) -> TrainedModel | None:
        spec = self._spec
        model = spec.final_model if isinstance(spec, RankAggregation) else spec.model
        if isinstance(model, Backbone):
            return None  # It is code, which a stored model never holds.
        saved = SavedNetwork(model=model, weights=last.trained.weights)
        return save_model(saved, self._task, spec.normalize, (self._graph.adjacency, self._rule))


def mean_probabilities(stages: Sequence[TrainedStage]) -> Floats:
    mean: Floats = np.mean([stage.trained.mean_probabilities() for stage in stages], 0)
    return mean


def _names(models: Sequence[ModelSpec]) -> list[str]:
    """A model that is listed again becomes gcn_2, gcn_3 and so on."""
    seen: Counter[str] = Counter()
    names = []
    for model in models:
        seen[model.name] += 1
        names.append(model.name if seen[model.name] == 1 else f"{model.name}_{seen[model.name]}")
    return names
