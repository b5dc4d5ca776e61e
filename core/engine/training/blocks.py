"""Cuts recipes into blocks of runs, and spreads the blocks over the cores or the GPU."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import torch

from graphlabel.core.arrays import Ints
from graphlabel.core.engine.cpu.threads import using_threads
from graphlabel.core.engine.gpu.shortage import in_smaller_parts
from graphlabel.core.engine.training.fitting import fit
from graphlabel.core.engine.training.recipe import Recipe, Trained
from graphlabel.core.specs.footprint import BYTES_TO_SHARE_A_RUN, CPU_BLOCK_BYTES

# Threads take turns in the interpreter between kernels, so a smaller share gains nothing.
_BYTES_WORTH_A_THREAD = 4 * 2**20
# The portable operations make temporaries that `bytes_per_run` does not count.
_GPU_HEADROOM = 12
_SECONDS_BETWEEN_REPORTS = 0.1


@dataclass
class _Block:
    recipe: Recipe
    runs: Ints
    share_done: float = 0

    @property
    def bytes(self) -> int:
        return self.recipe.network.bytes_per_run() * len(self.runs)

    @property
    def cost(self) -> int:
        return int(self.bytes * self.recipe.network.spec.epochs)


def train(
    recipes: Sequence[Recipe], threads: int, report: Callable[[float], None] = lambda _: None
) -> list[Trained]:
    """Train every run of every recipe. `report` hears the share done, on the calling thread."""
    workers = _count_workers(recipes, threads)
    total = sum(recipe.network.bytes_per_run() * recipe.runs for recipe in recipes)

    def in_blocks(most_runs: int) -> list[Trained]:
        blocks = [block for recipe in recipes for block in _cut(recipe, total / workers, most_runs)]
        results = _run_blocks(blocks, min(workers, len(blocks)), threads, report)
        return [
            Trained.join([results.pop(id(block)) for block in blocks if block.recipe is recipe])
            for recipe in recipes
        ]

    most_runs = max(min(recipe.runs, _runs_that_fit(recipe)) for recipe in recipes)
    return in_smaller_parts(in_blocks, most_runs, "fewer runs were trained at once")


def _count_workers(recipes: Sequence[Recipe], threads: int) -> int:
    networks = [recipe.network for recipe in recipes]
    if any(
        network.ops.device.type != "cpu"
        or not network.batches_runs
        or network.bytes_per_run() > BYTES_TO_SHARE_A_RUN
        for network in networks
    ):
        return 1
    total = sum(recipe.network.bytes_per_run() * recipe.runs for recipe in recipes)
    return max(1, min(threads, total // _BYTES_WORTH_A_THREAD))


def block_bytes(device: torch.device) -> int:
    if device.type == "cpu":
        return CPU_BLOCK_BYTES
    free, _ = torch.cuda.mem_get_info(device)
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return (free + cached) // _GPU_HEADROOM


def _runs_that_fit(recipe: Recipe) -> int:
    network = recipe.network
    fitting = block_bytes(network.ops.device) // network.bytes_per_run()
    return max(1, fitting) if network.batches_runs else 1


def _cut(recipe: Recipe, bytes_per_worker: float, most_runs: int) -> list[_Block]:
    """Blocks that fit the device, in a number that keeps this recipe's workers equally busy."""
    size = recipe.network.bytes_per_run() * recipe.runs
    workers = max(1, round(size / bytes_per_worker))
    runs_at_once = min(most_runs, _runs_that_fit(recipe))
    count = min(recipe.runs, workers * -(-recipe.runs // (runs_at_once * workers)))
    return [_Block(recipe, runs) for runs in np.array_split(recipe.run_numbers, count)]


def _run_blocks(
    blocks: list[_Block], workers: int, threads: int, report: Callable[[float], None]
) -> dict[int, Trained]:
    abandoned = threading.Event()

    def run(block: _Block) -> Trained:
        network = block.recipe.network

        def on_epoch(epochs_done: int) -> None:
            if abandoned.is_set():
                raise CancelledError
            block.share_done = epochs_done / network.spec.epochs

        cores = min(threads // workers, block.bytes // (4 * _BYTES_WORTH_A_THREAD))
        device = network.ops.device
        own_generator = torch.random.fork_rng([device] if device.type == "cuda" else [])
        with (
            using_threads(max(1, cores), for_torch=not network.batches_runs),
            nullcontext() if network.batches_runs else own_generator,
        ):
            trained = fit(block.recipe, block.runs, on_epoch)
        block.share_done = 1
        return trained

    torch_threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(workers, thread_name_prefix="graphlabel-train")
    try:
        costliest_first = sorted(blocks, key=lambda block: -block.cost)
        futures = {id(block): pool.submit(run, block) for block in costliest_first}
        pending = set(futures.values())
        while pending:
            done, pending = wait(pending, _SECONDS_BETWEEN_REPORTS, FIRST_EXCEPTION)
            for future in done:
                future.result()
            shares, costs = zip(*((block.share_done, block.cost) for block in blocks), strict=True)
            report(float(np.average(shares, weights=np.array(costs, float))))
        return {key: future.result() for key, future in futures.items()}
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(torch_threads)
