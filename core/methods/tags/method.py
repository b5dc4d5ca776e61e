"""`auto` for tags, from start to end."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from graphlabel.core.arrays import Floats
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.inputs.features import text_columns
from graphlabel.core.methods.auto.preparation import Prepared
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.outcome import Outcome, TagLists
from graphlabel.core.methods.reach import Reach
from graphlabel.core.methods.tags.answers import TagAnswers
from graphlabel.core.methods.tags.candidate import SavedScorer, TagBench, TagCandidate
from graphlabel.core.methods.tags.folds import TagFolds, tag_shares
from graphlabel.core.methods.tags.inputs import TagInputs
from graphlabel.core.methods.tags.lists import ListRule, distinct_lists
from graphlabel.core.methods.tags.plan import TagPlan
from graphlabel.core.methods.tags.reporting.report import compare, make_report
from graphlabel.core.methods.tags.reporting.review import review
from graphlabel.core.methods.tags.saved import SavedTags, TagModel
from graphlabel.core.methods.tags.stacking import Checks, Stacker, Support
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
        return _tag(task, spec, context)


def _tag(task: Task, spec: Auto, context: Context) -> Outcome:
    random = np.random.default_rng(spec.seed)
    reads_sentences = any(column.vectors is not None for column, _ in text_columns(task.views))
    plan = TagPlan.of(task.shape, spec, reads_sentences)
    prepared = Prepared.of(task, plan.job, context, random)
    reach = Reach(task, prepared.graph[0], edges_describe=bool(task.edge_rows))
    folds = TagFolds.of(task, plan.job.folds, random, reach.known_without_own_label())
    inputs = TagInputs(prepared.spaces, lambda: prepared.profiles, lambda: folds.tags)
    scorers, held_out_scores = _fit(plan.candidates, TagBench(inputs, folds, None, context))

    context.progress("weighing", _FITTED)
    stacker, checks = Stacker.of(plan.candidates), Checks.of(held_out_scores, folds)
    stack, held_out = stacker.fit(checks), stacker.cross_fit(checks)
    costs = np.array([spec.class_costs.get(name, 1) for name in task.classes])
    rule = ListRule.fit(held_out, folds.truth, costs, _all_have_tags(folds))
    support = Support.of(folds.counts, len(folds.trained))
    model = TagModel(scorers=scorers, stack=stack, **vars(support))

    answering = context.within("answering", _WEIGHED, _ANSWERED).progress
    probabilities = model.probabilities(inputs, task.nodes, lambda done: answering("", done))
    known, guess = reach.known(), tag_shares(folds.counts, len(folds.trained))
    probabilities[~known] = guess
    answers, checked = TagAnswers.of(probabilities, rule), TagAnswers.of(held_out, rule)
    report = make_report(task, spec, folds, answers, checked, known)
    found, suggested = review(task, folds, answers, checked, prepared.spaces.smoothed)

    assert task.separator is not None
    every = sparse.vstack([answers.chosen, folds.tags[folds.given], suggested], format="csr")
    lists, positions = distinct_lists(every, task.classes, task.separator)
    answered, given, suggested_targets = np.split(
        positions, [task.nodes, -len(folds.given) or len(positions)]
    )
    targets, confidence = answered.copy(), answers.confidence.copy()
    targets[folds.given] = given
    confidence[folds.given] = answers.confidence_in(folds.tags[folds.given], folds.given, rule)
    saved = SavedTags(model=model, rule=rule, **prepared.saved_inputs())
    return Outcome(
        model=spec.method,
        probabilities=probabilities,
        first_stage_probabilities=probabilities,
        lists=TagLists(lists, targets, confidence),
        expansion=Expansion(
            report.expanded, answered[report.expanded], confidence[report.expanded]
        ),
        answers=[Answers("first", spec.method, answered[None])],
        figures=report.figures | {"candidates": compare(plan.candidates, stack, checks)},
        warnings=[*prepared.warnings, *report.warnings],
        review=replace(found, suggested_targets=suggested_targets),
        trained_model=save_model(saved, task, spec.normalize, prepared.graph, blind_guess=guess),
    )


def _fit(
    candidates: Sequence[TagCandidate], bench: TagBench
) -> tuple[list[SavedScorer], list[Floats]]:
    """Each candidate's model, and its scores for the checked nodes."""
    costs = np.cumsum([0, *(candidate.cost for candidate in candidates)])
    marks = _PREPARED + (_FITTED - _PREPARED) * costs / costs[-1]
    scorers, held_out, val = [], [], bench.folds.val
    for candidate, start, stop in zip(candidates, marks, marks[1:], strict=False):
        context = bench.context.within(candidate.name, start, stop)
        context.progress(candidate.name, 0)
        fit = candidate.fit(replace(bench, context=context))
        of_val = [fit.saved.on(bench.inputs)(val)] if len(val) else []
        scorers.append(fit.saved)
        held_out.append(np.vstack([fit.of_hidden, *of_val], dtype=np.float32))
    return scorers, held_out


def _all_have_tags(folds: TagFolds) -> bool:
    return bool(len(folds.trained) and np.diff(folds.tags.indptr)[folds.trained].all())
