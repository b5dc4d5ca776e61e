"""Which of a table's columns become features, and by which encoder."""

from collections.abc import Collection

import pyarrow as pa

from graphlabel.ingest.columns.encoders import CategoryEncoder, Encoder, TextEncoder
from graphlabel.ingest.columns.kinds import (
    choose_encoder,
    choose_encoder_quickly,
    choose_for_node_text,
)
from graphlabel.ingest.content.cells import as_text
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.schemas.report import ColumnRoles, column_report

COPY_NOTES = {"id": "It repeats the ids.", "label": "It repeats the labels."}


def choose_encoders(
    table: Table, roles: ColumnRoles, wanted: Collection[str], context: FileContext
) -> tuple[list[Encoder], ColumnRoles]:
    """For the columns without a role: the encoders, and why the rest are left out.

    `wanted` holds the columns that the option `feature_columns` names.
    """
    originals = {
        COPY_NOTES[column.role]: as_text(table.cells[name])
        for name, column in roles.items()
        if column.role in COPY_NOTES and not table[name].is_list
    }
    free = [name for name in table.cells if name not in roles]
    reasons: dict[str, str] = {}
    if wanted or context.options.feature_columns == []:
        reasons = {name: "feature_columns leaves it out." for name in free if name not in wanted}
    free = [name for name in free if name not in reasons and len(table)]
    quick = {name: choose_encoder_quickly(table[name], name in wanted) for name in free}
    context.limits.check("text_columns", sum(kind is None for kind in quick.values()), table.file)
    encoders: list[Encoder] = []
    for name in free:
        choice = quick[name] or choose_encoder(
            table[name], context, name in wanted, choose_for_node_text
        )
        # In a tiny table, or among hundreds of columns, numbers equal the labels by chance.
        could_be_copy = isinstance(choice, CategoryEncoder | TextEncoder) or (
            len(table) > 20 and len(table.cells) < 200
        )
        if could_be_copy and name not in wanted:
            choice = _copy_of(table, name, originals) or choice
        if isinstance(choice, str):
            reasons[name] = choice
        else:
            encoders.append(choice)
    if all(isinstance(each, TextEncoder) and not each.words for each in encoders):
        # A view needs a feature, so words count even if only one text has them.
        encoders = [TextEncoder.fit(table[each.column], with_rare_words=True) for each in encoders]
        if not any(each.dimensions for each in encoders):
            reasons |= {each.column: "Its texts have no words." for each in encoders}
            encoders = []
    return encoders, {name: column_report(name, "ignored", why) for name, why in reasons.items()}


def _copy_of(table: Table, name: str, originals: dict[str, pa.Array]) -> str | None:
    if table[name].is_list:
        return None
    text = as_text(table.cells[name])
    return next((why for why, original in originals.items() if text.equals(original)), None)
