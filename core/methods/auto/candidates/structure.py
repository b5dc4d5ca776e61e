"""Ridge regression on the spectral embedding, for a graph whose nodes have no features."""

from typing import Literal

import numpy as np

from graphlabel.core.arrays import Floats
from graphlabel.core.methods.auto.candidate import (
    Candidate,
    Fit,
    SavedCandidate,
    Vicinity,
    Workbench,
)
from graphlabel.core.methods.auto.inputs.structure import Structure
from graphlabel.core.methods.auto.learners.ridge import Examples, Linear, ridge
from graphlabel.core.saved.records import Array
from graphlabel.core.specs.footprint import Footprint

# In a sparser graph it adds nothing to the positions and to label propagation.
_LEAST_MEAN_DEGREE = 20


class SavedStructureRidge(SavedCandidate):
    kind: Literal["structure_ridge"] = "structure_ridge"
    structure: Structure
    weights: Array
    bias: Array

    def scores(self, vicinity: Vicinity) -> Floats:
        return Linear(self.weights, self.bias)(self.structure.rows_of_new_nodes(vicinity))


class StructureRidge(Candidate):
    """In a dense graph a few steps reach everything, and the positions blur what this keeps."""

    name = "ridge_structure"
    saved_form = SavedStructureRidge
    usual_prior = 2
    cost = 2

    @property
    def applies(self) -> bool:
        job = self.job
        is_dense = 2 * job.shape.edges >= _LEAST_MEAN_DEGREE * job.shape.nodes
        return is_dense and not job.has_features and not job.is_large

    def memory(self, sizes: Footprint) -> int:
        return 5 * sizes.columns(self.job.dimensions)

    def fit(self, bench: Workbench) -> Fit:
        random = np.random.default_rng(self.job.spec.seed)
        structure, rows = Structure.fit(bench.spaces, self.job.dimensions, random)
        models = bench.for_each_run(lambda targets: ridge(Examples(rows, targets, bench.classes)))
        scores = [model(rows[bench.nodes_to_score(run)]) for run, model in enumerate(models)]
        return Fit(scores, SavedStructureRidge(structure=structure, **vars(models[0])))
