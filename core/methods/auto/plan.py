"""Which candidates a job tries, and the memory that they take together."""

from dataclasses import dataclass

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.methods.auto.candidate import Candidate, Job
from graphlabel.core.methods.auto.candidates import REGISTRY
from graphlabel.core.specs.footprint import Footprint
from graphlabel.core.specs.methods import Auto


@dataclass(frozen=True)
class Plan:
    job: Job
    candidates: list[Candidate]

    def memory(self, sizes: Footprint) -> int:
        job, shape = self.job, self.job.shape
        inputs = 2 * sizes.features + 16 * sizes.entries
        spaces = 7 * sizes.columns(job.dimensions)
        scores = 7 * job.runs * sizes.probabilities
        columns = sum(view.dimensions for view in shape.views)
        weights = 4 * columns * (4 * job.dimensions + job.runs * (shape.train_classes + 128))
        fitting = max(candidate.memory(sizes) for candidate in self.candidates)
        return inputs + spaces + scores + weights + fitting


def make_plan(shape: DatasetShape, spec: Auto) -> Plan:
    job = Job(shape, spec)
    candidates = (make(job) for make in REGISTRY)
    return Plan(job, [candidate for candidate in candidates if candidate.applies])
