"""Which candidates a job tries, and the memory that they take together."""

from dataclasses import dataclass

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.methods.auto.candidate import Candidate
from graphlabel.core.methods.auto.candidates import REGISTRY
from graphlabel.core.methods.auto.workload import Workload
from graphlabel.core.specs.footprint import Footprint
from graphlabel.core.specs.methods import Auto


@dataclass(frozen=True)
class Plan:
    job: Workload
    candidates: list[Candidate]

    def memory(self, sizes: Footprint) -> int:
        job, shape = self.job, self.job.shape
        inputs = 2 * sizes.features + 16 * sizes.entries
        spaces = 8 * sizes.columns(job.dimensions)
        scores = 7 * job.runs * sizes.probabilities
        columns = sum(view.dimensions for view in shape.views)
        weights = 4 * columns * (4 * job.dimensions + job.runs * (shape.train_classes + 128))
        fitting = max(candidate.memory(sizes) for candidate in self.candidates)
        if job.reads_sentences:
            texts = sum(view.text_columns for view in shape.views)
            inputs += 3 * sizes.columns(512 * texts) + sizes.neighbor_search()
        # An edge row is held as it was sent and once on each side.
        inputs += sum(each.rows * (50 + 24 * len(each.columns)) for each in shape.edge_rows)
        inputs += 4 * shape.edges + 2 * sizes.columns(sum(view.columns for view in shape.views))
        return inputs + spaces + scores + weights + fitting


def make_plan(shape: DatasetShape, spec: Auto, reads_sentences: bool) -> Plan:
    job = Workload(shape, spec, reads_sentences)
    candidates = (make(job) for make in REGISTRY)
    return Plan(job, [candidate for candidate in candidates if candidate.applies])
