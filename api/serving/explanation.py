"""The answer to `explanation`, worked out in a child process of `model_hosts`."""

from typing import Any

from graphlabel import ingest
from graphlabel.api.schemas.explanations import (
    Example,
    Explanation,
    WeighedFeature,
    WeighedNeighbor,
)
from graphlabel.api.serving.loaded_model import LoadedModel
from graphlabel.api.serving.neighborhood import given_label


def explain(model: LoadedModel, node: int, limit: int) -> Explanation:
    dataset, results, datasets = model.dataset, model.store.results, model.store.datasets
    stored = datasets.nodes(datasets.get(model.job.dataset_id))

    def attributes(nodes: list[int]) -> list[dict[str, Any]]:
        table = stored.attributes(nodes) if nodes else None
        return [{} for _ in nodes] if table is None else list(table.to_pylist())

    own = results.labels_at(model.job, [node])[0]
    removers = ingest.feature_removers(dataset, model.encoding, node, attributes([node])[0])
    found = model.predictor.explain(node, own["label"], limit=limit, removers=removers)
    examples = zip(found.examples.items(), attributes(list(found.examples)), strict=True)
    rows = results.labels_at(model.job, list(found.neighbors)) if found.neighbors else []
    return Explanation(
        node_id=own["node_id"],
        label=found.label,
        confidence=own["confidence"],
        examples=[
            Example(
                node_id=dataset.node_ids[other],
                label=found.label,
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
    )


def _shortened(weight: float) -> float:
    """To significant digits, since a sure answer has tiny weights that still tell things apart."""
    return float(f"{weight:.4g}")
