"""The answer to `predict`, worked out and written in a child process of `model_hosts`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from graphlabel import ingest
from graphlabel.api.errors.validation import parse_json
from graphlabel.api.serving.added_nodes import Added, added_for
from graphlabel.api.serving.loaded_model import LoadedModel
from graphlabel.core.arrays import Ints
from graphlabel.core.data.new_nodes import Prediction
from graphlabel.core.data.tags import split_tags
from graphlabel.store.files.rows import rounded
from graphlabel.store.projects.answers import RoundJob

_VALUES_IN_A_BATCH = 50_000
_MOST_BYTES_IN_MEMORY = 4 << 20
# What a light call may ask for: the new nodes times the values that each takes.
_MOST_LIGHT_VALUES = 500_000


class TooHeavyError(Exception):
    """A short request can still be much work, if the model has many columns or classes."""


def predict(
    model: LoadedModel,
    document: bytes,
    limits: ingest.Limits,
    with_probabilities: bool,
    as_round: RoundJob | None,
    overflow: Path,
    is_heavy: bool,
) -> bytes | None:
    """The JSON of `Predictions`, or of a project's, or None if it was written to `overflow`."""
    body = parse_json(ingest.NewNodesBody, document, limits=limits)
    related = None
    if known := model.known_rows:
        nodes = as_round.project.nodes if as_round else model.job.nodes
        related = ingest.read_related_request(body, known, model.encoding, limits, nodes)
        body = related.body
    values = ingest.values_of_new_nodes(body, model.dataset, len(model.record.classes))
    limits.check("new_values", values, "The number of new nodes times their columns and classes")
    if not is_heavy and len(body.nodes) + len(body.rescore) > 1 and values > _MOST_LIGHT_VALUES:
        raise TooHeavyError
    reading = body, model.dataset, model.encoding, limits
    added = added_for(model, as_round.project, body, related, limits) if as_round else Added()
    if added.nodes:
        new_nodes, asked = ingest.read_beside_added(*reading, added.nodes, model.known_nodes)
    else:
        new_nodes = ingest.read_new_nodes(*reading, known=model.known_nodes)
        asked = np.arange(len(body.nodes) + len(body.rescore))
    if related:
        rows, warnings = related.linked(added.rows)
        new_nodes = replace(new_nodes, related=rows, warnings=[*new_nodes.warnings, *warnings])
    prediction = model.predictor.predict(new_nodes)
    rest: dict[str, Any] = {"warnings": [*prediction.warnings, *new_nodes.warnings]}
    if as_round:
        prediction = _with_present_names(prediction, as_round)
        rest["job_id"] = model.job.id
    rescored = [model.dataset.node_ids[node] for node in new_nodes.rescore.tolist()]
    batches = _rows([*new_nodes.node_ids, *rescored], prediction, asked, with_probabilities)
    return _kept_or_written(_json_pieces(batches, rest), overflow)


def _with_present_names(prediction: Prediction, as_round: RoundJob) -> Prediction:
    """Classes that now have one name share their probability. Such tags have the greatest."""
    if not (renamed := as_round.present_names()):
        return prediction
    names = [renamed.get(name, name) for name in prediction.probability_names]
    classes = tuple(sorted(set(names)))
    places = np.array([classes.index(name) for name in names])
    probabilities = np.zeros((len(prediction.targets), len(classes)), np.float32)
    if prediction.separator:
        np.maximum.at(probabilities.T, places, prediction.probabilities.T)
        lists = tuple(map(as_round.renamed, prediction.classes))
        return replace(prediction, classes=lists, tags=classes, probabilities=probabilities)
    np.add.at(probabilities.T, places, prediction.probabilities.T)
    targets = places[prediction.targets]
    confidence = probabilities[np.arange(len(targets)), targets].clip(max=1)
    return replace(
        prediction,
        classes=classes,
        targets=targets,
        confidence=confidence,
        probabilities=probabilities,
    )


def _rows(
    node_ids: Sequence[str], prediction: Prediction, asked: Ints, with_probabilities: bool
) -> Iterator[list[dict[str, Any]]]:
    """Each `asked` row as the dict of a `PredictedRow`, a batch at a time."""
    names, separator = prediction.probability_names, prediction.separator
    size = max(1, _VALUES_IN_A_BATCH // (5 + len(names) * with_probabilities))
    for start in range(0, len(asked), size):
        batch = asked[start : start + size]
        labels = [prediction.classes[target] for target in prediction.targets[batch]]
        lists = {"labels": [split_tags(each, separator) for each in labels]} if separator else {}
        columns: dict[str, Sequence[Any]] = {
            "node_id": [node_ids[row] for row in batch.tolist()],
            "label": labels,
            **lists,
            "confidence": rounded(prediction.confidence[batch]).tolist(),
            "source": ["predicted"] * len(batch),
            "novelty": rounded(prediction.novelty[batch]).tolist(),
        }
        if with_probabilities:
            rows = rounded(prediction.probabilities[batch]).tolist()
            columns["probabilities"] = [dict(zip(names, row, strict=True)) for row in rows]
        yield [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _json_pieces(batches: Iterator[list[Any]], rest: Mapping[str, Any]) -> Iterator[bytes]:
    yield b'{"items":['
    for number, batch in enumerate(batches):
        yield b"," * (number > 0) + to_json(batch, inf_nan_mode="null")[1:-1]
    yield b"]," + to_json(rest)[1:]


def _kept_or_written(pieces: Iterator[bytes], overflow: Path) -> bytes | None:
    kept = bytearray()
    for piece in pieces:
        kept += piece
        if len(kept) > _MOST_BYTES_IN_MEMORY:
            with open(overflow, "xb", opener=lambda path, how: os.open(path, how, 0o600)) as file:
                file.write(kept)
                file.writelines(pieces)
            return None
    return bytes(kept)
