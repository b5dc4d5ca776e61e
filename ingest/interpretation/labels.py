"""A table's rows as labels, and those rows as one label for each node."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools, Ints
from graphlabel.core.data.labels import UNLABELED, Labels, Split
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.cells import Coded, is_among, matches, positions, read_names
from graphlabel.ingest.content.numerals import is_number, parse_booleans
from graphlabel.ingest.content.tables import Column, Table, to_mask
from graphlabel.ingest.messages import count, quote
from graphlabel.ingest.reading import Reading, column_report
from graphlabel.ingest.schemas.report import ColumnReport

_UNSTATED = -1
_SPLITS = ("train|training", "val|valid|validation|dev", "test|testing")
_NO_SPLIT = r"|null|\\N|none|nan|na|unlabell?ed"
_MACHINE = r"^\s*(pseudo|predicted)\s*$"


@dataclass(frozen=True, eq=False)
class LabelRows:
    reading: Reading
    id_column: Column
    ids: Coded
    labels: Coded | None
    """The empty text is no label. None if the rows give splits alone."""
    splits: Ints
    machine_made: Bools

    @property
    def is_labeled(self) -> Bools:
        if self.labels is None:
            return np.zeros(len(self.splits), bool)
        return to_mask(pc.not_equal(self.labels.distinct, ""))[self.labels.codes]


def find_label_details(table: Table, free: list[str]) -> dict[str, ColumnReport]:
    """The columns that say what a label may be used for, and who made it."""
    splits = names.find(free, names.SPLIT)[:1]
    loose = names.find(free, ("set", "subset", "partition", "mask", "stage", "fold"))
    for name in loose if table.header else free[-2:]:
        if not splits and _are_splits(table[name]):
            splits = [name]
    splits = splits or names.find(free, names.SPLIT_MASKS)
    roles = {name: column_report(name, "split") for name in splits}
    for name in names.find(free, ("source",))[:1]:
        sources = Coded.of(table.cells[name]).distinct
        if matches(sources, _MACHINE).any() or matches(sources, "^given$").any():
            roles[name] = column_report(name, "label_source")
            for other in names.find(free, names.RESULT):
                roles[other] = column_report(other, "ignored", "It is an earlier job's result.")
    return roles


def _are_splits(column: Column) -> bool:
    values = Coded.of(column.cells).distinct
    is_split = matches(values, rf"^\s*({'|'.join(_SPLITS)})\s*$")
    return bool(is_split.any() and (is_split | matches(values, f"^({_NO_SPLIT})$")).all())


def read_label_rows(
    id_column: Column, ids: Coded, roles: dict[str, ColumnReport], reading: Reading
) -> LabelRows:
    table = id_column.table
    label, split, source = (
        [table[name] for name, column in roles.items() if column.role == role]
        for role in ("label", "split", "label_source")
    )
    labels = read_labels(label[0], reading) if label else None
    splits: Ints = np.full(len(table), _UNSTATED, np.int8)
    if split and names.plain(split[0].name) in names.SPLIT_MASKS:
        splits = _read_masks(split)
        if labels is not None and (splits == _UNSTATED).any():
            left_out = count(int((splits == _UNSTATED).sum()), "node")
            reading.warn("labels_outside_splits", f"{left_out} in no split count as unlabelled.")
            labels = Coded.of(pc.if_else(pa.array(splits == _UNSTATED), "", labels.cells()))
    elif split:
        splits = _read_splits(split[0], labels)
    machine_made = np.zeros(len(table), bool)
    if source:
        sources = Coded.of(source[0].cells)
        machine_made = matches(sources.distinct, _MACHINE)[sources.codes]
    return LabelRows(reading, id_column, ids, labels, splits, machine_made)


def read_labels(column: Column, reading: Reading) -> Coded:
    labels = read_names(column, reading.limits)
    values = labels.distinct
    missing = is_among(values, pa.array(reading.options.missing_labels, pa.string()))
    missing |= matches(values, r"^\s*$")
    is_nan = matches(values, "^nan$")
    if column.table.escaped and is_nan.any() and (is_nan | missing | is_number(values)).all():
        missing |= is_nan
    return labels.recoded(pc.if_else(pa.array(missing), "", values))


def _read_splits(column: Column, labels: Coded | None) -> Ints:
    coded = Coded.of(column.cells)
    found = [matches(coded.distinct, rf"^\s*({words})\s*$") for words in _SPLITS]
    splits = np.select(found, list(Split), _UNSTATED).astype(np.int8)[coded.codes]
    has_label = True if labels is None else ~matches(labels.distinct, "^$")[labels.codes]
    is_blank = matches(coded.distinct, rf"^\s*({_NO_SPLIT if labels is None else '|null'})\s*$")
    column.refuse(
        (splits == _UNSTATED) & ~is_blank[coded.codes] & has_label,
        "invalid_split",
        "{} is not a split. Write train, val or test, or leave it empty for train.",
    )
    return splits


def _read_masks(columns: list[Column]) -> Ints:
    splits = np.full(len(columns[0].cells), _UNSTATED, np.int8)
    for column in columns:
        mask = parse_booleans(column)
        column.refuse(mask.unreadable, "invalid_split", "{} is neither true nor false.")
        is_twice = (mask.values == 1) & (splits != _UNSTATED)
        column.refuse(is_twice, "conflicting_splits", "the node is in two splits. Keep one.")
        splits[mask.values == 1] = names.SPLIT_MASKS.index(names.plain(column.name))
    return splits


def combine(node_ids: pa.Array, parts: Sequence[LabelRows], base: Labels | None = None) -> Labels:
    """The rows laid over `base`. A model's label never replaces a real label or split."""
    nodes = len(node_ids)
    found = [part.labels.distinct.to_pylist() for part in parts if part.labels is not None]
    classes = sorted(set(base.classes if base else ()).union(*found) - {""})
    stated = {kind: np.full((2, nodes), _UNSTATED, np.int32) for kind in ("label", "split")}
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
    splits = np.where(real_split != _UNSTATED, real_split, base.splits)
    is_open = ((targets == UNLABELED) | machine_made) & cleared[1]
    targets[is_open], machine_made[is_open] = made[is_open], made[is_open] != UNLABELED
    takes_split = (
        is_open & (real_split == _UNSTATED) & (made_split != _UNSTATED) & (splits == Split.TRAIN)
    )
    splits[takes_split] = made_split[takes_split]

    used = np.unique(targets[targets != UNLABELED])
    if parts:
        parts[0].reading.limits.check("classes", len(used), parts[0].reading.file)
    targets = np.where(targets == UNLABELED, UNLABELED, np.searchsorted(used, targets))
    used_classes = tuple(classes[index] for index in used)
    return Labels(used_classes, targets.astype(np.int32), splits.astype(np.int8), machine_made)


def _record(
    stated: Ints, at: tuple[Ints, Ints], values: Ints, part: LabelRows, kind: str, words: list[str]
) -> None:
    """Write each row's value where none stands yet, and refuse a real row that disagrees."""
    rows = np.flatnonzero((values != _UNSTATED) & (stated[at] == _UNSTATED))[::-1]
    stated[at[0][rows], at[1][rows]] = values[rows]
    differs = (values != _UNSTATED) & (stated[at] != values) & ~part.machine_made
    if differs.any():
        row = int(differs.argmax())
        raise InvalidInputError(
            f"conflicting_{kind}s",
            f"{part.id_column.where(row)}: node {quote(part.ids[row])} has two different {kind}s, "
            f"{quote(words[stated[at][row]])} and {quote(words[values[row]])}. Keep one.",
        )
