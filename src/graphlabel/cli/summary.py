"""What a job found, in a few lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pyarrow as pa
from rich.table import Column, Table

from graphlabel.client import Result
from graphlabel.client.answers.records import Relation
from graphlabel.client.terminal import plain_console, printable
from graphlabel.core.errors import Notice, list_names
from graphlabel.core.results.metrics import Metrics
from graphlabel.core.results.result import TextEncoding

_SOURCES = ("given", "pseudo", "predicted")
_MOST_CLASSES = 20


@dataclass(frozen=True)
class Summary:
    method: str
    labels: pa.Table
    metrics: Metrics
    warnings: Sequence[Notice]
    text_encoder: TextEncoding | None
    relations: Sequence[Relation]
    job_id: str | None = None

    @classmethod
    def of(cls, result: Result) -> Self:
        job, labels = result.job, result.labels().to_arrow()
        return cls(
            job.spec["method"],
            labels,
            result.metrics,
            result.warnings,
            job.text_encoder,
            result.dataset.relations,
            job.id,
        )

    def show(self, *, quiet: bool) -> None:
        # The upload's advice to describe the classes is stale once the job has its own warning.
        stale = [warning for warning in self.warnings if warning.code == "no_labels"][:-1]
        for warning in (warning for warning in self.warnings if warning not in stale):
            plain_console(stderr=True).out(f"Warning: {printable(warning.detail)}")
        if not quiet:
            console = plain_console()
            console.print(self._classes())
            console.out("", *map(printable, self._facts()), sep="\n")

    def _classes(self) -> Table:
        groups = self.labels.group_by(["label", "source"], use_threads=False)
        counts: dict[str, dict[str, int]] = {}
        for row in groups.aggregate([([], "count_all")]).to_pylist():
            counts.setdefault(row["label"], {})[row["source"]] = row["count_all"]
        largest = sorted(counts, key=lambda label: (-sum(counts[label].values()), label))
        numbers = (Column(title, justify="right", no_wrap=True) for title in (*_SOURCES, "all"))
        table = Table(Column("class", overflow="fold"), *numbers, box=None, pad_edge=False)
        for label in largest[:_MOST_CLASSES]:
            cells = [counts[label].get(source, 0) for source in _SOURCES]
            table.add_row(printable(label), *(f"{cell:,}" for cell in (*cells, sum(cells))))
        if len(largest) > _MOST_CLASSES:
            table.add_row(f"and {len(largest) - _MOST_CLASSES:,} more")
        return table

    def _facts(self) -> list[str]:
        job = f", as the job {self.job_id}" if self.job_id else ""
        facts = [f"Labelled {len(self.labels):,} nodes with {self.method}{job}."]
        facts += [_describe(each) for each in self.relations if each.directed or each.columns]
        if encoder := self.text_encoder:
            facts.append(f"Text encoder: {encoder.model}, revision {encoder.revision}.")
        if estimate := self.metrics.estimate:
            interval = f"{estimate.low:.1%} to {estimate.high:.1%}"
            facts.append(f"Estimated accuracy: {estimate.accuracy:.1%} ({interval}).")
        if (baseline := self.metrics.baseline) is not None:
            facts.append(f"Always answering the largest class would score about {baseline:.1%}.")
        facts += [
            f"Estimated average precision for {ranking.label!r}: {ranking.average_precision:.1%}."
            for ranking in self.metrics.ranking
            if self._is_called_rare(ranking.label)
        ]
        return facts + [
            f"Accuracy on {score.support:,} {score.split} labels: {score.accuracy:.1%}."
            for score in self.metrics.stages
            if score.stage == "final" and score.split in ("val", "test")
        ]

    def _is_called_rare(self, label: str) -> bool:
        rare = (warning for warning in self.warnings if warning.code == "rare_class")
        return any(f"class {label!r} " in warning.detail for warning in rare)


def _describe(relation: Relation) -> str:
    direction = "directed" if relation.directed else "undirected"
    columns = f", with the columns {list_names(relation.columns)}" if relation.columns else ""
    return f"The relation {relation.name!r} is {direction}{columns}."
