"""Fitting every candidate, and bringing their scores to one scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphlabel.core.arrays import Floats
from graphlabel.core.methods.auto.candidate import Candidate, Fit, SavedCandidate, Workbench
from graphlabel.core.methods.auto.scores import center, label_counts, spread, standardize
from graphlabel.core.methods.auto.weighing.folds import Folds
from graphlabel.core.results.metrics import TrainingCurve
from graphlabel.core.shelf import Shelved


@dataclass(frozen=True, eq=False)
class Member:
    """A fitted candidate. Its scores are centred, less `offset`, and divided by `spread`."""

    candidate: Candidate
    scores: Shelved
    held_out: Floats
    """For the checked nodes, each from the run that did not see its label."""
    offset: Floats
    spread: float
    saved: SavedCandidate
    curve: TrainingCurve | None


def fit_members(
    candidates: Sequence[Candidate], bench: Workbench, folds: Folds, until: float
) -> list[Member]:
    """`until` is the job's progress after the last of them."""
    ends = progress_marks(candidates, until)
    members = []
    for candidate, start, stop in zip(candidates, ends, ends[1:], strict=False):
        context = bench.context.within(candidate.name, start, stop)
        fit = candidate.fit(replace(bench, context=context))
        if taught := lessons(candidate, fit):
            bench.teachers[candidate.name] = taught
        members.append(standardized(candidate, fit, folds, bench.classes))
        del fit  # The next candidate needs the room.
    return members


def lessons(candidate: Candidate, fit: Fit) -> list[Floats] | None:
    """What later candidates build on. A fast job has none of those."""
    has_pupils = candidate.teaches and candidate.job.spec.effort != "fast"
    return [standardize(run) for run in fit.scores] if has_pupils else None


def progress_marks(candidates: Sequence[Candidate], until: float) -> Floats:
    """The job's progress before the first candidate, and after each."""
    ends = np.cumsum([1, *(candidate.cost for candidate in candidates)], dtype=float)
    marks: Floats = until * (ends / ends[-1])
    return marks


def standardized(candidate: Candidate, fit: Fit, folds: Folds, classes: int) -> Member:
    held_out = np.empty((len(folds.nodes), classes), np.float32)
    for run, scores in enumerate(fit.scores):
        held_out[folds.runs == run] = center(folds.rows(scores, folds.nodes[folds.runs == run]))
    samples = [center(folds.rows(scores, folds.sample)) for scores in fit.scores]
    offset = _lean_to_common_classes(held_out if len(held_out) else samples[0], folds, classes)
    spreads = np.array([spread(sample - offset) for sample in samples], np.float32)
    whole = center(fit.scores[0])
    whole -= offset
    whole /= spreads[0]
    return Member(
        candidate,
        scores=Shelved(whole),
        held_out=(held_out - offset) / spreads[folds.runs, None],
        offset=offset,
        spread=float(spreads[0]),
        saved=fit.saved,
        curve=fit.curve,
    )


def _lean_to_common_classes(scores: Floats, folds: Folds, classes: int) -> Floats:
    """What a model adds to a class just for having more labels.

    With 2% fraud that is most of each score. Left in, it would hide how well a model ranks.
    """
    sizes = np.log(label_counts(folds.targets[0], classes))
    sizes -= sizes.mean()
    # The constant keeps nearly even labels from turning noise into a lean.
    lean: Floats = sizes * (scores.mean(0, np.float64) @ sizes) / (sizes @ sizes + 0.05)
    return lean.astype(np.float32)
