"""A job's answers for the nodes that a project got after it, kept with the job's results.

Each file is named after the last batch that it has seen. It holds the nodes that were given a row
or an edge since an earlier file's, so the files are read in order and the last answer stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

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
    probabilities: Floats

    def first(self, nodes: int) -> Self:
        return type(self)(self.batches, self.labels[:nodes], self.probabilities[:nodes])

    @property
    def nbytes(self) -> int:
        return int(self.labels.nbytes + self.probabilities.nbytes)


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

    def write(
        self,
        batch: int,
        nodes: Ints,
        labels: Sequence[str],
        confidence: Floats,
        probabilities: Floats,
    ) -> None:
        """A file takes its name only when it is whole, as processes may race here or be killed."""
        draft, path = f"draft-{new_id()}", self.folder.path
        names, targets = np.unique(np.array(labels, str), return_inverse=True)
        answers = {"targets": targets, "confidence": confidence, "probabilities": probabilities}
        self.folder.write_arrays(draft, {"nodes": nodes, "names": names, **answers})
        self.folder.files.rename(f"{path}/{draft}.npz", f"{path}/{batch}.npz")

    def read(self, nodes: StoredNodes, known: AddedAnswers | None) -> AddedAnswers | None:
        """`known` is what an earlier call gave, whose files are not read again."""
        later = [batch for batch in self.batches() if not known or batch > known.batches]
        if not later:
            return known
        parts = [self._read_file(batch) for batch in later]
        if known:
            positions = self.job.nodes + np.arange(len(known.labels))
            labels = np.asarray(known.labels["label"].cast(pa.string()))
            confidence = np.asarray(known.labels["confidence"])
            parts.insert(0, (positions, labels, confidence, known.probabilities))
        positions, labels, confidence, probabilities = (
            np.concatenate(each)[::-1] for each in zip(*parts, strict=True)
        )
        positions, latest = np.unique(positions, return_index=True)
        if positions[-1] >= nodes.count:
            # Another process has answered for a batch that came just now.
            return known
        names, targets = np.unique(labels[latest], return_inverse=True)
        ids = nodes.all_ids[self.job.nodes : self.job.nodes + len(targets)].combine_chunks()
        sources = np.full(len(targets), Source.PREDICTED)
        table = answer_table(ids, names.tolist(), targets, confidence[latest], sources)
        return AddedAnswers(later[-1], table, probabilities[latest])

    def _read_file(self, batch: int) -> tuple[Ints, NDArray[Any], Floats, Floats]:
        """Its nodes, and their labels, confidence and probabilities."""
        arrays = self.folder.read_arrays(str(batch))
        targets, probabilities = arrays["targets"], arrays["probabilities"]
        if "names" not in arrays:
            # Earlier releases wrote neither, as an answer was always one of the job's classes.
            arrays["names"] = np.array(self.classes)
            arrays["confidence"] = np.minimum(probabilities[np.arange(len(targets)), targets], 1)
        labels = arrays["names"].astype(object)[targets]
        return arrays["nodes"], labels, arrays["confidence"], probabilities
