"""Which of a table's columns become features, and by which encoder."""

from collections.abc import Callable, Collection

import pyarrow as pa

from graphlabel.ingest.columns.encoders import CategoryEncoder, Encoder, WordCountEncoder
from graphlabel.ingest.columns.kinds import (
    ID_LIKE,
    EncoderChoice,
    choose_encoder,
    choose_encoder_quickly,
    choose_for_node_text,
    looks_like_text,
)
from graphlabel.ingest.content.cells import SENTENCE, as_text, matches
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings, all_warnings
from graphlabel.ingest.messages import quote
from graphlabel.ingest.schemas.report import ColumnRoles, column_report

COPY_NOTES = {"id": "It repeats the ids.", "label": "It repeats the labels."}
_NO_WORDS = "Its texts have no words."


Chooser = Callable[[Column, FileContext, bool], EncoderChoice]
"""For a column that is not plain numbers, given whether the user asked for it."""


def choose_for_nodes(column: Column, context: FileContext, is_wanted: bool) -> EncoderChoice:
    return choose_encoder(column, context, is_wanted, choose_for_node_text)


def choose_encoders(
    table: Table,
    roles: ColumnRoles,
    wanted: Collection[str],
    texts: Collection[str],
    context: FileContext,
    choose: Chooser = choose_for_nodes,
) -> tuple[list[Encoder], ColumnRoles]:
    """For the columns without a role: the encoders, and why the rest are left out.

    `wanted` and `texts` hold the columns that the options `feature_columns` and `text_columns`
    name.
    """
    originals = {
        COPY_NOTES[column.role]: as_text(table.cells[name])
        for name, column in roles.items()
        if column.role in COPY_NOTES and not table[name].is_list
    }
    # A column of titles can name the nodes and describe them.
    free = [
        name
        for name in table.cells
        if name not in roles or (name in texts and roles[name].role == "id")
    ]
    reasons: dict[str, str] = {}
    if wanted or context.options.feature_columns == []:
        reasons = {
            name: "feature_columns leaves it out."
            for name in free
            if name not in wanted and name not in texts
        }
    free = [name for name in free if name not in reasons and len(table)]
    quick = {name: choose_encoder_quickly(table[name], name in wanted) for name in free}
    context.limits.check("text_columns", sum(kind is None for kind in quick.values()), table.file)
    encoders: list[Encoder] = []
    for name in free:
        if name in texts:
            encoders.append(WordCountEncoder.fit(table[name]))
            continue
        choice = quick[name] or choose(table[name], context, name in wanted)
        # In a tiny table, or among hundreds of columns, numbers equal the labels by chance.
        could_be_copy = isinstance(choice, CategoryEncoder | WordCountEncoder) or (
            len(table) > 20 and len(table.cells) < 200
        )
        if could_be_copy and name not in wanted:
            choice = _copy_of(table, name, originals) or choice
        if isinstance(choice, str):
            reasons[name] = choice
        else:
            encoders.append(choice)
    if all(isinstance(each, WordCountEncoder) and not each.words for each in encoders):
        # A view needs a feature, so words count even if only one text has them.
        encoders = [
            WordCountEncoder.fit(table[each.column], with_rare_words=True) for each in encoders
        ]
        if not any(each.dimensions for each in encoders):
            reasons |= {each.column: _NO_WORDS for each in encoders if each.column not in roles}
            encoders = []
    return encoders, {name: column_report(name, "ignored", why) for name, why in reasons.items()}


def unused_text_warnings(table: Table, roles: ColumnRoles, context: FileContext) -> Findings:
    """For the columns that read as text and that no model will see."""
    details = []
    for name, column in roles.items():
        if name not in table.cells or not table[name].is_text:
            continue
        start = f"column {quote(name)} was not used as text."
        if column.note == _NO_WORDS:
            details.append(f"{start} {_NO_WORDS} Add another feature, and it will be kept.")
        elif column.note == ID_LIKE and looks_like_text(table[name]):
            details.append(
                f"{start} Nearly every node has a value of its own, as with names. To use it, list "
                "it in the option text_columns, and to silence this, in ignore_columns."
            )
        elif column.role == "id" and not column.encoding and _holds_sentences(table[name]):
            details.append(
                f"{start} It holds the ids. For it to be both, name it in the options id_column "
                "and text_columns."
            )
    return all_warnings(context.warning("text_column_unused", detail) for detail in details)


def _holds_sentences(column: Column) -> bool:
    sample = column.cells[:1000]
    return bool(2 * matches(sample, SENTENCE).sum() > len(sample))


def _copy_of(table: Table, name: str, originals: dict[str, pa.Array]) -> str | None:
    if table[name].is_list:
        return None
    # As tables, arrays compare whether or not they are in chunks.
    text = pa.table({"": as_text(table.cells[name])})
    return next((why for why, cells in originals.items() if text == pa.table({"": cells})), None)
