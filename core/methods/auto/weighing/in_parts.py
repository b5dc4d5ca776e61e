"""Fitting the candidates as parts of a job, each in whichever process takes it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from graphlabel.core.arrays import Floats
from graphlabel.core.features.neighbors.recall import measured_recalls, note_recall
from graphlabel.core.methods.auto.candidate import Candidate, Workbench
from graphlabel.core.methods.auto.weighing.folds import Folds
from graphlabel.core.methods.auto.weighing.members import (
    Member,
    lessons,
    progress_marks,
    standardized,
)
from graphlabel.core.parts import PartResult, Parts, Sharing
from graphlabel.core.results.metrics import TrainingCurve
from graphlabel.core.shelf import Shelved


def part_costs(candidates: Sequence[Candidate]) -> dict[str, float]:
    """Teachers come first, as others wait for them. The quickest come last, to even out the end."""
    ordered = sorted(candidates, key=lambda each: (not each.teaches, -each.cost))
    return {candidate.name: candidate.cost for candidate in ordered}


def fit_members_in_parts(
    candidates: Sequence[Candidate], bench: Workbench, folds: Folds, until: float, sharing: Sharing
) -> list[Member]:
    """Gives what `fit_members` gives, and leaves `bench.spaces` as it would."""
    by_name = {candidate.name: candidate for candidate in candidates}
    start = progress_marks(candidates, until)[0]

    def fit(names: Sequence[str], report: Callable[[float], None]) -> list[PartResult]:
        context = replace(bench.context, progress=lambda _, done: report(done))
        own_bench = replace(bench, context=context, teachers=_Teachers(parts))
        return [_fit(by_name[name], own_bench, folds) for name in names]

    def progress(name: str, done: float) -> None:
        bench.context.progress(name, start + done * (until - start))

    parts = Parts(sharing, part_costs(candidates), fit, progress, stow=_stowed)
    results = parts.gather(is_last_step=True)
    _adopt_side_effects([results[name] for name in by_name], bench)
    return [_member(candidate, results[name]) for name, candidate in by_name.items()]


class _Teachers(dict[str, Sequence[Floats]]):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def __missing__(self, name: str) -> Sequence[Floats]:
        lessons: Sequence[Floats] = self._parts.result(name)["lessons"]
        return lessons


def _fit(candidate: Candidate, bench: Workbench, folds: Folds) -> PartResult:
    spaces = bench.spaces
    had_positions = spaces.positions_if_used is not None
    with measured_recalls() as recalls:
        fit = candidate.fit(bench)
    member = standardized(candidate, fit, folds, bench.classes)
    return {
        "scale": {"scores": member.scores.read()}
        | {name: getattr(member, name) for name in ("held_out", "offset", "spread")},
        "saved": fit.saved.model_dump(),
        "curve": fit.curve and fit.curve.model_dump(),
        "lessons": lessons(candidate, fit),
        "recalls": [float(recall) for recall in recalls],
        # Spaces are made on demand, and the stored model needs those that any candidate asked for.
        "centers": dict(spaces.centers),
        "has_positions": spaces.positions_if_used is not None,
        "new_positions": None if had_positions else spaces.positions_if_used,
    }


def _stowed(result: PartResult) -> PartResult:
    return {**result, "scale": {**result["scale"], "scores": Shelved(result["scale"]["scores"])}}


def _adopt_side_effects(results: Sequence[PartResult], bench: Workbench) -> None:
    spaces = bench.spaces
    for result in results:
        spaces.centers.update(result["centers"])
        if result["new_positions"] is not None:
            spaces.positions = result["new_positions"]
        for recall in result["recalls"]:
            note_recall(recall)
    if spaces.positions_if_used is None and any(result["has_positions"] for result in results):
        spaces.positions = spaces.find_positions()


def _member(candidate: Candidate, result: PartResult) -> Member:
    return Member(
        candidate,
        **result["scale"],
        saved=candidate.saved_form.model_validate(result["saved"]),
        curve=result["curve"] and TrainingCurve.model_validate(result["curve"]),
    )
