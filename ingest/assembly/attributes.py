"""The raw columns that are kept for people to read, in the order of the nodes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.data.labels import UNLABELED, Labels
from graphlabel.core.errors import Notice
from graphlabel.ingest.interpretation.attributes import most_attributes
from graphlabel.ingest.interpretation.draft import NodeAttribute
from graphlabel.ingest.messages import examples

_EQUAL_BY_CHANCE = 20


def in_node_order(attributes: Sequence[NodeAttribute], ids: pa.Array) -> pa.Table | None:
    columns = {each.name: each.texts_of(ids) for each in _kept(attributes, len(ids))}
    return pa.table(columns) if columns else None


def copies_of_labels(
    attributes: Sequence[NodeAttribute], ids: pa.Array, labels: Labels
) -> list[Notice]:
    """Warn of features that equal every label, whichever file the labels came in."""
    labeled = np.flatnonzero(labels.targets != UNLABELED)
    if len(labels.classes) < 2 or not attributes:
        return []
    labeled_ids, wanted = ids.take(labeled), pa.array(labels.classes).take(labels.targets[labeled])
    copies = [
        each.name
        for each in _kept(attributes, len(ids))
        if each.encoding == "category" or (each.encoding and len(labeled) > _EQUAL_BY_CHANCE)
        if pc.all(pc.equal(each.texts_of(labeled_ids), wanted), skip_nulls=False).as_py()
    ]
    detail = (
        f"The features {examples(copies)} equal the label of every labelled node, so scores will "
        "look too good. If they are the labels, name them in the option ignore_columns."
    )
    return [Notice(code="labels_in_features", detail=detail)] if copies else []


def _kept(attributes: Sequence[NodeAttribute], nodes: int) -> list[NodeAttribute]:
    """If there are too many, texts go first wherever they stand, since reviewers must read them."""
    ranked = sorted(attributes, key=lambda each: each.encoding != "text")
    kept = set(ranked[: most_attributes(nodes)])
    return [each for each in attributes if each in kept]
