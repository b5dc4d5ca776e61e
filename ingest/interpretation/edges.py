"""A table's rows as edges, and the edges as a relation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Floats, Ints, Sparse
from graphlabel.core.data.edges import build_adjacency
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.cells import Coded, as_text, is_among, matches, read_ids
from graphlabel.ingest.content.numerals import FLOAT32_MAX, parse_numbers, plain_numbers
from graphlabel.ingest.content.tables import Array, Column, Table
from graphlabel.ingest.messages import count, examples
from graphlabel.ingest.reading import Reading, column_report
from graphlabel.ingest.schemas.options import FileOptions, Limits

_ABOUT_EDGES = ("id", "label", "type", "key", "time", "timestamp", "date", "interaction")


@dataclass(frozen=True, eq=False)
class EdgeRows:
    reading: Reading
    sources: Coded
    targets: Coded
    weights: Floats | None
    columns: tuple[Column, ...] = ()
    """Where the ends came from, unless that was a matrix."""


def read_edge_table(table: Table, reading: Reading) -> EdgeRows:
    reading.limits.check("edges", len(table), table.file)
    if not len(table) and len(table.cells) < 2:
        nothing = Coded.of(pa.array([], pa.string()))
        return EdgeRows(reading, nothing, nothing, None)
    source, target, *weight = _find_columns(table, reading)
    roles = {source: column_report(source, "source"), target: column_report(target, "target")}
    roles |= {name: column_report(name, "weight") for name in weight}
    reading.describe(table, roles, "Only the option weight_column makes it a weight.")
    sources, targets = (read_ids(table[name], reading.limits) for name in (source, target))
    _check_id_spaces(source, target, sources, targets, reading)
    weights = read_weights(table[weight[0]], reading) if weight else None
    if weights is not None and not table.header and len(table) and weights.min() > 1e8:
        reading.warn(
            "suspicious_weights",
            f"column {weight[0]} was read as weights, but looks like times. If it is, list it in "
            "the option ignore_columns.",
        )
    # Errors can quote the coded ids, so the table's text need not be kept.
    place = replace(table, cells={})
    ends = tuple(
        Column(place, name, pa.DictionaryArray.from_arrays(ids.codes, ids.distinct))
        for name, ids in ((source, sources), (target, targets))
    )
    return EdgeRows(reading, sources, targets, weights, ends)


def find_edge_columns(table: pa.Table, options: Mapping[str, str | None]) -> list[str]:
    """The source, the target and any weight, as an upload of this table would take them."""
    reading = Reading("edges", "edges", FileOptions.model_validate(options), Limits())
    cells = dict(zip(table.column_names, table.columns, strict=True))
    return _find_columns(Table(reading.file, cells), reading)


def _find_columns(table: Table, reading: Reading) -> list[str]:
    ignored = reading.chosen("ignore_columns", table)
    weight = reading.chosen("weight_column", table)
    source, target = _find_ends(table, reading, ignored + weight)
    others = [name for name in table.cells if name not in (source, target, *ignored)]
    return [source, target, *(weight or _find_weight(table, others))]


def _find_ends(table: Table, reading: Reading, taken: list[str]) -> tuple[str, str]:
    source, target = (reading.chosen(f"{end}_column", table) for end in ("source", "target"))
    free = [name for name in table.cells if name not in source + target + taken]
    if len(free + source + target) < 2:
        free = [name for name in table.cells if name not in source + target]
    if table.header:
        source = source or names.find(free, names.SOURCE)[:1]
        target = target or names.find(free, names.TARGET)[:1]
        named = source + target + names.find(free, names.WEIGHT)
        free = [name for name in free if name not in named]
        for spare in (names.ROW_INDEX, _ABOUT_EDGES):
            rest = [name for name in free if names.plain(name) not in spare]
            free = rest if len(rest + source + target) >= 2 else free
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


def _find_weight(table: Table, others: list[str]) -> list[str]:
    if table.header:
        return names.find(others, names.WEIGHT)[:1]
    return [name for name in others if name == "2" and parse_numbers(table[name]).readable]


def read_weights(column: Column, reading: Reading) -> Floats:
    parsed = parse_numbers(column)
    gaps = np.isnan(parsed.values)
    is_nan = gaps.any() and not column.is_list and matches(column.cells.cast(pa.string()), "nan")
    column.refuse(
        parsed.unreadable | is_nan | (parsed.values < 0) | (parsed.values > FLOAT32_MAX),
        "invalid_weight",
        "the weight is {}. Weights must be finite numbers, and not negative.",
    )
    # In typed formats, leaving a weight out is the usual way to say 1.
    if gaps.sum() > column.cells.null_count:
        reading.warn("missing_values", f"{count(int(gaps.sum()), 'empty weight')} became 1.")
    weights = parsed.values.astype(np.float32)
    weights[gaps] = 1
    return weights


def _check_id_spaces(
    source: str, target: str, sources: Coded, targets: Coded, reading: Reading
) -> None:
    """In Neo4j, `:START_ID(Person)` 7 and `:END_ID(Film)` 7 are two nodes."""
    spaces = {name.partition("(")[2] for name in (source, target) if names.is_reserved(name)}
    if len(spaces) == 2:
        shared = sources.distinct.filter(is_among(sources.distinct, targets.distinct))
        if len(shared):
            raise InvalidInputError(
                "ambiguous_ids",
                f"{reading.file}: the ids {examples(shared)} occur in two id spaces, and would "
                "become the same nodes. Give each space's ids a prefix of its own.",
            )


def adjacency_in(table: Table, reading: Reading) -> tuple[Array, Column | None] | None:
    """A table that is really an adjacency matrix, with its column of ids if it has one."""
    titles, nodes = table.names, len(table)
    if reading.options.source_column is not None or nodes < 2 or len(titles) - nodes not in (0, 1):
        return None
    ids = table[titles.pop(0)] if len(titles) > nodes else None
    if ids is not None:
        row_ids = as_text(ids.cells).to_pylist()
        if not table.header or (titles != row_ids and titles != [f"V{i}" for i in row_ids]):
            return None
    elif names.count_usual(titles):
        return None
    columns = [plain_numbers(table[name]) for name in titles]
    numbers = [column for column in columns if column is not None]
    if len(numbers) < len(columns):
        return None
    matrix = np.column_stack(numbers)
    matrix[np.isnan(matrix)] = 0
    # A few rows of numbers could as well be edges.
    has_loops = matrix.diagonal().any()
    if ids is None:
        is_symmetric = np.array_equal(matrix, matrix.T)
        fewest = 6 if has_loops else 3 if is_symmetric else 4
    else:
        fewest = 4 if has_loops and titles[0].lstrip("V").isdigit() else 2
    if nodes < fewest:
        return None
    if ids is None and table.header:
        ids = Table(table.file, {"header": pa.array(titles)}, row_noun="column")["header"]
    reading.note("Read as an adjacency matrix.")
    return Array(table.file, matrix), ids


def to_relation(edges: EdgeRows, sources: Ints, targets: Ints, nodes: int) -> Sparse:
    reading, repeated = edges.reading, edges.reading.options.repeated_edges
    try:
        adjacency = build_adjacency(sources, targets, edges.weights, nodes, repeated)
    except InvalidInputError as error:
        raise InvalidInputError(error.code, f"{reading.file}: {error.detail}") from error
    if adjacency.self_loops:
        reading.warn("self_loops_dropped", f"dropped {count(adjacency.self_loops, 'self-loop')}.")
    if adjacency.zero_weights:
        dropped = count(adjacency.zero_weights, "edge")
        reading.warn("zero_weights_dropped", f"dropped {dropped} of weight 0.")
    if adjacency.repeats:
        reading.warn(
            "repeated_edges_merged",
            f"merged {count(adjacency.repeats, 'repeated edge')} by the {repeated} of the "
            "weights. The option repeated_edges chooses sum or max.",
        )
    if adjacency.reciprocal and edges.columns:
        reading.warn(
            "reciprocal_edges_merged",
            f"merged {count(adjacency.reciprocal, 'edge')} listed in both directions. "
            "Edges are undirected, and take the weight of the heavier direction.",
        )
    if not adjacency.matrix.nnz and reading.part == "edges":
        reading.warn("no_edges", "it holds no edges.")
    return adjacency.matrix
