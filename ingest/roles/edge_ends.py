"""Which two columns of a table of edges hold the ends."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import as_text, is_among, matches
from graphlabel.ingest.content.numerals import MISSING, is_number, looks_like_dates
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.messages import examples

_ABOUT_EDGES = ("id", "label", "type", "key", "time", "timestamp", "date", "interaction")
_SAMPLE_ROWS = 5_000
_ARROW = r"^(<?(-{1,3}|={1,2})>|--+|[→↔])$"
_NUMBERING = {"id", "ids", "key", "fk", "no", "nr", "num", "number", "code", "idx", "index"}
# The part that a node plays in an edge, which says nothing of what kind of thing it is.
_PART_IN_EDGE = re.compile(
    r".|node|vertex|source|src|target|tgt|dst|dest|destination|origin|orig|from|to|start|end|in|out"
    r"|left|right|head|tail|subject|object|parent|child|first|second|other|prev|next|old|new"
    r"|friend|neighbou?r|peer|partner|contact|ego|alter|manager|boss|supervisor|reports|reference"
    r"|ref|recipient|winner|loser|home|away"
    r"|(?!employee|committee|attendee|building|meeting|listing|booking|recording|posting|training)"
    r"\w{3,}(ing|ed|ee)"
    r"|(follow|send|receiv|call|pay|buy|sell|lend|borrow|refer+|invit)er"
)


def find_ends(
    table: Table, source: list[str], target: list[str], taken: list[str]
) -> tuple[str, str]:
    """`source` and `target` hold the column that an option names, if one does."""
    free = [name for name in table.cells if name not in source + target + taken]
    if len(free + source + target) < 2:
        free = [name for name in table.cells if name not in source + target]
    if table.header:
        source = source or column_names.find(free, column_names.SOURCE)[:1]
        target = target or column_names.find(free, column_names.TARGET)[:1]
        if not source + target and (pair := column_names.find_triple_ends(free)):
            source, target = pair[:1], pair[1:]
        named = source + target + column_names.find(free, column_names.WEIGHT)
        free = [name for name in free if name not in named]
        for spare in (column_names.ROW_INDEX, _ABOUT_EDGES):
            rest = [name for name in free if column_names.plain(name) not in spare]
            free = rest if len(rest + source + target) >= 2 else free
    if not source + target and (len(free) == 3 or not table.header) and holds_triples(table, free):
        del free[1]
    elif not source + target and not table.header and _ends_come_second(table, free):
        del free[0]
    unknown = len(free + source + target)
    is_sideways = not table.header and len(table.cells) > max(len(table), 5)
    if not (source and target) and (unknown < 2 or (table.header and unknown > 2) or is_sideways):
        raise InvalidInputError(
            "unknown_columns",
            f"{table.file} has the columns {examples(table.cells, 12)}, and it is not clear which "
            "two hold an edge's ends. Give it a row for each edge, and name the columns source "
            "and target or set the options source_column and target_column.",
        )
    ends = (source or [free.pop(0)])[0], (target or [free.pop(0)])[0]
    if ends[0] == ends[1]:
        raise InvalidInputError(
            "invalid_option", f"{table.file}: source_column and target_column must differ."
        )
    return ends


def holds_triples(table: Table, names: list[str]) -> bool:
    """Whether the first three columns read as `ann knows bo`, with the kind of edge between."""
    if not (columns := three_columns(table, names)):
        return False
    first, middle, last = columns
    if is_among(middle, first).any() or is_among(middle, last).any():
        return False
    if matches(middle, _ARROW).all():
        return True
    if is_number(middle).any():
        return not is_number(last).any() and share_most(first, last)
    are_linked = bool(is_among(last, first).any())
    if not is_number(last).any():
        return are_linked or len(middle) < len(last)
    # No weight is padded with zeros, as WordNet's ids are.
    if matches(last, r"^0\d+$").any() and len(middle) < len(last):
        return True
    # Small whole numbers may be weights that happen to equal some ids.
    return are_linked and len(middle) < len(last) and len(first) < 2 * len(last)


def _ends_come_second(table: Table, names: list[str]) -> bool:
    """Whether each row opens with its number, its time or its kind, as `knows ann bo` does."""
    if not (columns := three_columns(table, names)):
        return False
    first, middle, last = columns
    # Beside several sources, two columns of numbers may be a target and its weight.
    could_be_weights = is_number(last).any() and (len(first) > 1 or len(last) < 3)
    return not (could_be_weights or is_among(middle, first).any()) and share_most(middle, last)


def three_columns(table: Table, names: list[str]) -> list[pa.Array]:
    """The distinct values at the top of the first three, or nothing if there are no such."""
    if len(names) < 3 or not len(table) or any(table[name].is_list for name in names[:3]):
        return []
    return [pc.unique(as_text(table.cells[name][:_SAMPLE_ROWS])) for name in names[:3]]


def share_most(some: pa.Array, others: pa.Array) -> bool:
    return 2 * int(is_among(some, others).sum()) > max(len(some), len(others))


def third_could_be_an_end(table: Table) -> bool:
    """For a table without a header, whose first two columns were taken for the ends."""
    if not (columns := three_columns(table, table.names)):
        return False
    first, middle, last = columns
    if is_number(last).any():
        # `1 2 3` may be a node and two neighbours, and `1 0 3` a triple with a numbered kind.
        is_listed_once = len(first) == min(len(table), _SAMPLE_ROWS)
        return (
            len(last) > 3
            and share_most(first, last)
            and (is_listed_once or 2 * len(middle) < len(last))
        )
    is_words = not (looks_like_dates(last) | matches(last, MISSING)).all()
    return is_words and not (is_number(middle).any() or is_among(middle, first).any())


def name_different_things(source: str, target: str) -> bool:
    """`playlist_id` and `track_id` do. `user1` and `user2`, or `citing` and `cited`, do not."""
    first, second = (_words_of(name) for name in (source, target))
    kinds = [{w for w in words if not _PART_IN_EDGE.fullmatch(w)} for words in (first, second)]
    return all(kinds) and kinds[0].isdisjoint(kinds[1])


def _words_of(name: str) -> set[str]:
    words = re.findall(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])", name.partition(":")[0])
    return {re.sub(r"(?<=\w{4})(id|s)$", "", word.lower()) for word in words} - _NUMBERING
