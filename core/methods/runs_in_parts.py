"""Training a stage's runs as parts of a job. A run depends on its number, and not on its block."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from graphlabel.core.engine.training.blocks import block_bytes
from graphlabel.core.engine.training.recipe import Recipe, SomeRuns, Trained
from graphlabel.core.methods.context import Context
from graphlabel.core.parts import PartResult, Parts, Sharing
from graphlabel.core.specs.footprint import BYTES_TO_SHARE_A_RUN


def train_in_parts(
    recipes: Sequence[Recipe], stage: str, context: Context, sharing: Sharing, is_last_step: bool
) -> list[Trained]:
    """Gives what `Context.train` gives. The context's progress runs from 0 to 1."""
    names = [
        [f"{stage}/{position}/{run}" for run in range(recipe.runs)]
        for position, recipe in enumerate(recipes)
    ]

    def train(taken: Sequence[str], report: Callable[[float], None]) -> list[PartResult]:
        numbers = [[run for run, name in enumerate(own) if name in taken] for own in names]
        chosen = [SomeRuns.of(*pair) for pair in zip(recipes, numbers, strict=True) if pair[1]]
        watched = replace(context, progress=lambda _, done: report(done))
        runs = [
            _of_run(vars(trained), run)
            for trained in watched.train(chosen, stage, (0, 1))
            for run in range(len(trained.epochs))
        ]
        in_order = [name for own in names for name in own if name in taken]
        return [runs[in_order.index(name)] for name in taken]

    costs = {
        name: recipe.network.bytes_per_run() * recipe.network.spec.epochs
        for recipe, own in zip(recipes, names, strict=True)
        for name in own
    }
    parts = Parts(sharing, costs, train, context.progress, _runs_at_once(recipes, context))
    results = parts.gather(is_last_step=is_last_step)
    return [Trained.join([Trained(**results.pop(name)) for name in own]) for own in names]


def _runs_at_once(recipes: Sequence[Recipe], context: Context) -> int:
    """Enough to keep this process's cores or card as busy as a job in one piece would."""
    largest = max(recipe.network.bytes_per_run() for recipe in recipes)
    device = context.ops.device
    in_a_block = max(1, block_bytes(device) // largest)
    if device.type != "cpu" or largest > BYTES_TO_SHARE_A_RUN:
        return in_a_block
    # A thread whose runs stop early should find another block.
    return in_a_block * (2 * context.threads - 1)


def _of_run(arrays: Mapping[str, Any], run: int) -> PartResult:
    return {
        name: _of_run(values, run) if isinstance(values, Mapping) else values[run : run + 1]
        for name, values in arrays.items()
    }
