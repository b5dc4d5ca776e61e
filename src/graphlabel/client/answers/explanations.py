"""Why a job gave a node its label, as records and as text."""

from typing import Any

from pydantic import Field

from graphlabel.client.answers.records import LabelRow, Record, Tags
from graphlabel.client.terminal import label_words, printable

_LONGEST_LINE = 160


class Example(Record):
    node_id: str
    label: str
    labels: Tags = None
    weight: float
    attributes: dict[str, Any]


class Feature(Record):
    name: str
    value: Any
    weight: float
    column: str | None


class Neighbor(LabelRow):
    given_label: str | None
    weight: float


class SharedRow(Record):
    table: str
    row_id: str | None
    name: str | None
    through: list[str]
    with_label: int
    labeled: int
    weight: float
    text: str


class Explanation(Record):
    node_id: str
    label: str
    labels: Tags = None
    confidence: float
    examples: list[Example]
    features: list[Feature]
    neighbors: list[Neighbor]
    shared_rows: list[SharedRow] = Field(default_factory=list)

    def __str__(self) -> str:
        parts = {
            "Examples": [(e.weight, f"{e.node_id}  {_cells(e.attributes)}") for e in self.examples],
            "Features": [(f.weight, _named(f)) for f in self.features],
            "Neighbours": [
                (n.weight, f"{n.node_id}  {label_words(n.label)}") for n in self.neighbors
            ],
            "Shared rows": [(row.weight, row.text) for row in self.shared_rows],
        }
        answer = f"{'is' if self.labels is None else 'has'} {label_words(self.label)}"
        lines = [f"{self.node_id} {answer}, with confidence {self.confidence:.2f}."]
        for title, rows in parts.items():
            lines += [title] * bool(rows)
            lines += [f"{weight:10.3g}  {text}"[:_LONGEST_LINE].rstrip() for weight, text in rows]
        return "\n".join(map(printable, lines))


def _cells(attributes: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in attributes.items() if value is not None)


def _named(feature: Feature) -> str:
    is_word = feature.column not in (None, feature.name)
    return (
        f"{feature.value!r} in {feature.column}" if is_word else f"{feature.name}={feature.value}"
    )
