"""Results as the tables that users read, with names in place of positions."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.labels import UNLABELED, Labels, Split
from graphlabel.core.results.result import Result, Review, Source
from graphlabel.store.files.rows import rounded

_SOURCES = [source.name.lower() for source in Source]
_SPLITS = [split.name.lower() for split in Split]


def node_id_array(dataset: Dataset) -> pa.Array:
    return pa.array(dataset.node_ids, pa.large_string())


def label_table(node_ids: pa.Array, result: Result) -> pa.Table:
    return answer_table(node_ids, result.classes, result.targets, result.confidence, result.sources)


def answer_table(
    node_ids: pa.Array, classes: Sequence[str], targets: Ints, confidence: Floats, sources: Ints
) -> pa.Table:
    return pa.table(
        {
            "node_id": node_ids,
            "label": _named(targets, classes),
            "confidence": rounded(confidence),
            "source": _named(sources, _SOURCES),
        }
    )


def given_table(labels: Labels) -> pa.Table:
    """Each node's real label and its split. A pseudo-label that was uploaded is not one."""
    has_none = (labels.targets == UNLABELED) | labels.machine_made
    return pa.table(
        {
            "given_label": _named(labels.targets, labels.classes, has_none),
            "given_split": _named(labels.splits, _SPLITS, has_none),
        }
    )


def expanded_table(node_ids: pa.Array, result: Result) -> pa.Table:
    """The given labels, which have no rank, and then the pseudo-labels from rank 1 on."""
    given, expansion = np.flatnonzero(result.sources == Source.GIVEN), result.expansion
    ranks = np.arange(-len(given), len(expansion.nodes)) + 1
    is_given = ranks < 1
    nodes = np.r_[given, expansion.nodes].astype(np.int64)
    targets = np.r_[result.targets[given], expansion.targets].astype(np.int64)
    # A list of tags has no column of probabilities, and no second stage overrules it.
    confidence = (
        result.confidence[nodes] if result.separator else result.probabilities[nodes, targets]
    )
    return pa.table(
        {
            "node_id": node_ids.take(nodes),
            "label": _named(targets, result.classes),
            "source": _named(np.where(is_given, Source.GIVEN, Source.PSEUDO), _SOURCES),
            "rank": pa.array(ranks, mask=is_given),
            "score": pa.array(np.r_[np.zeros(len(given)), expansion.scores], mask=is_given),
            "confidence": rounded(np.where(is_given, 1, confidence)),
        }
    )


def with_pseudo_labels(labels: pa.Table, result: Result) -> pa.Table:
    """The label table, with each node's place in the expanded set if it has one."""
    expansion = result.expansion
    places = np.full(len(labels), -1)
    places[expansion.nodes] = np.arange(len(expansion.nodes))
    place = pa.array(places, mask=places < 0)
    return (
        labels.append_column("pseudo_label", _named(expansion.targets, result.classes).take(place))
        .append_column("rank", pa.array(places + 1, mask=places < 0))
        .append_column("score", pa.array(expansion.scores, pa.float64()).take(place))
    )


def review_tables(dataset: Dataset, classes: Sequence[str], review: Review) -> dict[str, pa.Table]:
    node_ids, given = node_id_array(dataset), dataset.labels
    suspects = {
        "node_id": node_ids.take(review.suspects),
        "label": _named(given.targets[review.suspects], given.classes),
        "suggested_label": _named(review.suggested_targets, classes),
        "score": review.suspect_scores.astype(np.float64),
    }
    suggestions = {
        "node_id": node_ids.take(review.suggestions),
        "score": review.suggestion_scores.astype(np.float64),
    }
    return {"suspects": pa.table(suspects), "suggestions": pa.table(suggestions)}


def without_dictionaries(table: pa.Table) -> pa.Table:
    """Reading any row of a file reads its dictionaries, and each node may have its own list."""
    return table.cast(
        pa.schema(
            each.with_type(pa.string()) if pa.types.is_dictionary(each.type) else each
            for each in table.schema
        )
    )


def _named(
    positions: Ints, names: Sequence[str], is_null: Bools | None = None
) -> pa.DictionaryArray:
    indices = pa.array(positions.astype(np.int32), mask=is_null)
    return pa.DictionaryArray.from_arrays(indices, pa.array(names, pa.string()))
