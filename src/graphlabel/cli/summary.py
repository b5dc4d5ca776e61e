"""What a job found, in a few lines."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pyarrow as pa
from rich.table import Column, Table

from graphlabel.client import Result
from graphlabel.client.answers.records import Link, Relation
from graphlabel.client.answers.records import Table as RelatedTable
from graphlabel.client.answers.table_lines import table_lines
from graphlabel.client.terminal import label_words, plain_console, printable
from graphlabel.core.data.tags import split_tags
from graphlabel.core.errors import Notice, list_names
from graphlabel.core.results.auto_metrics import Estimate
from graphlabel.core.results.metrics import Metrics, StageScore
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
    tables: Sequence[RelatedTable]
    links: Sequence[Link]
    separator: str | None
    job_id: str | None = None
    written: str | None = None
    """What to say of labels that were written to a database."""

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
            result.dataset.tables,
            result.dataset.links,
            result.dataset.label_separator,
            job.id,
        )

    def show(self, *, quiet: bool) -> None:
        # The upload's advice to describe the classes is stale once the job has its own warning.
        stale = [warning for warning in self.warnings if warning.code == "no_labels"][:-1]
        for warning in (warning for warning in self.warnings if warning not in stale):
            plain_console(stderr=True).out(f"Warning: {printable(warning.detail)}")
        if not quiet:
            console = plain_console()
            for line in table_lines(self.tables, self.links):
                console.out(line)
            console.print(self._classes())
            facts = filter(None, [*self._facts(), self.written])
            console.out("", *map(printable, facts), sep="\n")

    def _classes(self) -> Table:
        groups = self.labels.group_by(["label", "source"], use_threads=False)
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for row in groups.aggregate([([], "count_all")]).to_pylist():
            tags = split_tags(row["label"], self.separator) if self.separator else None
            for name in tags or [row["label"]]:
                counts[name][row["source"]] += row["count_all"]
        largest = sorted(counts, key=lambda label: (-sum(counts[label].values()), label))
        numbers = (Column(title, justify="right", no_wrap=True) for title in (*_SOURCES, "all"))
        names = Column("tag" if self.separator else "class", overflow="fold")
        table = Table(names, *numbers, box=None, pad_edge=False)
        for label in largest[:_MOST_CLASSES]:
            cells = [counts[label][source] for source in _SOURCES]
            table.add_row(
                printable(label_words(label)), *(f"{cell:,}" for cell in (*cells, sum(cells)))
            )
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
            facts += _estimated(estimate)
        if (baseline := self.metrics.baseline) is not None and not self.separator:
            facts.append(f"Always answering the largest class would score about {baseline:.1%}.")
        facts += [
            f"Estimated average precision for {ranking.label!r}: {ranking.average_precision:.1%}."
            for ranking in self.metrics.ranking
            if self._is_called_rare(ranking.label)
        ]
        return facts + [
            _scored(score)
            for score in self.metrics.stages
            if score.stage == "final" and score.split in ("val", "test")
        ]

    def _is_called_rare(self, label: str) -> bool:
        rare = (warning for warning in self.warnings if warning.code == "rare_class")
        named = f"{'tag' if self.separator else 'class'} {label!r} "
        return any(named in warning.detail for warning in rare)


def _estimated(estimate: Estimate) -> list[str]:
    accuracy = f"{estimate.accuracy:.1%} ({estimate.low:.1%} to {estimate.high:.1%})"
    if estimate.micro_f1 is None:
        return [f"Estimated accuracy: {accuracy}."]
    interval = f"{estimate.micro_f1_low:.1%} to {estimate.micro_f1_high:.1%}"
    return [
        f"Estimated micro-F1: {estimate.micro_f1:.1%} ({interval}).",
        f"Estimated share of nodes whose whole list is right: {accuracy}.",
    ]


def _scored(score: StageScore) -> str:
    labels = f"{score.support:,} {score.split} labels"
    if score.micro_f1 is None:
        return f"Accuracy on {labels}: {score.accuracy:.1%}."
    return f"Micro-F1 on {labels}: {score.micro_f1:.1%}, with {score.accuracy:.1%} wholly right."


def _describe(relation: Relation) -> str:
    direction = "directed" if relation.directed else "undirected"
    columns = f", with the columns {list_names(relation.columns)}" if relation.columns else ""
    return f"The relation {relation.name!r} is {direction}{columns}."
