"""The columns of related tables as features. One that cannot be read is left out with a warning."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from graphlabel.core.data import columns as typed
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.encoders import (
    CategoryEncoder,
    Encoder,
    NumberEncoder,
    SetEncoder,
    WordCountEncoder,
)
from graphlabel.ingest.columns.encoding import describe_unreadable
from graphlabel.ingest.columns.kinds import (
    ID_LIKE,
    EncoderChoice,
    choose_encoder,
    choose_for_node_text,
    looks_like_text,
)
from graphlabel.ingest.columns.selection import choose_encoders
from graphlabel.ingest.content.numerals import FLOAT32_MAX, parse_numbers
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings, all_warnings
from graphlabel.ingest.messages import count, quote
from graphlabel.ingest.related.inference.samples import spread_rows
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.schemas.limits import LimitExceededError
from graphlabel.ingest.schemas.report import ColumnReport, ColumnRoles, column_report

_SAMPLE_ROWS = 100_000
_MOST_CATEGORIES = 10_000
_UNREADABLE = "It cannot be read."
_NO_VECTORS = "Vectors are features of the target table only."


@dataclass(frozen=True, eq=False)
class ChosenColumns:
    table: Table
    """With its infinite numbers cleared."""
    encoders: list[Encoder]
    roles: ColumnRoles
    """Of every column that has no encoder."""
    findings: Findings


def choose_columns(table: Table, roles: ColumnRoles, context: FileContext) -> ChosenColumns:
    """For the columns that have no role. In a long table, a sample decides their kinds."""
    faults: dict[str, str] = {}

    def choose(column: Column, context: FileContext, is_wanted: bool) -> EncoderChoice:
        try:
            return choose_encoder(column, context, is_wanted, _choose_for_text)
        except LimitExceededError:
            raise
        except InvalidInputError as error:
            faults[column.name] = error.detail
            return _UNREADABLE

    wanted, texts = (
        set(columns_named_by(option, table, context))
        for option in ("feature_columns", "text_columns")
    )
    sample = table.take(spread_rows(len(table), _SAMPLE_ROWS))
    chosen, left_out = choose_encoders(sample, roles, wanted, texts, context, choose)
    encoders, cells, warnings = [], dict(table.cells), []
    for encoder in chosen:
        try:
            cleared, cells[encoder.column] = _finite_cells(table[encoder.column], encoder)
        except InvalidInputError as error:
            faults[encoder.column] = error.detail
            left_out[encoder.column] = column_report(encoder.column, "ignored", _UNREADABLE)
            continue
        is_sampled = isinstance(encoder, CategoryEncoder) and len(sample) < len(table)
        if is_sampled:
            values = CategoryEncoder.fit(table[encoder.column]).values
            encoder = encoder.model_copy(update={"values": values})
        encoders.append(encoder)
        if cleared:
            detail = (
                f"column {quote(encoder.column)} has {count(cleared, 'number')} that cannot be "
                "used, being infinite or beyond ±3.4e38. They count as missing."
            )
            warnings.append(context.warning("unreadable_values", detail))
    for name, fault in faults.items():
        cause = fault.removeprefix(table.file).lstrip(",: ")
        warnings.append(
            context.warning("column_skipped", f"{quote(name)} was left out. In {cause}")
        )
    table = replace(table, cells=cells)
    return ChosenColumns(table, encoders, roles | left_out, all_warnings(warnings))


def _choose_for_text(
    column: Column, values: pa.Array, filled: int, is_wanted: bool
) -> EncoderChoice:
    """A database names its rows by their keys, so a unique name is a text to learn from."""
    choice = choose_for_node_text(column, values, filled, is_wanted)
    return WordCountEncoder.fit(column) if choice == ID_LIKE and looks_like_text(column) else choice


def _finite_cells(column: Column, encoder: Encoder) -> tuple[int, pa.Array]:
    """How many numbers were cleared, and the cells. Raises if the encoder cannot read them."""
    if encoder.kind == "number":
        values = parse_numbers(column).values
        is_huge = np.abs(values) > FLOAT32_MAX
        if is_huge.any():
            return int(is_huge.sum()), pa.array(values, mask=is_huge | np.isnan(values))
    elif isinstance(encoder, SetEncoder):
        encoder.encode(column)
    elif isinstance(encoder, NumberEncoder) and encoder.kind == "vector":
        encoder.parse(column)
    return 0, column.cells


def type_columns(
    chosen: ChosenColumns, context: FileContext
) -> tuple[tuple[typed.Column, ...], ChosenColumns]:
    """For a table other than the target, whose features are made later from its typed columns."""
    columns: list[typed.Column] = []
    encoders: list[Encoder] = []
    roles, warnings = dict(chosen.roles), []
    for encoder in chosen.encoders:
        name, column = encoder.column, chosen.table[encoder.column]
        if isinstance(encoder, NumberEncoder):
            parsed = encoder.parse(column)
            if (numbers := encoder.typed(parsed.values)) is None:
                roles[name] = column_report(name, "ignored", _NO_VECTORS)
                continue
            columns.append(numbers)
            if parsed.unreadable.any():
                detail = describe_unreadable(column, parsed.unreadable, encoder.kind)
                warnings.append(context.warning("unreadable_values", detail))
        else:
            encoder = _for_typing(encoder, column)
            columns.append(encoder.typed(column))
        encoders.append(encoder)
        roles.setdefault(name, ColumnReport(name=name, role="feature", encoding=encoder.kind))
    findings = chosen.findings + all_warnings(warnings)
    return tuple(columns), ChosenColumns(chosen.table, encoders, roles, findings)


def _for_typing(encoder: Encoder, column: Column) -> CategoryEncoder | WordCountEncoder:
    """Categories take no room of their own here, so more are kept. A set's items are words."""
    if not isinstance(encoder, CategoryEncoder):
        return WordCountEncoder(column=column.name, words=[], weights=[])
    return encoder if encoder.holds_text else CategoryEncoder.fit(column, _MOST_CATEGORIES)
