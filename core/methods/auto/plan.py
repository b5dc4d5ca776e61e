"""Which candidates a job tries, and the memory that they take together."""

from dataclasses import dataclass

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.methods.auto.candidate import Candidate, Workbench
from graphlabel.core.methods.auto.candidates import REGISTRY
from graphlabel.core.methods.auto.candidates.self_trained_ridge import MOST_SELF_TRAINED_ROWS
from graphlabel.core.methods.auto.workload import Workload
from graphlabel.core.resources import NODES_BEYOND_CACHES
from graphlabel.core.shelf import BYTES_WORTH_A_FILE
from graphlabel.core.specs.footprint import Footprint
from graphlabel.core.specs.methods import Auto


@dataclass(frozen=True)
class Plan:
    job: Workload
    candidates: list[Candidate]

    def memory(self, sizes: Footprint) -> int:
        job, shape = self.job, self.job.shape
        is_plain = shape.views and shape.edges and not (job.has_profiles or job.reads_sentences)
        if is_plain and job.spec.effort == "fast" and shape.nodes >= NODES_BEYOND_CACHES:
            return self._memory_of_linear_models(sizes)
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
        inputs += job.related.memory() if job.related else 0
        return inputs + spaces + scores + weights + fitting

    def _memory_of_linear_models(self, sizes: Footprint) -> int:
        """Counted closely, as this decides whether the largest graphs are admitted at all."""
        job, shape, scores = self.job, self.job.shape, sizes.probabilities
        space = sizes.columns(min(job.dimensions, sizes.dimensions + len(shape.views)))
        joined = max(sizes.features, space) + space * (sizes.dimensions >= job.dimensions)
        # A GPU's host normalises the graph, and several relations are summed.
        graphs = 4 + 16 * (sizes.runs_held is not None) + 8 * (shape.relations > 1)
        edges = graphs * sizes.entries + 24 * sum(each.rows for each in shape.edge_rows)
        members = len(self.candidates) * scores * (scores < BYTES_WORTH_A_FILE)
        weights = 4 * sizes.dimensions * (4 * job.dimensions + job.runs * shape.train_classes)
        self_training = (space + 7 * scores) * min(1, MOST_SELF_TRAINED_ROWS / shape.nodes)
        steps = (
            3 * sizes.features,
            3 * space + sizes.columns(15) + 2 * scores,
            2 * space + 6 * scores,
            space + 9 * scores,
            int(Workbench.MOST_RUNS_AT_ONCE * self_training),
        )
        fitting = max(candidate.memory(sizes) for candidate in self.candidates)
        checked = 12 * len(self.candidates) * scores * (shape.train + shape.val) // shape.nodes
        held = joined + space + edges + members + weights + sizes.columns(job.runs)
        return held + max(steps) + max(fitting, checked)


def make_plan(shape: DatasetShape, spec: Auto, reads_sentences: bool) -> Plan:
    job = Workload(shape, spec, reads_sentences)
    candidates = (make(job) for make in REGISTRY)
    fitting = (each for each in candidates if not (job.lacks_graph and each.needs_graph))
    return Plan(job, [candidate for candidate in fitting if candidate.applies])
