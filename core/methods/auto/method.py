"""`auto`, from start to end."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from graphlabel.core.arrays import Floats
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.candidate import Workbench
from graphlabel.core.methods.auto.ensemble import SavedEnsemble, SavedMember
from graphlabel.core.methods.auto.inputs.features import text_columns
from graphlabel.core.methods.auto.plan import make_plan
from graphlabel.core.methods.auto.preparation import Prepared
from graphlabel.core.methods.auto.related.direct_links import with_direct_edges
from graphlabel.core.methods.auto.reporting.report import make_report
from graphlabel.core.methods.auto.reporting.review import review
from graphlabel.core.methods.auto.scores import blind_guess
from graphlabel.core.methods.auto.weighing.folds import Folds
from graphlabel.core.methods.auto.weighing.in_parts import fit_members_in_parts, part_costs
from graphlabel.core.methods.auto.weighing.members import Member, fit_members
from graphlabel.core.methods.auto.weighing.probabilities import Weighed, weigh
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.outcome import Outcome
from graphlabel.core.results.result import TrainedModel
from graphlabel.core.results.scoring import Answers
from graphlabel.core.saved.model import save_model
from graphlabel.core.specs.methods import Auto

_FITTED = 0.97


def label_automatically(task: Task, spec: Auto, context: Context) -> Outcome:
    # The products here are small and many. BLAS's own threads would mostly wait for each other.
    with threadpool_limits(1, user_api="blas"):
        return _label(with_direct_edges(task), spec, context)


def _label(task: Task, spec: Auto, context: Context) -> Outcome:
    random = np.random.default_rng(spec.seed)
    reads_sentences = any(column.vectors is not None for column, _ in text_columns(task.views))
    plan = make_plan(task.shape, spec, reads_sentences)
    if context.sharing:
        context.sharing.offer(part_costs(plan.candidates))
    prepared = Prepared.of(task, plan.job, context, random)
    seeded, spaces = prepared.task, prepared.spaces

    known, checkable = prepared.known_nodes()
    folds = Folds.of(seeded, plan.job.folds, random, checkable)
    bench = Workbench(seeded, spaces, prepared.profiles, folds.targets, folds.probe, context)
    if context.sharing:
        members = fit_members_in_parts(plan.candidates, bench, folds, _FITTED, context.sharing)
    else:
        members = fit_members(plan.candidates, bench, folds, _FITTED)

    context.progress("weighing", _FITTED)
    has_labels = bool((task.train != UNLABELED).any())
    first = weigh([m for m in members if not m.candidate.self_trained], folds, known, has_labels)
    final = weigh(members, folds, known, has_labels)
    costs = np.array([spec.class_costs.get(name, 1) for name in task.classes], np.float32)
    report = make_report(task, spec, folds, members, first, final, known, costs)
    return Outcome(
        model=spec.method,
        probabilities=final.probabilities,
        targets=report.answers,
        first_stage_probabilities=first.probabilities,
        expansion=report.expansion,
        answers=[
            Answers("first", spec.method, first.probabilities.argmax(1)[None]),
            Answers("second", spec.method, final.probabilities.argmax(1)[None]),
        ],
        figures=report.figures,
        warnings=[*prepared.warnings, *report.warnings],
        review=review(task, folds, final.held_out, final.probabilities, spaces.smoothed),
        trained_model=_save(task, spec, prepared, members, final, costs),
    )


def _save(
    task: Task,
    spec: Auto,
    prepared: Prepared,
    members: Sequence[Member],
    final: Weighed,
    costs: Floats,
) -> TrainedModel:
    stack = final.stack
    weighted = [(m, weight / m.spread) for m, weight in zip(members, stack.weights, strict=True)]
    ensemble = SavedEnsemble(
        members=[SavedMember(candidate=member.saved, weight=weight) for member, weight in weighted],
        bias=stack.bias - sum(weight * member.offset for member, weight in weighted),
        **prepared.saved_inputs(),
    )
    seeded = np.flatnonzero(prepared.task.train != task.train)
    seeds = np.stack([seeded, prepared.task.train[seeded]])
    guess = blind_guess(final.probabilities.mean(0, np.float64))
    return save_model(
        ensemble, task, spec.normalize, prepared.graph, costs=costs, seeds=seeds, blind_guess=guess
    )
