"""Which candidates a job on tags tries, and the memory that they take together."""

from dataclasses import dataclass
from typing import Self

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.methods.auto.workload import Workload
from graphlabel.core.methods.tags.candidate import TagCandidate
from graphlabel.core.methods.tags.candidates import REGISTRY
from graphlabel.core.methods.tags.folds import most_checks
from graphlabel.core.methods.tags.inputs import TagSpace
from graphlabel.core.specs.footprint import Footprint
from graphlabel.core.specs.methods import Auto

_BLOCKS = 150 * 2**20


@dataclass(frozen=True)
class TagPlan:
    job: Workload
    candidates: list[TagCandidate]

    @classmethod
    def of(cls, shape: DatasetShape, spec: Auto, reads_sentences: bool) -> Self:
        job = Workload(shape, spec, reads_sentences)
        candidates = (make(job) for make in REGISTRY if shape.train or not make.needs_labels)
        return cls(job, [candidate for candidate in candidates if candidate.applies])

    def reads(self, space: TagSpace) -> bool:
        return any(candidate.space == space for candidate in self.candidates)

    def memory(self, sizes: Footprint) -> int:
        """Only the probabilities are ever whole: scores are made a few nodes at a time."""
        job, shape, tags = self.job, self.job.shape, self.job.shape.train_classes
        checked = 4 * tags * min(shape.train + shape.val, 2 * most_checks(tags))
        widest = min(max(sizes.dimensions * bool(shape.views), 2 * job.profile_columns, 300), 2000)
        fitting = 12 * widest * (shape.train + widest)
        answering = 3 * sizes.probabilities + sizes.columns(100)
        held = self._inputs_memory(sizes) + (len(self.candidates) + 4) * checked + _BLOCKS
        return held + max(fitting, (len(self.candidates) + 6) * checked, answering)

    def _inputs_memory(self, sizes: Footprint) -> int:
        job, shape = self.job, self.job.shape
        texts = sum(view.text_columns for view in shape.views) * job.reads_sentences
        spaces = 4 + sum(bool(each.space) and each.uses_graph for each in self.candidates)
        columns = spaces * job.dimensions + 3 * job.profile_columns * job.has_profiles
        of_text = sizes.columns(1536 * texts) + sizes.neighbor_search() if texts else 0
        of_edges = 16 * sizes.entries + sum(
            e.rows * (50 + 24 * len(e.columns)) for e in shape.edge_rows
        )
        of_tables = job.related.memory() if job.related else 0
        return 3 * sizes.features + sizes.columns(columns) + of_text + of_edges + of_tables
