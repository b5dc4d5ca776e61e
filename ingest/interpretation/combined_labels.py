"""Rows of labels, which may repeat or disagree, as one label for each node."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.core.data.labels import UNLABELED, Labels, Split
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.cells import positions
from graphlabel.ingest.interpretation.draft import LabelRows
from graphlabel.ingest.interpretation.labels import UNSTATED
from graphlabel.ingest.messages import quote


def combine_labels(
    node_ids: pa.Array, parts: Sequence[LabelRows], base: Labels | None = None
) -> Labels:
    """The rows laid over `base`. A model's label never replaces a real label or split."""
    nodes = len(node_ids)
    found = [part.labels.distinct.to_pylist() for part in parts if part.labels is not None]
    classes = sorted(set(base.classes if base else ()).union(*found) - {""})
    stated = {kind: np.full((2, nodes), UNSTATED, np.int32) for kind in ("label", "split")}
    cleared = np.zeros((2, nodes), bool)
    for part in parts:
        at = part.machine_made.astype(int), positions(part.ids.distinct, node_ids)[part.ids.codes]
        if part.labels is not None:
            targets = positions(part.labels.distinct, pa.array(classes, pa.string()))
            _record(stated["label"], at, targets[part.labels.codes], part, "label", classes)
            cleared[at] = True
        split_names = [split.name.lower() for split in Split]
        _record(stated["split"], at, part.splits, part, "split", split_names)

    base = base or Labels(
        (), np.full(nodes, UNLABELED), np.zeros(nodes, np.int8), np.zeros(nodes, bool)
    )
    renumbered = np.append(
        positions(pa.array(base.classes, pa.string()), pa.array(classes, pa.string())), UNLABELED
    )
    (real, made), (real_split, made_split) = stated["label"], stated["split"]
    targets = np.where(cleared[0], real, renumbered[base.targets])
    machine_made = base.machine_made & ~cleared[0]
    splits = np.where(real_split != UNSTATED, real_split, base.splits)
    is_open = ((targets == UNLABELED) | machine_made) & cleared[1]
    targets[is_open], machine_made[is_open] = made[is_open], made[is_open] != UNLABELED
    takes_split = (
        is_open & (real_split == UNSTATED) & (made_split != UNSTATED) & (splits == Split.TRAIN)
    )
    splits[takes_split] = made_split[takes_split]

    used = np.unique(targets[targets != UNLABELED])
    if parts:
        parts[0].context.limits.check("classes", len(used), parts[0].context.file)
    targets = np.where(targets == UNLABELED, UNLABELED, np.searchsorted(used, targets))
    used_classes = tuple(classes[index] for index in used)
    return Labels(used_classes, targets.astype(np.int32), splits.astype(np.int8), machine_made)


def _record(
    stated: Ints, at: tuple[Ints, Ints], values: Ints, part: LabelRows, kind: str, words: list[str]
) -> None:
    """Write each row's value where none stands yet, and refuse a real row that disagrees."""
    rows = np.flatnonzero((values != UNSTATED) & (stated[at] == UNSTATED))[::-1]
    stated[at[0][rows], at[1][rows]] = values[rows]
    differs = (values != UNSTATED) & (stated[at] != values) & ~part.machine_made
    if differs.any():
        row = int(differs.argmax())
        raise InvalidInputError(
            f"conflicting_{kind}s",
            f"{part.id_column.where(row)}: node {quote(part.ids[row])} has two different {kind}s, "
            f"{quote(words[stated[at][row]])} and {quote(words[values[row]])}. Keep one.",
        )
