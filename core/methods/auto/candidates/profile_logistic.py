"""Logistic regression on a node's profile, with each column both as a value and as a rank."""

from typing import Literal, Self

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.methods.auto.candidate import (
    Candidate,
    Fit,
    SavedCandidate,
    Vicinity,
    Workbench,
)
from graphlabel.core.methods.auto.inputs.profiles import Part
from graphlabel.core.methods.auto.learners.logistic import logistic
from graphlabel.core.methods.auto.learners.ridge import Examples, Linear
from graphlabel.core.saved.records import Array, Record
from graphlabel.core.specs.footprint import Footprint

_QUANTILES = 128
_ROWS_THAT_FIND_SCALES = 20_000
_FARTHEST = 4
_LANDMARKS = 300
_MOST_NODES_FOR_A_FAST_KERNEL = 30_000


class Scales(Record):
    mean: Array
    spread: Array
    farthest: float
    """In units of `spread`. An outlier would otherwise decide a linear model's answer alone."""
    quantiles: Array

    @classmethod
    def fit(cls, values: Floats) -> Self:
        sample = values[np.random.default_rng(0).permutation(len(values))[:_ROWS_THAT_FIND_SCALES]]
        least, greatest = sample.min(0), sample.max(0)
        # Divided by its deviation, a rare flag would count as much as a common one.
        is_flag = ((sample == least) | (sample == greatest)).all(0)
        spread = np.where(is_flag, (greatest - least) / 1.5, sample.std(0, np.float64))
        places = np.linspace(0, len(sample) - 1, _QUANTILES).astype(int)
        return cls(
            mean=sample.mean(0, np.float64).astype(np.float32),
            spread=np.where(spread > 1e-20, spread, np.inf).astype(np.float32),
            farthest=_FARTHEST,
            quantiles=np.sort(sample, axis=0)[places].T.copy(),
        )

    def apply(self, values: Floats) -> Floats:
        ranks = np.empty(values.shape, np.float32, order="F")
        for rank, column, quantiles in zip(
            ranks.T, np.ascontiguousarray(values.T), self.quantiles, strict=True
        ):
            below = quantiles.searchsorted(column)
            # A value that equals some quantiles ranks in their middle.
            next_up = below.clip(max=len(quantiles) - 1)
            ends = quantiles.searchsorted(quantiles, "right")[next_up]
            rank[:] = below + np.where(quantiles[next_up] == column, ends, below)
        # Ranks that are evenly spread then have a deviation of 1, as the values do.
        ranks = (ranks / self.quantiles.shape[1] - 1) * np.float32(3**0.5)
        scaled = ((values - self.mean) / self.spread).clip(-self.farthest, self.farthest)
        return np.hstack([scaled, ranks])


class Landmarks(Record):
    """Nyström's features for a Gaussian kernel: how near a row lies to each of some rows."""

    rows: Array
    sharpness: float
    whitening: Array

    @classmethod
    def fit(cls, values: Floats) -> Self:
        order = np.random.default_rng(0).permutation(len(values))
        sharpness = 0.5 / max(float(values[order[:_ROWS_THAT_FIND_SCALES]].var(0).sum()), 1e-6)
        rows = values[order[:_LANDMARKS]]
        eigenvalues, vectors = np.linalg.eigh(_kernel(rows, rows, sharpness).astype(np.float64))
        whitening = (vectors / np.sqrt(eigenvalues.clip(1e-3))).astype(np.float32)
        return cls(rows=rows, sharpness=sharpness, whitening=whitening)

    def apply(self, values: Floats) -> Floats:
        features: Floats = _kernel(values, self.rows, self.sharpness) @ self.whitening
        return features


def _kernel(first: Floats, second: Floats, sharpness: float) -> Floats:
    squares = np.square(first).sum(1)[:, None] + np.square(second).sum(1) - 2 * first @ second.T
    nearness: Floats = np.exp(-sharpness * np.maximum(squares, 0))
    return nearness


class SavedProfileLogistic(SavedCandidate):
    kind: Literal["profile_logistic"] = "profile_logistic"
    part: Part
    scales: Scales
    landmarks: Landmarks | None
    weights: Array
    bias: Array

    def scores(self, vicinity: Vicinity) -> Floats:
        values = self.scales.apply(getattr(vicinity.profiles, self.part))
        values = self.landmarks.apply(values) if self.landmarks else values
        return Linear(self.weights, self.bias)(values)


class ColumnsLogistic(Candidate):
    name = "logistic_columns"
    saved_form = SavedProfileLogistic
    reads_profiles = True
    part: Part = "own"
    looseness: float = 1.5
    usual_prior = 1.5
    is_curved = False

    @property
    def applies(self) -> bool:
        return self.job.has_profiles and self.job.affords_iterating

    def memory(self, sizes: Footprint) -> int:
        return 5 * sizes.columns(self.job.profile_columns)

    def fit(self, bench: Workbench) -> Fit:
        profiles = getattr(bench.profiles, self.part)
        scales = Scales.fit(profiles)
        values = scales.apply(profiles)
        landmarks = Landmarks.fit(values) if self.is_curved else None
        values = landmarks.apply(values) if landmarks else values

        def fit_run(targets: Ints) -> Linear:
            return logistic(Examples(values, targets, bench.classes), self.looseness)

        models = bench.for_each_run(fit_run)
        scores = [model(values[bench.nodes_to_score(run)]) for run, model in enumerate(models)]
        saved = SavedProfileLogistic(
            part=self.part, scales=scales, landmarks=landmarks, **vars(models[0])
        )
        return Fit(scores, saved)


class NeighborsLogistic(ColumnsLogistic):
    name = "logistic_neighbors"
    part: Part = "whole"

    @property
    def applies(self) -> bool:
        return super().applies and bool(self.job.shape.edges)


class MeansLogistic(NeighborsLogistic):
    name = "logistic_means"
    part = "with_means"


class KernelLogistic(ColumnsLogistic):
    name = "logistic_kernel"
    part = "whole"
    looseness = 3
    usual_prior = 0.7
    is_curved = True

    @property
    def applies(self) -> bool:
        most_nodes = _MOST_NODES_FOR_A_FAST_KERNEL if self.job.spec.effort == "fast" else np.inf
        return super().applies and not self.job.is_large and self.job.shape.nodes <= most_nodes

    def memory(self, sizes: Footprint) -> int:
        return super().memory(sizes) + 4 * sizes.columns(_LANDMARKS)


class DegreesLogistic(ColumnsLogistic):
    """Hubs, sources and sinks. It has so few columns that a dozen labels can fit it."""

    name = "logistic_degrees"
    part = "degrees"
    looseness = 4
    usual_prior = 0.5

    @property
    def applies(self) -> bool:
        return bool(self.job.shape.edges) and self.job.affords_iterating

    def memory(self, sizes: Footprint) -> int:
        return 0
