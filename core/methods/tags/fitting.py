"""Fitting every candidate, on inputs that are made once for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from graphlabel.core.arrays import Floats, Matrix
from graphlabel.core.methods.auto.inputs.class_names import as_words
from graphlabel.core.methods.auto.inputs.structure import Structure
from graphlabel.core.methods.auto.preparation import Prepared
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.tags.candidate import SavedScorer, Scorer, TagBench, TagCandidate
from graphlabel.core.methods.tags.folds import TagFolds
from graphlabel.core.methods.tags.inputs import TagInputs, TagSpace, marked
from graphlabel.core.methods.tags.plan import TagPlan
from graphlabel.core.methods.tags.stems import Stems


@dataclass(frozen=True, eq=False)
class Member:
    saved: SavedScorer
    scorer: Scorer
    held_out: Floats
    """The scores of the checked nodes."""


def make_bench(
    prepared: Prepared, plan: TagPlan, folds: TagFolds, context: Context, random: Generator
) -> TagBench:
    task, descriptions = prepared.task, plan.job.spec.class_descriptions
    phrases = [descriptions.get(name) or as_words(name) for name in task.classes]
    beside: dict[TagSpace, Matrix] = {}
    stems = structure = None
    if plan.reads("stems"):
        stems = Stems.fit(task.views, folds.trained, phrases)
        beside["stems"] = stems.of_nodes(task.views)
    if plan.reads("structure"):
        structure, beside["structure"] = Structure.fit(prepared.spaces, plan.job.dimensions, random)
    inputs = TagInputs(prepared.spaces, lambda: prepared.profiles, lambda: marked(task), beside)
    return TagBench(inputs, folds, phrases, stems, structure, context)


def fit_members(
    candidates: Sequence[TagCandidate], bench: TagBench, span: tuple[float, float]
) -> list[Member]:
    """`span` is the part of the job's progress that they cover."""
    costs = np.cumsum([0, *(candidate.cost for candidate in candidates)])
    marks = np.interp(costs, [0, costs[-1]], span).tolist()
    members, val = [], bench.folds.val
    for candidate, start, stop in zip(candidates, marks, marks[1:], strict=False):
        context = bench.context.within(candidate.name, start, stop)
        context.progress(candidate.name, 0)
        fit = candidate.fit(replace(bench, context=context))
        scorer = fit.faster or fit.saved.on(bench.inputs)
        held_out = np.vstack([fit.of_hidden, scorer(val)]) if len(val) else fit.of_hidden
        members.append(Member(fit.saved, scorer, held_out.astype(np.float32, copy=False)))
    return members
