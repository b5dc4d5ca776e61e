import threading
from dataclasses import replace

import numpy as np
import pytest
import torch

from graphlabel.core import TrainingError, label
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.engine.devices import ops_for, releasing_memory
from graphlabel.core.engine.training import blocks
from graphlabel.core.engine.training.blocks import train
from graphlabel.core.engine.training.fitting import fit
from graphlabel.core.specs.networks import APPNP, ARMA, GCN, SGC
from tests.support.graphs import planted_dataset
from tests.support.recipes import planted_recipe

MODELS = [GCN, SGC, ARMA, APPNP]
OVERFITTING = {"epochs": 40, "window": 3, "learning_rate": 0.03}


def one_run_a_block(monkeypatch):
    monkeypatch.setattr(blocks, "block_bytes", lambda device: 1)


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("model", MODELS)
def test_chunked_runs_equal_unchunked(ops, model, dense, monkeypatch):
    recipe = planted_recipe(model(epochs=8), ops, dense=dense)
    [together] = train([recipe], threads=1)
    one_run_a_block(monkeypatch)
    [apart] = train([recipe], threads=1)
    np.testing.assert_allclose(apart.log_probabilities, together.log_probabilities, atol=2e-3)


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("model", MODELS)
def test_on_the_cpu_neither_threads_nor_blocks_change_a_bit(model, dense, monkeypatch):
    recipe = planted_recipe(model(**OVERFITTING), ops_for("cpu"), runs=5, dense=dense)
    [alone] = train([recipe], threads=1)
    monkeypatch.setattr(blocks, "_BYTES_WORTH_A_THREAD", 1)
    [shared] = train([recipe], threads=3)
    np.testing.assert_array_equal(shared.log_probabilities, alone.log_probabilities)
    np.testing.assert_array_equal(shared.val_scores, alone.val_scores)


def test_each_run_stops_by_its_own_losses_and_keeps_its_best_epoch(ops):
    ops.epochs_between_checks = min(ops.epochs_between_checks, 4)
    [trained] = train([planted_recipe(GCN(**OVERFITTING), ops, runs=6)], threads=1)
    val = Task.of(planted_dataset()).val
    rows = np.flatnonzero(val != UNLABELED)
    assert len(set(trained.epochs)) > 1
    for run, scores in enumerate(trained.val_scores):
        rising = (e + 1 for e in range(20, 40) if scores[e] > scores[e - 3 : e].mean())
        assert trained.epochs[run] == next(rising, 40) == np.isfinite(scores).sum()
        kept_loss = -trained.log_probabilities[run, rows, val[rows]].mean()
        assert kept_loss == pytest.approx(np.nanmin(scores), rel=1e-4)


def test_without_val_labels_every_epoch_is_trained(ops):
    [trained] = train([planted_recipe(GCN(**OVERFITTING), ops, val=False)], threads=1)
    assert list(trained.epochs) == [40] * 3
    assert (trained.train_losses[:, -1] < trained.train_losses[:, 0] / 2).all()


def test_a_run_learns_only_from_its_own_targets(ops):
    targets = np.full((2, 150), UNLABELED)
    targets[0, :12], targets[1, 50:80] = np.arange(12) % 3, np.arange(30) % 2
    model = SGC(epochs=10)
    [both] = train([planted_recipe(model, ops, 2, targets, val=False)], threads=1)
    for run in range(2):
        [same] = train([planted_recipe(model, ops, 2, targets[run], val=False)], threads=1)
        expected = same.log_probabilities[run]
        np.testing.assert_allclose(both.log_probabilities[run], expected, atol=1e-3)


def test_runs_and_seeds_differ(ops):
    recipe = planted_recipe(GCN(epochs=2), ops, runs=2)
    first, second = train([recipe, replace(recipe, seed=(1,))], threads=1)
    assert len({*first.train_losses[:, 0], *second.train_losses[:, 0]}) == 4


def test_an_error_in_the_progress_callback_ends_the_training(device):
    def cancel(stage, fraction):
        if fraction > 0:
            raise KeyboardInterrupt

    endless = {"method": "supervised", "model": {"name": "gcn", "epochs": 100_000, "window": 0}}
    torch_threads = torch.get_num_threads()
    with pytest.raises(KeyboardInterrupt):
        label(planted_dataset(), endless, device=device, progress=cancel)
    assert not [each for each in threading.enumerate() if each.name.startswith("graphlabel-train")]
    assert torch.get_num_threads() == torch_threads


@pytest.mark.parametrize("val", [False, True])
@pytest.mark.parametrize("model", ["gcn", "sgc", "arma", "appnp", "sage"])
def test_divergence_is_an_error_that_names_the_mend(device, model, val):
    dataset = planted_dataset(val=val)
    dataset.views["features"].values.data[:] = 3e38
    spec = {"method": "supervised", "model": {"name": model, "epochs": 100_000}, "runs": 1}
    with pytest.raises(TrainingError, match="normalize") as raised:
        label(dataset, spec, device=device)
    assert raised.value.code == "diverged"


def test_exhausted_memory_is_a_training_error(ops):
    with pytest.raises(TrainingError, match="fewer `runs`") as raised, releasing_memory(ops):
        torch.empty(2**50, device=ops.device)
    assert raised.value.code == "out_of_memory"


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("model", MODELS)
def test_no_cuda_epoch_waits_for_the_device(cuda_ops, model, dense):
    def on_epoch(done):
        # The first epoch uploads matrices, and so may a check that lets runs go.
        exempt = done % cuda_ops.epochs_between_checks == 0 or done == 60
        torch.cuda.set_sync_debug_mode("default" if exempt else "error")

    try:
        recipe = planted_recipe(model(epochs=60, window=3), cuda_ops, dense=dense)
        assert (fit(recipe, np.arange(3), on_epoch).epochs > 30).all()
    finally:
        torch.cuda.set_sync_debug_mode("default")


def test_a_full_cuda_device_leaves_the_job_to_the_cpu_and_serves_the_next(cuda_ops):
    def spec(hidden):
        return {"method": "supervised", "model": {"name": "appnp", "hidden": hidden, "epochs": 2}}

    dataset = planted_dataset(30_000)
    label(dataset, spec(16), device="cuda")
    held, total = torch.cuda.memory_reserved(), torch.cuda.mem_get_info()[1]
    torch.cuda.set_per_process_memory_fraction((held + 2**29) / total)
    try:
        result = label(dataset, spec(8192) | {"runs": 1}, device="cuda")
        assert (result.device, result.warnings[-1].code) == ("cpu", "gpu_too_small")
        assert label(dataset, spec(16) | {"runs": 1}, device="cuda").device == "cuda"
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
