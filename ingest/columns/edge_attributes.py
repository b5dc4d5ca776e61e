"""The columns of a table of edges, beyond the ends and the weight, as typed columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.data.columns import EdgeColumn, NumberColumn
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.encoders import CategoryEncoder, NumberEncoder
from graphlabel.ingest.columns.encoding import describe_unreadable
from graphlabel.ingest.columns.kinds import (
    CONSTANT,
    EMPTY,
    ID_LIKE,
    EncoderChoice,
    choose_encoder,
    choose_encoder_quickly,
)
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings, all_warnings
from graphlabel.ingest.messages import quote
from graphlabel.ingest.schemas.limits import LimitExceededError
from graphlabel.ingest.schemas.report import ColumnReport, ColumnRoles, column_report

EdgeEncoder = NumberEncoder | CategoryEncoder

_SAMPLE_ROWS = 20_000
_FEW_ROWS = 5
_ALL_ALIKE = "Every edge has the same value."
_ALL_DIFFERENT = "Nearly every edge has a value of its own, as with ids or free text."
_LISTS = "It holds lists."


@dataclass(frozen=True, eq=False)
class EdgeAttributes:
    columns: list[EdgeColumn] = field(default_factory=list)
    encoders: list[EdgeEncoder] = field(default_factory=list)
    reports: ColumnRoles = field(default_factory=dict)
    """For the columns that were left out too."""

    @property
    def any_filled(self) -> bool:
        return any(report.note != EMPTY for report in self.reports.values())


def read_edge_attributes(
    table: Table, names: Sequence[str], context: FileContext
) -> tuple[EdgeAttributes, Findings]:
    """A column that cannot be used is a warning and never an error: the edges stand without it."""
    found, warnings = EdgeAttributes(), []
    for name in names:
        outcome = _read(table[name], context)
        if isinstance(outcome, str):
            found.reports[name] = column_report(name, "ignored", outcome)
            if outcome not in (EMPTY, _ALL_ALIKE):
                warnings.append(_unused_warning(name, outcome, context))
        else:
            encoder, column, findings = outcome
            found.encoders.append(encoder)
            found.columns.append(column)
            found.reports[name] = ColumnReport(name=name, role="attribute", encoding=encoder.kind)
            warnings.append(findings)
    return found, all_warnings(warnings)


def _unused_warning(name: str, reason: str, context: FileContext) -> Findings:
    return context.warning(
        "edge_column_unused",
        f"column {quote(name)} was not used. {reason} An edge can carry numbers, booleans, dates "
        "and categories. If the column does not matter, list it in the option ignore_columns.",
    )


def _read(column: Column, context: FileContext) -> tuple[EdgeEncoder, EdgeColumn, Findings] | str:
    """The typed column, or the reason why there is none."""
    try:
        encoder = _choose(column, context)
        if isinstance(encoder, str):
            return encoder
        if isinstance(encoder, CategoryEncoder):
            category = encoder.categories(column)
            is_constant = len(category.codes) >= _FEW_ROWS and not category.codes.any()
            return _ALL_ALIKE if is_constant else (encoder, category, NO_FINDINGS)
        parsed = encoder.parse(column)
    except LimitExceededError:
        raise
    except InvalidInputError as error:
        return error.detail.removeprefix(f"{column.table.file}, ").replace("row", "Row", 1)
    findings = NO_FINDINGS
    if parsed.unreadable.any():
        detail = describe_unreadable(column, parsed.unreadable, encoder.kind)
        findings = context.warning("unreadable_values", detail)
    numbers = encoder.typed(parsed.values)
    return (encoder, numbers, findings) if isinstance(numbers, NumberColumn) else _LISTS


def _choose(column: Column, context: FileContext) -> EdgeEncoder | str:
    if pa.types.is_nested(column.cells.type):
        return _LISTS
    sample = _sample(column)
    if not len(sample.cells):
        return EMPTY
    choice = choose_encoder_quickly(sample, False)
    choice = choice or choose_encoder(sample, context, False, _choose_for_text)
    if isinstance(choice, CategoryEncoder) or choice == CONSTANT:
        return CategoryEncoder.fit(column)
    if isinstance(choice, str):
        return _ALL_DIFFERENT if choice == ID_LIKE else choice
    return choice if isinstance(choice, NumberEncoder) and choice.kind != "vector" else _LISTS


def _choose_for_text(column: Column, values: pa.Array, filled: int, _: bool) -> EncoderChoice:
    is_category = len(values) <= 0.9 * filled or filled < _FEW_ROWS
    return CategoryEncoder(column=column.name, values=[]) if is_category else _ALL_DIFFERENT


def _sample(column: Column) -> Column:
    """Filled cells from all over the column. They show its kind as well as millions would."""
    is_filled = pc.not_equal(column.cells, "") if column.is_text else pc.is_valid(column.cells)
    rows = np.flatnonzero(np.asarray(is_filled.fill_null(False)))
    if len(rows) > _SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _SAMPLE_ROWS, replace=False))
    place = replace(column.table.of_items(rows), decimal=column.table.decimal)
    # No column of the sample is the table's first, which could be taken for a row index.
    cells = column.cells.take(rows)
    return Column(replace(place, cells={"": cells}), column.name, cells)
