"""The epoch loop for one block of runs."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.engine.dropout import NO_DROPOUT
from graphlabel.core.engine.training.learner import Learner
from graphlabel.core.engine.training.recipe import Recipe, Trained
from graphlabel.core.errors import TrainingError

# A multiple of every `epochs_between_checks`, so that a GPU is waited for no more often.
_EPOCHS_BETWEEN_HEALTH_CHECKS = 100


def fit(recipe: Recipe, runs: Ints, on_epoch: Callable[[int], None]) -> Trained:
    """Train the runs together. Those that stop early leave the block, and cost nothing more."""
    ops = recipe.network.ops
    learner = Learner(recipe, runs)
    record = _Record(recipe, learner)
    left: list[tuple[Ints, dict[str, Tensor]]] = []
    for epoch in range(recipe.network.spec.epochs):
        record.add_epoch(epoch, learner.step(epoch))
        on_epoch(epoch + 1)
        if (epoch + 1) % _EPOCHS_BETWEEN_HEALTH_CHECKS == 0 and record.has_diverged(epoch):
            break
        if record.any_may_have_stopped and (epoch + 1) % ops.epochs_between_checks == 0:
            active = record.active.cpu().numpy()
            if not active.any():
                break
            if not active.all():
                left.append((learner.runs[~active], record.of(np.flatnonzero(~active))))
                record.retain_runs(np.flatnonzero(active))
    left.append((learner.runs, record.of(np.arange(len(learner.runs)))))
    order = ops.tensor(np.argsort(np.concatenate([numbers for numbers, _ in left])))
    rows = {name: torch.cat([part[name] for _, part in left])[order] for name in left[0][1]}
    return _finish(recipe, rows)


class _Record:
    """The history and best weights of a learner's runs, kept on their device."""

    def __init__(self, recipe: Recipe, learner: Learner) -> None:
        self._recipe, self._learner = recipe, learner
        runs, epochs = len(learner.runs), recipe.network.spec.epochs
        device = recipe.network.ops.device

        def unknown(*shape: int) -> Tensor:
            return torch.full((runs, epochs, *shape), torch.nan, device=device)

        self.any_may_have_stopped = False
        self._rows = {
            "active": torch.ones(runs, dtype=torch.bool, device=device),
            "epochs": torch.zeros(runs, dtype=torch.int64, device=device),
            "best_score": torch.full((runs,), torch.inf, device=device),
            "train_losses": unknown(),
            "val_scores": unknown(),
            "stop_scores": unknown(),
        }
        for name in recipe.network.traced:
            self._rows[f"trace/{name}"] = unknown(*learner.weights[name].shape[1:])
        for name, weights in learner.weights.items():
            # Without validation the last epoch is the one kept, so no copy is needed.
            self._rows[f"weight/{name}"] = weights.clone() if recipe.validation else weights

    @property
    def active(self) -> Tensor:
        return self._rows["active"]

    def add_epoch(self, epoch: int, losses: Tensor) -> None:
        rows, weights, network = self._rows, self._learner.weights, self._recipe.network
        rows["epochs"] += self.active
        rows["train_losses"][:, epoch] = losses
        for name in network.traced:
            rows[f"trace/{name}"][:, epoch] = weights[name]
        if self._recipe.validation is None:
            return
        scores, rows["stop_scores"][:, epoch] = self._learner.validate()
        rows["val_scores"][:, epoch] = scores
        improved = (scores < rows["best_score"]) & self.active
        network.ops.copy_runs(rows["best_score"], scores, improved)
        for name, values in weights.items():
            network.ops.copy_runs(rows[f"weight/{name}"], values, improved)
        stopping = self._recipe.validation.should_stop(rows["stop_scores"][:, : epoch + 1].T)
        if stopping is not None:
            rows["active"] &= ~stopping
            self.any_may_have_stopped = True

    def has_diverged(self, epoch: int) -> bool:
        return bool((self.active & ~self._rows["train_losses"][:, epoch].isfinite()).any())

    def of(self, positions: Ints) -> dict[str, Tensor]:
        chosen = self._recipe.network.ops.tensor(positions)
        return {name: values[chosen] for name, values in self._rows.items()}

    def retain_runs(self, positions: Ints) -> None:
        self._rows = self.of(positions)
        self._learner.retain_runs(positions)


def _finish(recipe: Recipe, rows: dict[str, Tensor]) -> Trained:
    def named(prefix: str) -> dict[str, Tensor]:
        return {name.removeprefix(prefix): rows[name] for name in rows if name.startswith(prefix)}

    def until_stopped(history: Tensor) -> Floats:
        values = history.cpu().numpy()
        values[stopped] = np.nan
        return values

    weights = named("weight/")
    with torch.no_grad():
        logits = recipe.whole_pass(weights, NO_DROPOUT)
    epochs = rows["epochs"].cpu().numpy()
    stopped = np.arange(recipe.network.spec.epochs) >= epochs[:, None]
    trained = Trained(
        log_probabilities=logits.transpose(0, 1).log_softmax(2).cpu().numpy(),
        weights={name: values.cpu().numpy() for name, values in weights.items()},
        epochs=epochs,
        train_losses=until_stopped(rows["train_losses"]),
        val_scores=until_stopped(rows["val_scores"]),
        traces={name: until_stopped(values) for name, values in named("trace/").items()},
    )
    losses = trained.train_losses[~stopped]
    if not (np.isfinite(losses).all() and np.isfinite(trained.log_probabilities).all()):
        raise TrainingError(
            "diverged",
            "Training diverged: the loss is no longer a finite number. Lower `learning_rate`, "
            "or bring very large feature values to a smaller scale with `normalize`.",
        )
    return trained
