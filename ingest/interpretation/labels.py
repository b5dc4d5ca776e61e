"""A table's rows as labels and splits."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools, Ints
from graphlabel.core.data.labels import Split
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import CodedCells, matches
from graphlabel.ingest.content.numerals import parse_booleans
from graphlabel.ingest.content.tables import Column
from graphlabel.ingest.content.tag_cells import TagCells
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.interpretation.draft import LabelRows, rows_with_label
from graphlabel.ingest.messages import count, quote
from graphlabel.ingest.roles.label_columns import (
    MACHINE_MADE,
    NO_SPLIT_WORDS,
)
from graphlabel.ingest.roles.tag_columns import read_labels
from graphlabel.ingest.schemas.report import ColumnRoles

UNSTATED = -1
"""In place of a label or a split that a row does not give."""


def read_label_rows(
    id_column: Column, ids: CodedCells, roles: ColumnRoles, context: FileContext
) -> tuple[LabelRows, Findings]:
    table = id_column.table
    label, split, source = (
        [table[name] for name, column in roles.items() if column.role == role]
        for role in ("label", "split", "label_source")
    )
    if label and source and table.is_download:
        # A download of a job's rows leaves a missing label empty, so NULL in it is a class.
        label = [replace(table, is_sheet=False)[label[0].name]]
    labels = read_labels(label[0], context) if label else None
    findings = _single_item_warning(label[0], labels, context) if label else NO_FINDINGS
    splits: Ints = np.full(len(table), UNSTATED, np.int8)
    for column in split:
        column.refuse_if_unusable()
    names = [column.name for column in split]
    flags = column_names.find_flags(names)
    if masks := column_names.find_masks(names) or flags:
        splits = _read_masks(split, masks)
        # GraphSAGE marks `val` and `test`, and trains on the rest.
        trains_on_the_rest = flags and Split.TRAIN not in flags.values()
        if labels is not None and (splits == UNSTATED).any() and not trains_on_the_rest:
            left_out = count(int((splits == UNSTATED).sum()), "node")
            detail = f"{left_out} in no split count as unlabelled."
            findings += context.warning("labels_outside_splits", detail)
            labels = _without(labels, splits == UNSTATED)
    elif split:
        splits = _read_splits(split[0], labels)
    machine_made = np.zeros(len(table), bool)
    if source:
        sources = CodedCells.of(source[0].cells)
        machine_made = matches(sources.distinct, MACHINE_MADE)[sources.codes]
    if split and column_names.plain(split[0].name) in column_names.GIVEN_SPLIT:
        # It is the real label's split, and says nothing of a model's answer for that node.
        splits[machine_made] = UNSTATED
    return LabelRows(context, id_column, ids, labels, splits, machine_made), findings


def _single_item_warning(
    column: Column, labels: CodedCells | TagCells | None, context: FileContext
) -> Findings:
    """Graph databases export one class as a list, so lists are tags only if one has several."""
    if not column.is_list or isinstance(labels, TagCells) or context.options.multi_label is False:
        return NO_FINDINGS
    return context.warning(
        "labels_look_like_tags",
        f"no list in column {quote(column.name)} has several items, so they were read as classes, "
        "and an empty list as no label. For tags, set the option multi_label to true. To silence "
        "this, set it to false.",
    )


def _without(labels: CodedCells | TagCells, rows: Bools) -> CodedCells | TagCells:
    if isinstance(labels, TagCells):
        return labels.without(rows)
    return CodedCells.of(pc.if_else(pa.array(rows), "", labels.cells()))


def _read_splits(column: Column, labels: CodedCells | TagCells | None) -> Ints:
    coded = CodedCells.of(column.cells)
    found = [matches(coded.distinct, rf"^\s*({words})\s*$") for words in column_names.SPLIT_WORDS]
    splits = np.select(found, list(Split), UNSTATED).astype(np.int8)[coded.codes]
    has_label = True if labels is None else rows_with_label(labels)
    is_blank = matches(
        coded.distinct, rf"^\s*({NO_SPLIT_WORDS if labels is None else '|null'})\s*$"
    )
    column.refuse(
        (splits == UNSTATED) & ~is_blank[coded.codes] & has_label,
        "invalid_split",
        "{} is not a split. Write train, val or test, or leave it empty for train.",
    )
    return splits


def _read_masks(columns: list[Column], split_of: dict[str, int]) -> Ints:
    splits = np.full(len(columns[0].cells), UNSTATED, np.int8)
    for column in columns:
        mask = parse_booleans(column)
        column.refuse(mask.unreadable, "invalid_split", "{} is neither true nor false.")
        is_twice = (mask.values == 1) & (splits != UNSTATED)
        column.refuse(is_twice, "conflicting_splits", "the node is in two splits. Keep one.")
        splits[mask.values == 1] = split_of[column.name]
    return splits
