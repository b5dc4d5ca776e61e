"""Rows of labels, which may repeat or disagree, as one label for each node."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.core.data.labels import UNLABELED, Labels, Split
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.cells import positions
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.interpretation.draft import LabelRows
from graphlabel.ingest.interpretation.labels import UNSTATED
from graphlabel.ingest.interpretation.tags import label_texts, separator_of
from graphlabel.ingest.messages import quote
from graphlabel.ingest.roles.tag_columns import advice_if_tags
from graphlabel.ingest.schemas.limits import LimitExceededError


def combine_labels(
    node_ids: pa.Array,
    parts: Sequence[LabelRows],
    base: Labels | None = None,
    separator: str | None = None,
) -> Labels:
    """The rows laid over `base`. A model's label never replaces a real label or split.

    Tags are joined by the separator of `base`, else by `separator`, else by that of the rows.
    """
    nodes = len(node_ids)
    separator = (base.separator if base else None) or separator or separator_of(parts)
    texts = label_texts(parts, separator)
    found = [each.dictionary.drop_null().to_pylist() for each in texts if each is not None]
    classes = sorted(set(base.classes if base else ()).union(*found))
    stated = {kind: np.full((2, nodes), UNSTATED, np.int32) for kind in ("label", "split")}
    cleared = np.zeros((2, nodes), bool)
    for part, labels in zip(parts, texts, strict=True):
        at = part.machine_made.astype(int), positions(part.ids.distinct, node_ids)[part.ids.codes]
        if labels is not None:
            targets = positions(labels.dictionary, pa.array(classes, pa.string()))
            _record(
                stated["label"], at, targets[np.asarray(labels.indices)], part, "label", classes
            )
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
    targets = np.where(targets == UNLABELED, UNLABELED, np.searchsorted(used, targets))
    used_classes = tuple(classes[index] for index in used)
    combined = Labels(
        used_classes, targets.astype(np.int32), splits.astype(np.int8), machine_made, separator
    )
    if parts:
        _check_class_limit(combined, parts[0].context)
    return combined


def _check_class_limit(labels: Labels, context: FileContext) -> None:
    """Tags count, however many different lists they make."""
    try:
        context.limits.check("classes", len(labels.vocabulary()), context.file)
    except LimitExceededError as error:
        if labels.multi_label or not (advice := advice_if_tags(labels.classes[:10_000])):
            raise
        raise LimitExceededError(error.code, f"{error.detail} {advice}") from None


def _record(
    stated: Ints, at: tuple[Ints, Ints], values: Ints, part: LabelRows, kind: str, words: list[str]
) -> None:
    """Write each row's value where none stands yet, and refuse a real row that disagrees."""
    rows = np.flatnonzero((values != UNSTATED) & (stated[at] == UNSTATED))[::-1]
    stated[at[0][rows], at[1][rows]] = values[rows]
    differs = (values != UNSTATED) & (stated[at] != values) & ~part.machine_made
    if differs.any():
        row = int(differs.argmax())
        hint = ", or set the option multi_label if they are tags" if kind == "label" else ""
        raise InvalidInputError(
            f"conflicting_{kind}s",
            f"{part.id_column.where(row)}: node {quote(part.ids[row])} has two different {kind}s, "
            f"{quote(words[stated[at][row]])} and {quote(words[values[row]])}. Keep one{hint}.",
        )
