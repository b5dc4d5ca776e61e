"""A whole stored model: a method's record, and how the dataset was prepared for it."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from pydantic import SerializeAsAny

from graphlabel.core.arrays import Floats, Ints, Sparse
from graphlabel.core.data.task import Task
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.features.neighbors import NeighborRule
from graphlabel.core.features.normalization import Scaler
from graphlabel.core.results.result import TrainedModel
from graphlabel.core.saved.arrivals import Arrivals, TrainingData
from graphlabel.core.saved.envelope import Envelope
from graphlabel.core.saved.packing import split_off_arrays, with_arrays
from graphlabel.core.saved.records import (
    JOINING,
    NOVELTY,
    Array,
    BuiltGraph,
    JoiningRules,
    NoveltyRules,
    Record,
    SavedScaler,
)
from graphlabel.core.specs.methods import Normalize

FORMAT_VERSION = 2

Answerer = Callable[[Arrivals], Floats]
"""Gives probabilities of [new nodes, classes]. A node that it cannot judge may get zeros."""


class _UnknownKindError(LookupError):
    pass


class SavedMethod(Record):
    kind: str

    @abstractmethod
    def restore(self, data: TrainingData) -> Answerer: ...


class SavedEncoder(Record):
    name: str
    revision: str


class SavedModel(Record):
    format_version: int
    classes: Sequence[str]
    normalize: Normalize
    graph: BuiltGraph | None
    """The one graph over all views, if the method built one."""
    method: SerializeAsAny[SavedMethod]
    joining: JoiningRules = JoiningRules()
    novelty: NoveltyRules = NoveltyRules()
    scalers: Sequence[SavedScaler] | None = None
    """For each view, in the dataset's order. Format 1 has none: they are fitted on loading."""
    envelopes: Sequence[Envelope] | None = None
    """Likewise."""
    text_encoder: SavedEncoder | None = None
    """What made the vectors of the text columns, and so must make those of new nodes."""
    costs: Array | None = None
    """What each class's probability is multiplied by, before the greatest is the answer."""
    blind_guess: Array | None = None
    """The probabilities for a node that the model cannot judge. By default they are even."""
    seeds: Array | None = None
    """[2, count]: the nodes that stood in for classes without labels, and their classes."""

    def pack(self) -> TrainedModel:
        return TrainedModel(*split_off_arrays(self.model_dump()))

    @classmethod
    def unpack(cls, model: TrainedModel, methods: Sequence[type[SavedMethod]]) -> Self:
        """`methods` are the records that the stored method may be one of."""
        if model.config["format_version"] <= FORMAT_VERSION:
            with suppress(_UnknownKindError):
                stored = with_arrays(model.config, model.arrays)
                return cls.model_validate(stored | {"method": read_kind(stored["method"], methods)})
        detail = "This model was stored by a later release of graphlabel. Upgrade to use it."
        raise InvalidInputError("model_too_new", detail)


def save_model(
    method: SavedMethod,
    task: Task,
    normalize: Normalize,
    graph: tuple[Sparse, NeighborRule | None] | None = None,
    **of_auto: Floats | Ints,
) -> TrainedModel:
    """`graph` is what `graph_and_rule` gave. An uploaded one stays with the dataset.

    `of_auto` are the fields of `SavedModel` that only `auto` sets.
    """
    views = task.views.values()
    envelopes = [Envelope.around(view, Scaler.fit(view, "auto")) for view in views]
    return SavedModel(
        format_version=FORMAT_VERSION,
        classes=task.classes,
        normalize=normalize,
        graph=BuiltGraph.of(graph[0], graph[1]) if graph and graph[1] else None,
        method=method,
        joining=JOINING,
        novelty=NOVELTY,
        scalers=[
            envelope.scaler if normalize == "auto" else SavedScaler.of(Scaler.fit(view, normalize))
            for view, envelope in zip(views, envelopes, strict=True)
        ],
        envelopes=envelopes,
        **of_auto,
    ).pack()


def read_kind(stored: Mapping[str, Any], records: Sequence[type[Record]]) -> Record:
    """The one of these records whose `kind` is the stored one."""
    for record in records:
        if record.model_fields["kind"].default == stored["kind"]:
            return record.model_validate(stored)
    raise _UnknownKindError(stored["kind"])
