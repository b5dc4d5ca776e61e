"""The answer to `explanation`, worked out in a child process of `model_hosts`."""

from dataclasses import replace
from typing import Any

from graphlabel import ingest
from graphlabel.api.schemas.explanations import (
    Example,
    Explanation,
    WeighedFeature,
    WeighedNeighbor,
)
from graphlabel.api.serving.loaded_model import LoadedModel
from graphlabel.api.serving.neighborhood import given_label, own_label
from graphlabel.api.serving.shared_rows import describe_shared_row
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.store import LabelFilter
from graphlabel.store.files.tag_lists import list_field


def explain(model: LoadedModel, node: int, limit: int, label: str | None) -> Explanation:
    dataset, results, datasets = model.dataset, model.store.results, model.store.datasets
    stored = datasets.nodes(model.record)

    def attributes(nodes: list[int]) -> list[dict[str, Any]]:
        table = stored.attributes(nodes) if nodes else None
        return [{} for _ in nodes] if table is None else list(table.to_pylist())

    own = results.labels_at(model.job, [node])[0]
    separator = dataset.labels.separator
    asked, confidence = own["label"], own["confidence"]
    if label is not None:
        asked, confidence = label, _probability(model, own["node_id"], label)
    removers = ingest.feature_removers(dataset, model.encoding, node, attributes([node])[0])
    found = model.predictor.explain(node, asked, limit=limit, removers=removers)
    examples = zip(found.examples.items(), attributes(list(found.examples)), strict=True)
    rows = results.labels_at(model.job, list(found.neighbors)) if found.neighbors else []
    return Explanation(
        node_id=own["node_id"],
        label=found.label,
        **list_field(found.label, separator),
        confidence=confidence,
        examples=[
            Example(
                node_id=dataset.node_ids[other],
                **own_label(dataset.labels, other),
                weight=_shortened(weight),
                attributes=cells,
            )
            for (other, weight), cells in examples
        ],
        features=[
            WeighedFeature(**vars(feature), weight=_shortened(weight))
            for feature, weight in found.features
        ],
        neighbors=[
            WeighedNeighbor(**row | given_label(dataset.labels, other), weight=_shortened(weight))
            for row, (other, weight) in zip(rows, found.neighbors.items(), strict=True)
        ],
        shared_rows=[
            describe_shared_row(
                replace(each, weight=_shortened(each.weight)), model.known_rows, stored
            )
            for each in found.shared_rows
            if model.known_rows
        ],
    )


def _probability(model: LoadedModel, node_id: str, label: str) -> float:
    rows = model.store.results.labels(model.job, LabelFilter([node_id]), probabilities=True)
    probabilities: dict[str, float] = rows.page(1).items[0]["probabilities"]
    if label not in probabilities:
        kind, kinds = ("tag", "tags") if model.dataset.labels.multi_label else ("class", "classes")
        known = list_names(list(probabilities))
        detail = f"The job has no {kind} {label[:100]!r}. Its {kinds} are {known}."
        raise InvalidInputError("unknown_class", detail)
    return probabilities[label]


def _shortened(weight: float) -> float:
    """To significant digits, since a sure answer has tiny weights that still tell things apart."""
    return float(f"{weight:.4g}")
