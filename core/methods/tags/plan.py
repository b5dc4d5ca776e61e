"""Which candidates a job on tags tries, and the memory that they take together."""

from dataclasses import dataclass
from typing import Self

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.methods.auto.workload import Workload
from graphlabel.core.methods.tags.candidate import TagCandidate
from graphlabel.core.methods.tags.candidates import REGISTRY
from graphlabel.core.specs.methods import Auto


@dataclass(frozen=True)
class TagPlan:
    job: Workload
    candidates: list[TagCandidate]

    @classmethod
    def of(cls, shape: DatasetShape, spec: Auto, reads_sentences: bool) -> Self:
        job = Workload(shape, spec, reads_sentences)
        candidates = (make(job) for make in REGISTRY if shape.train or not make.needs_labels)
        return cls(job, [candidate for candidate in candidates if candidate.applies])
