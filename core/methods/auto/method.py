"""`auto`, from start to end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from graphlabel.core.arrays import Bools, Floats, Sparse
from graphlabel.core.data.edges import in_unit
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.engine.diffusion import Diffusion
from graphlabel.core.errors import Notice
from graphlabel.core.features.joining import graph_and_rule
from graphlabel.core.methods.auto.candidate import Candidate, SavedCandidate, Workbench
from graphlabel.core.methods.auto.ensemble import SavedEnsemble, SavedMember
from graphlabel.core.methods.auto.folds import Folds
from graphlabel.core.methods.auto.inputs.spaces import (
    GEOMETRY,
    Encoder,
    Spaces,
    edge_unit,
    positions,
    principal_axes,
)
from graphlabel.core.methods.auto.plan import Plan, make_plan
from graphlabel.core.methods.auto.reporting.assessment import Assessment
from graphlabel.core.methods.auto.reporting.evidence import Evidence
from graphlabel.core.methods.auto.reporting.review import review
from graphlabel.core.methods.auto.scores import center, label_counts, softmax, spread
from graphlabel.core.methods.auto.stacking import Stack, Stacker, size_correction
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.outcome import Outcome
from graphlabel.core.methods.reach import Reach, unreached_warnings
from graphlabel.core.results.auto_metrics import CandidateScore, SelfTrainingGain
from graphlabel.core.results.metrics import TrainingCurve
from graphlabel.core.results.scoring import Answers
from graphlabel.core.saved.model import save_model
from graphlabel.core.specs.methods import Auto

_FEW_CHECKS = 10


@dataclass(frozen=True, eq=False)
class Member:
    """A fitted candidate. Its scores are centred, and divided by `spread`."""

    candidate: Candidate
    scores: Floats
    held_out: Floats
    saved: SavedCandidate
    spread: float
    curve: TrainingCurve | None


@dataclass(frozen=True, eq=False)
class Ensemble:
    stack: Stack
    probabilities: Floats
    held_out: Floats
    """Probabilities for the checked labels, from models and weights that never saw them."""


def label_automatically(task: Task, spec: Auto, context: Context) -> Outcome:
    # The products here are small and many. BLAS's own threads would mostly wait for each other.
    with threadpool_limits(1, user_api="blas"):
        return _label(task, spec, context)


def _label(task: Task, spec: Auto, context: Context) -> Outcome:
    random = np.random.default_rng(spec.seed)
    plan = make_plan(task.shape, spec)
    graph = graph_and_rule(task, spec, context.threads)
    reach = Reach(task, graph[0])
    folds = Folds.of(task, plan.job.folds, random, reach.known_without_own_label())
    spaces = _spaces(task, spec, graph[0], plan, context, random)
    members = _fit(plan.candidates, Workbench(task, spaces, folds.targets, context), folds)
    context.progress("weighing", 0.97)
    known = reach.known()
    first = _weigh([m for m in members if not m.candidate.self_trained], task, folds, known)
    final = _weigh(members, task, folds, known)
    shares = final.probabilities.mean(0, np.float64)
    evidence = Evidence.of(final.held_out, folds.truth, shares)
    if task.val_of_other_classes.any():
        misses = final.probabilities[task.val_of_other_classes]
        evidence = evidence.with_misses(misses, beside=int((task.val != UNLABELED).sum()))
    assessment = Assessment(task, final.probabilities, known, evidence)
    if spec.target_precision is None:
        expansion = assessment.expand_by_share(spec.alpha or 0)
    else:
        expansion = assessment.expand_to_precision(spec.target_precision)
    described = assessment.describe(expansion, one_threshold=spec.target_precision is not None)
    figures = {"estimate": assessment.estimate(), "expansion": described}
    saved = _save(members, final.stack, spaces, edge_unit(graph[0]))
    return Outcome(
        model=spec.method,
        probabilities=final.probabilities,
        first_stage_probabilities=first.probabilities,
        expansion=expansion,
        answers=[
            Answers("first", spec.method, first.probabilities.argmax(1)[None]),
            Answers("second", spec.method, final.probabilities.argmax(1)[None]),
        ],
        figures=figures | _comparison(members, first, final, folds, shares),
        warnings=[*_warnings(known, folds), *assessment.warnings(described, spec.target_precision)],
        review=review(task, folds, final.held_out, final.probabilities, spaces.smoothed),
        trained_model=save_model(saved, task, spec.normalize, graph),
    )


def _save(members: Sequence[Member], stack: Stack, spaces: Spaces, unit: float) -> SavedEnsemble:
    return SavedEnsemble(
        members=[
            SavedMember(candidate=member.saved, weight=weight / member.spread)
            for member, weight in zip(members, stack.weights, strict=True)
        ],
        bias=stack.bias,
        edge_unit=unit,
        axes=spaces.axes,
        positions=spaces.positions_if_used,
        centers=spaces.centers,
        geometry=spaces.geometry,
    )


def _spaces(
    task: Task, spec: Auto, adjacency: Sparse, plan: Plan, context: Context, random: Generator
) -> Spaces:
    # A node's own voice counts as one edge, so the weights' unit must not matter.
    if (unit := edge_unit(adjacency)) != 1:
        adjacency = in_unit(adjacency, unit)
    diffuse = Diffusion(adjacency, context.ops, context.threads)
    features = axes = None
    if task.views:
        features = Encoder.fit(task.views, spec.normalize).apply(task.views)
        axes = principal_axes(features, plan.job.dimensions, random)
    return Spaces(
        features,
        axes,
        lambda: positions(diffuse, task.nodes, plan.job.dimensions, random),
        adjacency,
        diffuse,
        GEOMETRY,
        centers={},
    )


def _fit(candidates: Sequence[Candidate], bench: Workbench, folds: Folds) -> list[Member]:
    ends = np.cumsum([1, *(candidate.cost for candidate in candidates)], dtype=float)
    ends *= 0.97 / ends[-1]
    members = []
    for candidate, start, stop in zip(candidates, ends, ends[1:], strict=False):
        context = bench.context.within(candidate.name, start, stop)
        fit = candidate.fit(replace(bench, context=context))
        scores, spreads = fit.scores, []
        for run in scores:
            run[:] = center(run)
            spreads.append(spread(run))
            run /= spreads[-1]
        if candidate.teaches:
            bench.teachers[candidate.name] = scores
        held_out = folds.held_out(scores)
        member = Member(candidate, scores[0].copy(), held_out, fit.saved, spreads[0], fit.curve)
        members.append(member)
    return members


def _weigh(members: Sequence[Member], task: Task, folds: Folds, known: Bools) -> Ensemble:
    counts = label_counts(task.train, len(task.classes))
    stacker = Stacker([member.candidate for member in members], counts)
    held_out = np.stack([member.held_out for member in members])
    stack = stacker.fit(held_out, folds.truth)
    scores = [member.scores for member in members]
    correction = size_correction(stack.probabilities(scores), counts)
    stack = replace(stack, bias=stack.bias + correction)
    probabilities = stack.probabilities(scores)
    checked = softmax(np.log(stacker.cross_fit(held_out, folds.truth) + 1e-30) + correction)
    # A blind guess, tilted just enough to name the commonest class.
    probabilities[~known] = 0.99 / len(counts) + 0.01 * probabilities.mean(0, np.float64)
    return Ensemble(stack, probabilities, checked)


def _comparison(
    members: Sequence[Member], first: Ensemble, final: Ensemble, folds: Folds, shares: Floats
) -> dict[str, Any]:
    def accuracy(held_out: Floats) -> float | None:
        return Evidence.of(held_out, folds.truth, shares).accuracy()

    weights = final.stack.weights / final.stack.weights.sum()
    candidates = [
        CandidateScore(
            name=member.candidate.name,
            uses_graph=member.candidate.uses_graph,
            self_trained=member.candidate.self_trained,
            held_out_accuracy=accuracy(member.held_out),
            weight=weight,
        )
        for member, weight in zip(members, weights, strict=True)
    ]
    before, after, gain = accuracy(first.held_out), accuracy(final.held_out), None
    if before is not None and after is not None:
        weight = sum(candidate.weight for candidate in candidates if candidate.self_trained)
        gain = SelfTrainingGain(before=before, after=after, weight=weight)
    curves = [member.curve for member in members if member.curve]
    return {"candidates": candidates, "self_training": gain, "curves": curves}


def _warnings(known: Bools, folds: Folds) -> list[Notice]:
    warnings = unreached_warnings(known)
    if len(folds.nodes) < _FEW_CHECKS:
        detail = (
            f"Only {len(folds.nodes)} labels could be held out and checked, so the confidence and "
            "the estimate are rough. A label can be checked only beside another of its class "
            "and, where nodes have no features, another in its component."
        )
        warnings.append(Notice(code="few_labels_to_check", detail=detail))
    return warnings
