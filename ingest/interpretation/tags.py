"""Rows of tags as one text for each row, however they were written."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.data.tags import free_separator, join_tags
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import CodedCells
from graphlabel.ingest.content.tables import Column
from graphlabel.ingest.content.tag_cells import TagCells, tags_from_texts
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.interpretation.draft import LabelRows
from graphlabel.ingest.messages import quote
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.roles.tag_columns import separator_asked_for
from graphlabel.ingest.schemas.options import FileOptions
from graphlabel.ingest.schemas.report import ColumnRoles

AnyOptions = TypeVar("AnyOptions", bound=FileOptions)


def options_for_labels_like(options: AnyOptions, separator: str | None) -> AnyOptions:
    """For labels that join stored ones, which are tags with this separator, or classes."""
    if separator is None:
        return options.model_copy(update={"multi_label": False})
    own = {"label_separator": options.label_separator or separator}
    return options.model_copy(update=own | {"multi_label": options.multi_label or None})


def separator_of(parts: Sequence[LabelRows], options: Iterable[FileOptions] = ()) -> str | None:
    """What is to join the tags, or None if neither the rows nor any `options` speak of tags."""
    every = [*(part.context.options for part in parts), *options]
    tags = [part.labels for part in parts if isinstance(part.labels, TagCells)]
    if not tags and not any(map(separator_asked_for, every)):
        return None
    stated = [each.label_separator for each in every] + [each.separator for each in tags]
    names = (tag for each in tags for listed in each.distinct for tag in listed or ())
    return next(filter(None, stated), None) or free_separator(names)


def label_texts(
    parts: Sequence[LabelRows], separator: str | None
) -> list[pa.DictionaryArray | None]:
    """Each part's labels as they are stored, with null for none. None for a part of splits."""
    if separator is None:
        return [_classes(part.labels) for part in parts]
    gathered = _gathered(parts)
    return [
        None if tags is None else _joined(tags, separator, part)
        for part, tags in zip(parts, gathered, strict=True)
    ]


def _classes(labels: CodedCells | TagCells | None) -> pa.DictionaryArray | None:
    if not isinstance(labels, CodedCells):
        return None
    names = pc.if_else(pc.equal(labels.distinct, ""), None, labels.distinct)
    return pa.DictionaryArray.from_arrays(labels.codes, names)


def _gathered(parts: Sequence[LabelRows]) -> list[TagCells | None]:
    """Under the option multi_label, every row has the tags of all its node's rows.

    A model's tags are gathered apart from people's.
    """
    found = [
        tags_from_texts(part.labels, None) if isinstance(part.labels, CodedCells) else part.labels
        for part in parts
    ]
    tags_of: dict[tuple[str, bool], set[str]] = defaultdict(set)
    owners = {}
    for number, (part, tags) in enumerate(zip(parts, found, strict=True)):
        if tags is not None and part.context.options.multi_label:
            keys = list(product(part.ids.distinct.to_pylist(), (False, True)))
            key_of_row = 2 * part.ids.codes.astype(np.int64) + part.machine_made
            owners[number] = keys, key_of_row
            for key, code in zip(key_of_row.tolist(), tags.codes.tolist(), strict=True):
                if (listed := tags.distinct[code]) is not None:
                    tags_of[keys[key]].update(listed)
    for number, (keys, key_of_row) in owners.items():
        found[number] = TagCells.of(map(tags_of.get, keys), key_of_row)
    return found


def _joined(tags: TagCells, separator: str, part: LabelRows) -> pa.DictionaryArray:
    used, first_rows, codes = np.unique(tags.codes, return_index=True, return_inverse=True)
    texts = []
    for code, row in zip(used.tolist(), first_rows.tolist(), strict=True):
        listed = tags.distinct[code]
        try:
            texts.append(None if listed is None else join_tags(listed, separator))
        except InvalidInputError as error:
            detail = f"{part.context.file}, node {quote(part.ids[row])}: {error.detail}"
            raise InvalidInputError(error.code, detail) from None
    return pa.DictionaryArray.from_arrays(codes, pa.array(texts, pa.string()))


def one_row_for_each_node(
    id_column: Column, ids: CodedCells, roles: ColumnRoles, context: FileContext
) -> Column:
    """The ids of a table that had a row for each tag, in a table of each node's first row."""
    table = id_column.table
    _, first_rows = np.unique(ids.codes, return_index=True)
    ignored = columns_named_by("ignore_columns", table, context)
    for name in table.cells:
        if name in roles or name in ignored or column_names.is_row_index(name):
            continue
        values = CodedCells.of(table.cells[name])
        is_filled = np.asarray(pc.binary_length(values.distinct))[values.codes] > 0
        table[name].refuse(
            is_filled & (values.codes != values.codes[first_rows][ids.codes]),
            "repeated_id",
            "{} is not what the node's first row has. A node's rows may differ only in their "
            "tags. Make them agree, or name the column in the option ignore_columns.",
        )
    is_first = np.zeros(len(table), bool)
    is_first[first_rows] = True
    return table.only_rows(is_first)[id_column.name]
