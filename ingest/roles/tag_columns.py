"""Whether a column of labels holds classes or tags, and the tags if it does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools
from graphlabel.core.data.tags import DEFAULT_SEPARATOR
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import CodedCells, is_among, matches
from graphlabel.ingest.content.ids import read_names
from graphlabel.ingest.content.numerals import is_number
from graphlabel.ingest.content.tables import Column, to_mask
from graphlabel.ingest.content.tag_cells import (
    TagCells,
    tags_from_lists,
    tags_from_texts,
    written_list,
)
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.messages import quote
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.schemas.options import FileOptions

_LONGEST_LIST = 30
"""A list written in a cell may be as long as this many labels of the greatest length."""
_ONE_CLASS = (
    "{} is a list of tags, and here each node has one class. Give one value, or make a dataset "
    "with the option multi_label."
)


def separator_asked_for(options: FileOptions) -> str | None:
    """The separator of the tags, if the options say that nodes have tags."""
    if options.label_separator and options.multi_label is False:
        raise InvalidInputError(
            "invalid_option",
            "The option label_separator is for tags, and here each node has one class. Leave it "
            "out, or make a dataset of tags, in which multi_label is not false.",
        )
    return options.label_separator or (DEFAULT_SEPARATOR if options.multi_label else None)


def read_labels(column: Column, context: FileContext) -> CodedCells | TagCells:
    """Classes, in which the empty text is no label, or tags."""
    options = context.options
    is_asked = separator_asked_for(options) is not None
    if pair := joined_and_listed(column, context):
        return _read_pair(*pair, context)
    if options.multi_label is False:
        column.refuse(lists_several(column), "several_values", _ONE_CLASS)
    if not is_asked and not lists_several(column).any():
        return _read_texts(column, context)
    return _read_tags(column, options.label_separator, context)


def lists_several(column: Column) -> Bools:
    """The rows that the format itself holds as a list of several items."""
    if column.is_list:
        return to_mask(pc.greater(pc.list_value_length(column.cells), 1))
    if column.name not in column.table.partly_lists:
        return np.zeros(len(column.cells), bool)
    texts = CodedCells.of(column.cells)
    lengths = [len(written_list(text) or ()) for text in texts.distinct.to_pylist()]
    return np.array(lengths)[texts.codes] > 1


def _read_texts(column: Column, context: FileContext, *, are_lists: bool = False) -> CodedCells:
    limits = context.limits
    # The limit on a label's length is for each tag. A list may have many.
    wider = limits.model_copy(update={"max_id_bytes": _LONGEST_LIST * limits.max_id_bytes})
    labels = read_names(column, wider if are_lists else limits)
    values = labels.distinct
    is_chosen = "missing_labels" in context.options.model_fields_set
    spellings = context.options.missing_labels if is_chosen or column.table.is_sheet else []
    missing = is_among(values, pa.array(spellings, pa.string()))
    missing |= matches(values, r"^\s*$")
    is_nan = matches(values, "^nan$")
    if column.table.escaped and is_nan.any() and (is_nan | missing | is_number(values)).all():
        missing |= is_nan
    return labels.recoded(pc.if_else(pa.array(missing), "", values))


def _read_tags(column: Column, separator: str | None, context: FileContext) -> TagCells:
    if column.is_list:
        return tags_from_lists(column, context.limits)
    tags = tags_from_texts(_read_texts(column, context, are_lists=True), separator)
    # Each tag once, placed at a row that has it, is checked as any label is.
    _, first_rows = np.unique(tags.codes, return_index=True)
    rows = {tag: row for row in first_rows[::-1] for tag in tags.distinct[tags.codes[row]] or ()}
    table = replace(column.table.of_items(np.array(list(rows.values()), int)), escaped=False)
    read_names(Column(table, column.name, pa.array(list(rows), pa.string())), context.limits)
    return tags


def joined_and_listed(column: Column, context: FileContext) -> tuple[Column, Column] | None:
    """A download has each list twice: joined in `label`, and as a list in `labels`."""
    table, word = column.table, column_names.plain(column.name).removesuffix("s")
    if not word.endswith("label"):
        return None
    is_ours = table.has_tag_lists or column_names.find(table.cells, ("nodeid", "confidence"))
    found = [column_names.find(table.cells, (each,)) for each in (word, f"{word}s")]
    if not is_ours or not all(found) or column_names.is_reserved(found[1][0]):
        return None
    joined, listed = (table[names[0]] for names in found)
    if column.name not in (joined.name, listed.name):
        return None
    ignored = columns_named_by("ignore_columns", table, context)
    if joined.is_list or joined.name in ignored or listed.name in ignored:
        return None
    if listed.is_list:
        return joined, listed
    texts = CodedCells.of(listed.cells).distinct
    is_list = matches(texts, r'^\s*\[\s*("|\]\s*$)')
    return (joined, listed) if is_list.any() else None


def _read_pair(joined: Column, listed: Column, context: FileContext) -> CodedCells | TagCells:
    """A person may have filled in either column. If they changed only one, it is unclear which."""
    options = context.options
    lists = _read_tags(listed, options.label_separator, context)
    if options.multi_label is False:
        listed.refuse(np.abs(lists.lengths) != 1, "several_values", _ONE_CLASS)
        only = pa.array([tags[0] if tags else None for tags in lists.distinct], pa.string())
        names = _read_texts(joined, context).cells()
        return CodedCells.of(pc.coalesce(only.take(lists.codes), names))
    texts = _read_texts(joined, context, are_lists=True)
    shown = _separator_shown(texts, lists)
    separator = shown or options.label_separator
    if not separator and not joined.table.has_tag_lists:
        separator = DEFAULT_SEPARATOR
    split = _read_tags(joined, separator, context)
    rows = np.c_[lists.codes, split.codes, texts.codes]
    pairs, codes = np.unique(rows, axis=0, return_inverse=True)
    spelled = texts.distinct.to_pylist()
    chosen, differs = [], []
    for in_list, in_text, text in pairs.tolist():
        first, second = lists.distinct[in_list], split.distinct[in_text]
        chosen.append(second if first is None else first)
        is_same = first == second or first == (spelled[text],)
        differs.append(first is not None and second is not None and not is_same)
    joined.refuse(
        np.array(differs, bool)[codes.ravel()],
        "conflicting_labels",
        f"{{}} is not the list in {quote(listed.name)}. Make them agree, or remove the column "
        "that is out of date.",
    )
    return TagCells(chosen, codes.ravel(), shown)


def _separator_shown(texts: CodedCells, lists: TagCells) -> str | None:
    """What stands between the tags in the first rows that have several."""
    for row in np.flatnonzero(lists.lengths > 1)[:100]:
        tags, text = list(lists.distinct[lists.codes[row]] or ()), texts[row]
        length = (len(text) - sum(map(len, tags))) // (len(tags) - 1)
        separator = text[len(tags[0]) :][: max(length, 0)]
        if separator and separator.join(tags) == text:
            return separator
    return None


def advice_if_tags(classes: Sequence[str], marks: str = "|;,") -> str | None:
    """What to tell the user, if these classes look like lists of tags."""
    # `[0, 10]` and `(10, 20]` are ranges of a number, and so are classes.
    bare = [name for name in classes if not name.startswith(("[", "("))]
    if example := _printed_list(classes):
        option = "multi_label to true"
    elif separator := next((mark for mark in marks if _separates_tags(bare, mark)), None):
        example = next(name for name in bare if separator in name)
        option = f'label_separator to "{separator}"'
    else:
        return None
    return (
        f"Labels such as {quote(example)} look like lists of tags, and each list counts as one "
        f"class. For tags, set the option {option}. If they are classes, set multi_label to false."
    )


def _printed_list(classes: Sequence[str]) -> str | None:
    """A class that is a list of several names. Tuples of one length are more likely compounds."""
    marks = ('["', "['", '("', "('", "{", "c(")
    lengths = {name: len(written_list(name) or ()) for name in classes if name.startswith(marks)}
    is_ragged = len(set(lengths.values()) - {0}) > 1
    several = (name for name, length in lengths.items() if length > 1)
    return next((name for name in several if is_ragged or name.startswith("[")), None)


def _separates_tags(classes: Sequence[str], mark: str) -> bool:
    """A tag comes back in other company. `Paris, TX` and `Austin, TX` only share an ending."""
    lists = [[part.strip() for part in name.split(mark) if part.strip()] for name in classes]
    several = [parts for parts in lists if len(parts) > 1]
    if mark == "|" and len(several) > 1:
        return True
    firsts = {parts[0] for parts in several}
    later = {part for parts in several for part in parts[1:]}
    alone = {parts[0] for parts in lists if len(parts) == 1}
    return bool(firsts & later or alone & later or (mark != "," and alone & firsts))
