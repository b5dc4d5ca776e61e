"""What kind of feature a column holds, if it holds one at all."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools
from graphlabel.core.data.columns import UNSPACED
from graphlabel.ingest.columns.encoders import (
    CategoryEncoder,
    NumberEncoder,
    SetEncoder,
    WordCountEncoder,
    folded_text,
)
from graphlabel.ingest.columns.lists import list_items
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import as_text, matches
from graphlabel.ingest.content.numerals import (
    FALSE,
    MISSING,
    TRUE,
    days_come_first,
    is_number,
    looks_like_dates,
    parse_numbers,
    plain_booleans,
    plain_numbers,
)
from graphlabel.ingest.content.reprs import without_list_types
from graphlabel.ingest.content.tables import Column, to_mask
from graphlabel.ingest.context import FileContext

EncoderChoice = NumberEncoder | CategoryEncoder | WordCountEncoder | SetEncoder | str
"""An encoder, or the reason why the column is left out. `Numbers` is still to be fitted."""
TextChoice = Callable[[Column, pa.Array, int, bool], EncoderChoice]
"""Given the distinct texts, the number of filled cells, and whether the user asked for it."""

_ITEM = r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?"
_LIST = rf"(?s)^\s*(\[.*\]|[({{][\d\s,.e+-]*[)}}]|{_ITEM}((\s*[,;]\s*|\s+){_ITEM}){{2,}})\s*$"
# Thai, Lao, Burmese and Khmer, whose words `WordCountEncoder` cannot tell apart.
_RUNNING_SCRIPT = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{8}"
_PHRASE = rf"\S\s+\S|[{UNSPACED}]{{4}}"
_NAMES = ("name", "fullname", "displayname", "label", "username")
EMPTY = "It is empty."
CONSTANT = "Every node has the same value."
ID_LIKE = "It is unique to each node, as an id or a name is. The option feature_columns uses it."


def choose_encoder_quickly(column: Column, is_wanted: bool) -> EncoderChoice | None:
    """For booleans and plain numbers, of which a table may have tens of thousands."""
    if column.is_list or (not is_wanted and _is_named_as_id(column)):
        return None
    if pa.types.is_boolean(column.cells.type):
        return NumberEncoder(kind="boolean", column=column.name)
    if (numbers := plain_numbers(column)) is not None:
        return (
            EMPTY if np.isnan(numbers).all() else NumberEncoder(kind="number", column=column.name)
        )
    return (
        None
        if plain_booleans(column) is None
        else NumberEncoder(kind="boolean", column=column.name)
    )


def choose_encoder(
    column: Column, context: FileContext, is_wanted: bool, for_text: TextChoice
) -> EncoderChoice:
    """For the other columns. One that the user asked for is never taken for an id."""
    if column.is_list:
        return _choose_for_lists(column, context)
    if not is_wanted and _is_named_as_id(column):
        return ID_LIKE if _is_unique(column) else as_category(column)
    text = as_text(column.cells)
    counted = pc.value_counts(text.filter(pa.array(~matches(text.fill_null(""), MISSING))))
    values, counts = counted.field("values"), np.asarray(counted.field("counts"))
    if not len(values):
        return EMPTY

    def is_mostly(fits: Bools) -> bool:
        """A few odd cells do not make a column of numbers or dates a category."""
        others = counts[~fits].sum()
        return bool(
            2 * others < counts.sum() and (others <= max(1, 0.05 * counts.sum()) or fits.sum() > 50)
        )

    is_true_or_false = matches(values, f"{TRUE}|{FALSE}")
    if is_true_or_false.all():
        return NumberEncoder(kind="boolean", column=column.name)
    is_numeral = is_number(values)
    if not is_numeral.all() and matches(values, r"^\d+(,\d+)*$").all():
        return _choose_for_lists(column, context)
    if is_mostly(is_numeral):
        return NumberEncoder(kind="number", column=column.name)
    if is_mostly(looks_like_dates(values)):
        day_first = context.options.day_first
        day_first = days_come_first(column) if day_first is None else day_first
        return NumberEncoder(kind="date", column=column.name, day_first=day_first)
    if column.name.endswith("[]") or matches(without_list_types(values), _LIST).all():
        return _choose_for_lists(column, context)
    return for_text(column, values, int(counts.sum()), is_wanted)


def _is_named_as_id(column: Column) -> bool:
    if column_names.is_row_index(column.name) and column.name == column.table.names[0]:
        return True
    is_named = (
        column_names.looks_like_id(column.name) or column_names.plain(column.name) == "indexlevel0"
    )
    return is_named and not matches(as_text(column.cells), r"^-?\d+\.\d*[1-9]").any()


def _is_unique(column: Column) -> bool:
    values = folded_text(column.cells).drop_null()
    return len(pc.unique(values)) > 0.9 * len(values)


def as_category(column: Column) -> EncoderChoice:
    category = CategoryEncoder.fit(column)
    if not category.values:
        return EMPTY
    is_constant = len(category.values) == 1 and not folded_text(column.cells).null_count
    return CONSTANT if is_constant else category


def choose_for_node_text(
    column: Column, values: pa.Array, filled: int, is_wanted: bool
) -> EncoderChoice:
    phrases = matches(values, _PHRASE).mean()
    is_wordy, is_unique = phrases > 0.5, len(values) > 0.9 * filled
    is_name = column_names.plain(column.name) in _NAMES
    is_named_as_text = column_names.is_named_as_text(column.name)
    if is_unique and not is_wanted and (is_name or (not is_wordy and filled >= 5)):
        is_text = is_named_as_text or phrases > 0.2 or matches(values, _RUNNING_SCRIPT).mean() > 0.5
        # Such short texts share too few words to count, but they still have a meaning.
        uncounted = WordCountEncoder(column=column.name, words=[], weights=[])
        return uncounted if is_text and not is_name else ID_LIKE
    if is_wordy and (len(values) > 50 or 2 * len(values) > filled):
        return WordCountEncoder.fit(column)
    choice = as_category(column)
    if isinstance(choice, CategoryEncoder) and is_named_as_text and (phrases or is_unique):
        return choice.model_copy(update={"holds_text": True})
    return choice


def looks_like_text(column: Column) -> bool:
    """Whether most cells are words, as codes, addresses and numbers are not."""
    if not column.is_text:
        return False
    filled = column.cells.filter(pa.array(matches(column.cells, r"\S")))
    return bool(2 * matches(filled, rf"{_PHRASE}|^[\pL\pM]{{3,}}[.!?]?$").sum() > len(filled))


def _choose_for_lists(column: Column, context: FileContext) -> EncoderChoice:
    rows, items = list_items(column)
    if items.cells.null_count == len(rows):
        return EMPTY
    lengths = np.bincount(rows)
    lengths = lengths[lengths > 0]
    parsed = parse_numbers(items)
    numbers = parsed.values
    is_numeric = 2 * parsed.readable > len(rows) - items.cells.null_count
    if is_numeric and items.is_text:
        items.refuse(
            to_mask(pc.equal(items.cells, "...")),
            "invalid_feature",
            "the list was cut short with {} when it was printed, so most of its values are lost. "
            "Save the table as Parquet, or turn each array into a list first.",
        )
    is_count = (numbers >= 0) & (numbers == np.floor(numbers)) & np.isfinite(numbers)
    is_counting = bool(is_count.all())
    if column.table.has_feature_lists and is_count.mean() > 0.9 and lengths.min() < lengths.max():
        items.refuse(~is_count, "invalid_feature", "{} is not the number of a feature. Remove it.")
    is_even = np.bincount(lengths).max() > 0.6 * len(lengths)
    if is_counting and column.table.has_feature_lists:
        # Nobody lists a feature twice, but a vector often holds a value twice.
        is_even = lengths.min() == lengths.max() and (
            numbers.max() <= 1 < lengths.max()
            or len(np.unique(np.column_stack([rows, numbers]), axis=0)) < len(rows)
        )
    if is_numeric and (is_even or not is_counting or numbers.max() <= 1 < lengths.max() - 1):
        context.limits.check("values", len(column.cells) * int(lengths.max()), context.file)
        context.limits.check(
            "document_cells", (len(column.cells) - len(lengths)) * int(lengths.max()), context.file
        )
        return NumberEncoder(kind="vector", column=column.name)
    return SetEncoder.fit(column, context.limits.max_dimensions)
