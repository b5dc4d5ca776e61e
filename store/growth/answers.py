"""A job's answers for the nodes that a project got after it, kept with the job's results.

Each file is named after the last batch that it has seen. It holds the nodes that were given a row
or an edge since an earlier file's, so the files are read in order and the last answer stands.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.results.result import Source
from graphlabel.store.datasets.nodes import StoredNodes
from graphlabel.store.files.folder import Folder, new_id
from graphlabel.store.queue.jobs import JobRecord
from graphlabel.store.results.arrow_tables import answer_table
from graphlabel.store.results.catalog import Results


@dataclass(frozen=True, eq=False)
class AddedAnswers:
    """Row i is the node at position `job.nodes + i`."""

    batches: int
    labels: pa.Table
    """With the columns of a job's."""
    targets: Ints
    probabilities: Floats

    def first(self, nodes: int) -> Self:
        return type(self)(
            self.batches, self.labels[:nodes], self.targets[:nodes], self.probabilities[:nodes]
        )

    @property
    def nbytes(self) -> int:
        return int(self.labels.nbytes + self.targets.nbytes + self.probabilities.nbytes)


@dataclass(frozen=True)
class AnswerFiles:
    job: JobRecord
    classes: tuple[str, ...]
    folder: Folder

    @classmethod
    def of(cls, results: Results, job: JobRecord, project_id: str) -> Self:
        own = results.folder(job)
        return cls(job, results.classes(job), Folder(own.files, f"{own.path}/added/{project_id}"))

    def batches(self) -> list[int]:
        """The last batch of each file, in order."""
        names = (name.removesuffix(".npz") for name in self.folder.files.names_in(self.folder.path))
        return sorted(int(name) for name in names if name.isdigit())

    def write(self, batch: int, nodes: Ints, targets: Ints, probabilities: Floats) -> None:
        """A file takes its name only when it is whole, as processes may race here or be killed."""
        draft, path = f"draft-{new_id()}", self.folder.path
        self.folder.write_arrays(
            draft, {"nodes": nodes, "targets": targets, "probabilities": probabilities}
        )
        self.folder.files.rename(f"{path}/{draft}.npz", f"{path}/{batch}.npz")

    def read(self, nodes: StoredNodes, known: AddedAnswers | None) -> AddedAnswers | None:
        """`known` is what an earlier call gave, whose files are not read again."""
        later = [batch for batch in self.batches() if not known or batch > known.batches]
        if not later:
            return known
        parts = [self.folder.read_arrays(str(batch)) for batch in later]
        if known:
            rows = {"targets": known.targets, "probabilities": known.probabilities}
            parts.insert(0, {"nodes": self.job.nodes + np.arange(len(known.targets)), **rows})
        positions, targets, probabilities = (
            np.concatenate([part[name] for part in parts])[::-1]
            for name in ("nodes", "targets", "probabilities")
        )
        positions, latest = np.unique(positions, return_index=True)
        if positions[-1] >= nodes.count:
            # Another process has answered for a batch that came just now.
            return known
        targets, probabilities = targets[latest], probabilities[latest]
        confidence = np.minimum(probabilities[np.arange(len(targets)), targets], 1)
        ids = nodes.all_ids[self.job.nodes : self.job.nodes + len(targets)].combine_chunks()
        sources = np.full(len(targets), Source.PREDICTED)
        labels = answer_table(ids, self.classes, targets, confidence, sources)
        return AddedAnswers(later[-1], labels, targets, probabilities)
