"""`auto` for tags, from start to end."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from graphlabel.core.arrays import Bools, Floats, Ints, Sparse, to_dense
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.inputs.features import text_columns
from graphlabel.core.methods.auto.preparation import Prepared
from graphlabel.core.methods.auto.related.direct_links import with_direct_edges
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.outcome import Outcome, TagLists
from graphlabel.core.methods.tags.answers import TagAnswers
from graphlabel.core.methods.tags.candidate import TagBench
from graphlabel.core.methods.tags.descriptions import (
    require_labels_or_descriptions,
    require_plain_names,
)
from graphlabel.core.methods.tags.fitting import Member, fit_members, make_bench
from graphlabel.core.methods.tags.folds import TagFolds, tag_shares
from graphlabel.core.methods.tags.plan import TagPlan
from graphlabel.core.methods.tags.reporting.report import compare, make_report
from graphlabel.core.methods.tags.reporting.review import review
from graphlabel.core.methods.tags.saved import SavedTags, TagModel
from graphlabel.core.methods.tags.weighing.lists import ListRule, distinct_lists
from graphlabel.core.methods.tags.weighing.stacking import Checks, Stacker, Support
from graphlabel.core.parts import NothingLeftError
from graphlabel.core.results.result import Expansion
from graphlabel.core.results.scoring import Answers
from graphlabel.core.saved.model import save_model
from graphlabel.core.specs.methods import Auto

_PREPARED, _FITTED, _WEIGHED, _ANSWERED = 0.1, 0.75, 0.85, 0.97


def tag_automatically(task: Task, spec: Auto, context: Context) -> Outcome:
    if context.sharing and not context.sharing.board.leads:
        raise NothingLeftError  # Encoding the text was the only work worth sharing.
    # As for classes: BLAS's own threads would mostly wait for each other.
    with threadpool_limits(1, user_api="blas"):
        return _tag(with_direct_edges(task), spec, context)


def _tag(task: Task, spec: Auto, context: Context) -> Outcome:
    require_plain_names(task)
    random = np.random.default_rng(spec.seed)
    reads_sentences = any(column.vectors is not None for column, _ in text_columns(task.views))
    plan = TagPlan.of(task.shape, spec, reads_sentences)
    prepared = Prepared.of(task, plan.job, context, random)
    known, checkable = prepared.known_nodes()
    folds = TagFolds.of(task, plan.job.folds, random, checkable)
    bench = make_bench(prepared, plan, folds, context, random)
    require_labels_or_descriptions(task, bench, reads_sentences)
    members = fit_members(plan.candidates, bench, (_PREPARED, _FITTED))

    checks = Checks.of([member.held_out for member in members], folds)
    weighing = partial(context.within("weighing", _FITTED, _WEIGHED).progress, "")
    model, held_out = _weigh(plan, members, checks, folds, weighing)
    costs = np.array([spec.class_costs.get(name, 1) for name in task.classes])
    rule = ListRule.fit(held_out, folds.truth, costs, _all_have_tags(folds))

    answering = partial(context.within("answering", _WEIGHED, _ANSWERED).progress, "")
    probabilities = model.probabilities([m.scorer for m in members], task.nodes, answering)
    probabilities[~known] = guess = _blind_guess(folds, checkable)
    answers, checked = TagAnswers.of(probabilities, rule), TagAnswers.of(held_out, rule)
    report = make_report(task, spec, folds, answers, checked, known)
    found, suggested = review(task, folds, answers, checked, _points(bench, plan))
    lists, answered, suggested_targets = _as_lists(task, folds, answers, suggested, rule)
    expanded = report.expanded
    saved = SavedTags(
        model=model,
        rule=rule,
        stems=bench.stems,
        structure=bench.structure,
        **prepared.saved_inputs(),
    )
    return Outcome(
        model=spec.method,
        probabilities=probabilities,
        first_stage_probabilities=probabilities,
        lists=lists,
        expansion=Expansion(expanded, answered[expanded], answers.confidence[expanded]),
        answers=[Answers("first", spec.method, answered[None])],
        figures=report.figures | {"candidates": compare(plan.candidates, model.stack, checks)},
        warnings=[*prepared.warnings, *report.warnings],
        review=replace(found, suggested_targets=suggested_targets),
        trained_model=save_model(saved, task, spec.normalize, prepared.graph, blind_guess=guess),
    )


def _weigh(
    plan: TagPlan,
    members: Sequence[Member],
    checks: Checks,
    folds: TagFolds,
    progress: Callable[[float], None],
) -> tuple[TagModel, Floats]:
    """Also the probabilities of the checked nodes, from models and weights that never saw them."""
    progress(0)
    stacker = Stacker.of(plan.candidates)
    model = TagModel(
        scorers=[member.saved for member in members],
        stack=stacker.fit(checks),
        **vars(Support.of_all_labels(folds)),
        only_described=np.flatnonzero(folds.counts == 0),
        by_description=stacker.prior,
    )
    return model, model.with_described(stacker.cross_fit(checks, progress), checks.scores)


def _blind_guess(folds: TagFolds, checkable: Bools) -> Floats:
    """For a node of which nothing is known, such as a row of zeros: what others like it have."""
    alike, shares = (
        folds.given[~checkable[folds.given]],
        tag_shares(folds.counts, len(folds.trained)),
    )
    guess: Floats = (folds.tags[alike].sum(0, np.float32) + shares) / (len(alike) + 1)
    return guess


def _points(bench: TagBench, plan: TagPlan) -> Floats:
    """A space in which alike nodes lie close, and which the job has made already."""
    if not plan.job.has_features:
        return to_dense(bench.inputs["structure"])
    return to_dense(bench.inputs["blended" if plan.reads("blended") else "compact"])


def _as_lists(
    task: Task, folds: TagFolds, answers: TagAnswers, suggested: Sparse, rule: ListRule
) -> tuple[TagLists, Ints, Ints]:
    """The final lists. Also the positions among them of the model's own, and of `suggested`."""
    assert task.separator is not None
    given = folds.tags[folds.given]
    every = sparse.vstack([answers.chosen, given, suggested], format="csr")
    texts, positions = distinct_lists(every, task.classes, task.separator)
    answered, of_given, of_suggested = np.split(
        positions, np.cumsum([task.nodes, len(folds.given)])
    )
    targets, confidence = answered.copy(), answers.confidence.copy()
    targets[folds.given] = of_given
    confidence[folds.given] = answers.confidence_in(given, folds.given, rule)
    return TagLists(texts, targets, confidence), answered, of_suggested


def _all_have_tags(folds: TagFolds) -> bool:
    return bool(len(folds.trained) and np.diff(folds.tags.indptr)[folds.trained].all())
