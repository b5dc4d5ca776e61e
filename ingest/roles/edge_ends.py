"""Which two columns of a table of edges hold the ends."""

import re

import pyarrow.compute as pc

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import as_text, is_among
from graphlabel.ingest.content.numerals import is_number
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.messages import examples

_ABOUT_EDGES = ("id", "label", "type", "key", "time", "timestamp", "date", "interaction")
_SAMPLE_ROWS = 5_000
_NUMBERING = {"id", "ids", "key", "fk", "no", "nr", "num", "number", "code", "idx", "index"}
# The part that a node plays in an edge, which says nothing of what kind of thing it is.
_PART_IN_EDGE = re.compile(
    r".|node|vertex|source|src|target|tgt|dst|dest|destination|origin|orig|from|to|start|end|in|out"
    r"|left|right|head|tail|subject|object|parent|child|first|second|other|prev|next|old|new"
    r"|friend|neighbou?r|peer|partner|contact|ego|alter|manager|boss|supervisor|reports|reference"
    r"|ref|recipient|winner|loser|home|away|\w{3,}(ing|ed|ee)"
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
    if len(names) < 3 or not len(table) or any(table[name].is_list for name in names[:3]):
        return False
    first, middle, last = (
        pc.unique(as_text(table.cells[name][:_SAMPLE_ROWS])) for name in names[:3]
    )
    if is_number(middle).any() or is_among(middle, first).any() or is_among(middle, last).any():
        return False
    are_linked = bool(is_among(last, first).any())
    if not is_number(last).any():
        return are_linked or len(middle) < len(last)
    # Small whole numbers may be weights that happen to equal some ids.
    return are_linked and len(middle) < len(last) and len(first) < 2 * len(last)


def name_different_things(source: str, target: str) -> bool:
    """`playlist_id` and `track_id` do. `user1` and `user2`, or `citing` and `cited`, do not."""
    first, second = (_words_of(name) for name in (source, target))
    kinds = [{w for w in words if not _PART_IN_EDGE.fullmatch(w)} for words in (first, second)]
    return all(kinds) and kinds[0].isdisjoint(kinds[1])


def _words_of(name: str) -> set[str]:
    words = re.findall(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])", name.partition(":")[0])
    return {re.sub(r"(?<=\w{4})(id|s)$", "", word.lower()) for word in words} - _NUMBERING
