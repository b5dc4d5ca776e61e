"""Whether a sheet's first row names the columns."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import is_among, matches
from graphlabel.ingest.content.numerals import MISSING, are_numbers, is_number
from graphlabel.ingest.content.tables import Cells, Table, to_mask
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings, note
from graphlabel.ingest.messages import count, examples, quote
from graphlabel.ingest.roles.chosen_columns import is_named_in_options
from graphlabel.ingest.roles.edge_ends import holds_triples
from graphlabel.ingest.roles.graph_ids import apart_in_neo4j_export
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.roles.stray_rows import refuse_units, without_sizes, without_totals

_SAMPLE_ROWS = 60
_SAMPLE_COLUMNS = 40


def settle_header(sheet: Table, context: FileContext, others: OtherIds) -> tuple[Table, Findings]:
    """The sheet's rows of data, under the names in its header if it has one."""
    first = [str(cells[0]) for cells in sheet.cells.values()]
    header, findings = context.options.header, NO_FINDINGS
    if header is None:
        header = _has_header(sheet, first, context, others)
    if header is None:
        header, findings = _guess_header(sheet, first, context, others)
    sheet, totals = without_totals(sheet, context, others)
    if not header:
        sheet, sizes = without_sizes(sheet, context)
        return replace(sheet, header=False), findings + totals + sizes
    table, repeats = _under_titles(sheet, first)
    refuse_units(table, others)
    return table, findings + totals + repeats


def likely_header(table: Table, context: FileContext) -> Table:
    """For a first look, without the other files. A header that would be refused counts as data."""
    if table.header is not None:
        return table
    with suppress(InvalidInputError):
        if len(table):
            return settle_header(table, context, OtherIds())[0]
    return replace(table, header=False)


def _under_titles(sheet: Table, first: list[str]) -> tuple[Table, Findings]:
    titles = [cell.strip() or f"Unnamed: {index}" for index, cell in enumerate(first)]
    titles = apart_in_neo4j_export(titles)
    title, times = Counter(titles).most_common(1)[0]
    if times > 1:
        raise InvalidInputError(
            "repeated_column",
            f"{sheet.file}, {sheet.row(0)}: {times} columns are named {quote(title)}. "
            "Rename them, or set the option header to false if this row is data.",
        )
    # Files that were joined end to end repeat their header.
    is_header, findings = _equal_to_first(sheet, first), NO_FINDINGS
    if is_header.sum() > 1:
        findings = note(f"Skipped {count(int(is_header.sum()) - 1, 'repeat')} of the header.")
    body = sheet.only_rows(~is_header)
    # A header of 0, 1, 2 says no more than the positions do.
    cells = dict(zip(titles, body.cells.values(), strict=True))
    return replace(body, cells=cells, header=titles != sheet.names), findings


def _equal_to_first(sheet: Table, first: list[str]) -> Bools:
    equal = np.ones(len(sheet), bool)
    for cells, value in zip(sheet.cells.values(), first, strict=True):
        if equal[1:].any():
            equal &= to_mask(pc.equal(cells, value))
    return equal


def _count_id_columns(context: FileContext) -> int:
    return 2 if context.part in ("edges", "graph") else 1


def _has_header(
    sheet: Table, first: list[str], context: FileContext, others: OtherIds
) -> bool | None:
    """Weigh the evidence, the surest first. None if it leaves only a guess."""
    if column_names.count_usual(first) > 1 or is_named_in_options(first, context):
        return True
    if not first[0].strip():
        return _is_header_of_index(sheet, first, context)
    if context.part in ("edges", "graph") and column_names.find_triple_ends(first):
        return True
    if column_names.starts_with_id(first) and context.part != "edges":
        return True
    if context.part in ("nodes", "features") and column_names.find(first[:1], column_names.TEXT):
        is_over_phrases = matches(sheet.cells["0"][1:_SAMPLE_ROWS], r"\S\s+\S")
        if 2 * is_over_phrases.sum() > len(is_over_phrases):
            return True
    columns = list(sheet.cells.values())
    if len(columns) > _SAMPLE_COLUMNS:
        columns = columns[: _SAMPLE_COLUMNS - 1] + columns[-1:]
    top = pa.array([str(cells[0]) for cells in columns])
    ends = _count_id_columns(context)
    is_numeric = is_number(top)
    if is_numeric[:ends].any():
        return _is_counted_header(first, sheet, context)
    body = sheet.only_rows(~_equal_to_first(sheet, first))
    ids = list(body.cells.values())[:ends]
    first_ids = top[:ends]
    if ends == 2 and holds_triples(sheet, sheet.names):
        ids, first_ids = list(body.cells.values())[:3], top[:3]
    if others.has(first_ids).any() or any(is_among(c, first_ids).any() for c in ids):
        return False
    if column_names.count_usual(first):
        return True
    if ends == 1 and _is_a_count(first[1:]) and (len(first) > 4 or len(others.distinct)):
        return True
    over_numbers = np.array([are_numbers(cells[1:_SAMPLE_ROWS]) for cells in columns])
    if (over_numbers & ~is_numeric & ~matches(top, MISSING)).any():
        return True
    if is_numeric.any() or not len(body) or not all(cell.strip() for cell in first):
        return False
    if any(is_among(body.cells[name], top[int(name) :][:1]).any() for name in body.names[ends:8]):
        return False
    return _has_header_by_shape(body, first[:ends])


def _is_header_of_index(sheet: Table, first: list[str], context: FileContext) -> bool:
    """pandas and R give their index no title. A row of data may lack its first cell too."""
    index, *columns = (cells[1:] for cells in list(sheet.cells.values())[:_SAMPLE_COLUMNS])
    titles = [cell.strip() for cell in first[1:]]
    if not len(index) or not titles or column_names.count_usual(titles):
        return True
    is_edges = context.part in ("edges", "graph")
    if is_edges and (len(titles) < 2 or len(pc.unique(index)) < len(index)):
        return False
    if len(titles) == len(index) and set(titles) == {cell.strip() for cell in index.to_pylist()}:
        return True
    if titles == ["0"] or _is_a_count(titles):
        return True
    top = pa.array(titles[: len(columns)])
    if is_edges:
        is_counted = is_number(index[:_SAMPLE_ROWS]).all() or len(titles) > 3
        return is_counted and not (
            is_number(top).any() or is_among(top, index).any() or _recur(top, columns)
        )
    return not (matches(top, r"^-?\d+[.,]\d+$").all() or _recur(top[:1], columns[:1]))


def _recur(top: pa.Array, columns: list[Cells]) -> bool:
    words = top.filter(~is_number(top) & ~matches(top, MISSING))
    return any(is_among(cells, words).any() for cells in columns)


def _is_counted_header(first: list[str], sheet: Table, context: FileContext) -> bool:
    """pandas names an array's columns 0, 1, 2…, which could also be a row of data."""
    if first != sheet.names:
        return False
    leading, last = (sheet.cells[name][1:_SAMPLE_ROWS] for name in (first[0], first[-1]))
    if len(first) > 3 or len(leading) < 2:
        return len(first) > 3
    if context.part not in ("edges", "labels"):
        return not matches(leading, r"^\d+$").all()
    return not is_number(leading).any() or (len(first) == 3 and bool(matches(last, r"\.").all()))


def _is_a_count(cells: list[str]) -> bool:
    """Whether they run like 0, 1, 2 or 2019, 2020, as the names of columns do."""
    if len(cells) < 2 or not re.fullmatch(r"[0-9]{1,4}", cells[0]):
        return False
    return cells == [str(int(cells[0]) + step) for step in range(len(cells))]


def _shape(text: str) -> str:
    """`n12` and `n7` have one shape, `Ann Lee` and `Bo Yi` another."""
    if len(text) == 1:
        return "letter"
    return re.sub(r"[A-Z]+", "A", re.sub(r"[^\W\dA-Z_]+", "a", re.sub(r"\d+", "9", text[:200])))


def _sample_ids(body: Table, columns: int) -> pa.Array:
    samples = [body.cells[name][:2000].to_pylist() for name in body.names[:columns]]
    return pa.concat_arrays([pa.array(sample) for sample in samples])


def _has_header_by_shape(body: Table, first: list[str]) -> bool | None:
    """All is text, so the first row is compared with the look of the ids below it."""
    shapes = {_shape(text) for text in _sample_ids(body, len(first)).to_pylist()}
    own = {_shape(text) for text in first}
    if own <= shapes and all("9" in shape or shape == "letter" for shape in own):
        return False
    return True if not own & shapes and len(shapes) <= 2 < len(body) else None


def _guess_header(
    sheet: Table, first: list[str], context: FileContext, others: OtherIds
) -> tuple[bool, Findings]:
    """A row whose ids are strangers stands out only where the other rows' ids are not."""
    body = sheet.only_rows(~_equal_to_first(sheet, first))
    first_ids = first[: _count_id_columns(context)]
    if len(first_ids) == 2 and holds_triples(body, body.names):
        first_ids, body = first[0:3:2], replace(body, cells={n: body.cells[n] for n in "02"})
    ids = _sample_ids(body, len(first_ids))
    is_connected = len(pc.unique(ids)) < 0.8 * len(ids)
    header = len(body) > 1 and bool(is_connected or others.has(ids).mean() > 0.8)
    return header, context.warning(
        "header_guessed",
        f"the first row ({examples(first_ids)}) was read as {'a header' if header else 'data'}. "
        f"If that is wrong, set the option header to {'false' if header else 'true'}.",
    )
