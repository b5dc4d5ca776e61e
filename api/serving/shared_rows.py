"""The related rows behind an answer, named as a person would know them."""

import re

from graphlabel import ingest
from graphlabel.api.schemas.explanations import SharedRow
from graphlabel.core.data import explanation
from graphlabel.store.datasets.nodes import StoredNodes

_KEY_ENDING = re.compile(r"(?<=\w) (id|key|uuid)$")
_SINGULARS = (
    (r"(ss|us|is|series|species|news)$", r"\1"),
    (r"(movie|cookie)s$", r"\1"),
    (r"ies$", "y"),
    (r"(ss|tus|x|ch|sh)es$", r"\1"),
    (r"s$", ""),
)
_PLURALS = ((r"(?<=[^aeiou])y$", "ies"), (r"(ss|us|x|ch|sh)$", r"\1es"), (r"([a-rt-z])$", r"\1s"))


def describe_shared_row(
    shared: explanation.SharedRow, known: ingest.KnownRows, nodes: StoredNodes
) -> SharedRow:
    target, noun = known.related.target, _words(shared.table)
    row_id: str | None
    if shared.table == target:
        row_id, name = nodes.ids([shared.row])[0], _node_name(nodes, shared.row, target)
    else:
        table = known.table(shared.table)
        row_id = (table.ids[shared.row] if table.ids else None) or None
        name = known.name(shared.table, shared.row)
        # An implied table is named after the column that holds its values.
        noun = _KEY_ENDING.sub("", noun) if table.is_implied else noun
    called = f"'{name}'" if name else row_id or f"in row {shared.row + 1}"
    others = _changed(_words(target), _SINGULARS)
    others = others if shared.with_label == 1 else _changed(others, _PLURALS)
    text = (
        f"shares {_changed(noun, _SINGULARS)} {called} with {shared.with_label:,} labelled {others}"
    )
    return SharedRow(
        table=shared.table,
        row_id=row_id,
        name=name,
        through=list(shared.through),
        with_label=shared.with_label,
        labeled=shared.labeled,
        weight=shared.weight,
        text=text,
    )


def _node_name(nodes: StoredNodes, node: int, table: str) -> str | None:
    attributes = nodes.attributes([node])
    cells = {} if attributes is None else attributes.to_pylist()[0]
    return " ".join(filter(None, map(cells.get, ingest.naming_columns(cells, table)))) or None


def _words(table: str) -> str:
    """`sales.InvoiceLine` as invoice line."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_+", " ", table.rpartition(".")[2])
    return spaced.strip().lower() or table


def _changed(noun: str, rules: tuple[tuple[str, str], ...]) -> str:
    """By the first rule that fits."""
    fitting = (re.sub(ending, new, noun) for ending, new in rules if re.search(ending, noun))
    return next(fitting, noun) or noun
