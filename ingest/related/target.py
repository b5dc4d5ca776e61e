"""Which table gets the labels, and which of its columns name its rows."""

from dataclasses import replace
from itertools import chain

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.related.inference.names import column_names_of, mean_the_same
from graphlabel.ingest.related.inference.profiles import TableProfile
from graphlabel.ingest.related.inference.samples import Sample
from graphlabel.ingest.related.label_table import table_labeled_by
from graphlabel.ingest.related.links import check_unique
from graphlabel.ingest.related.schema import Schema
from graphlabel.ingest.related.sent_tables import SentTable, find_table, unknown_table
from graphlabel.ingest.roles.chosen_columns import columns_named_by, resolve_columns
from graphlabel.ingest.schemas.options import Options

_ID_CANDIDATES, _MOST_SEARCHED = 5, 30
_AS_GOOD = 0.9
"""A table that has this share of the best one's labelled ids may as well be meant."""


class UnclearTargetError(InvalidInputError):
    def __init__(self, cause: str, candidates: list[SentTable]) -> None:
        self.candidates = [each.name for each in candidates]
        super().__init__(
            "unclear_target_table",
            f"It is not clear which table to label: {cause}. Name one of "
            f"{examples(self.candidates, 30)} in the option target_table.",
        )


def choose_target(schema: Schema, options: Options, labels: Table | None) -> SentTable:
    tables = schema.tables
    if options.target_table is not None:
        if found := find_table(options.target_table, tables):
            return found
        raise unknown_table("target_table", options.target_table, list(schema.profiles))
    sent_as_nodes = {each for each in tables if each.upload.part == "nodes"}
    if len(sent_as_nodes) == 1 or len(tables) == 1:
        return sent_as_nodes.pop() if sent_as_nodes else tables[0]
    fitting, cause = _with_label_column(schema, options, labels is not None)
    if len(fitting) != 1 and labels is not None:
        fitting, cause = _fitting_labels(schema, fitting or tables, labels)
    if len(fitting) != 1:
        raise UnclearTargetError(cause, fitting or tables)
    return fitting[0] if labels is not None else table_labeled_by(schema, fitting[0])


def _with_label_column(
    schema: Schema, options: Options, has_labels_file: bool
) -> tuple[list[SentTable], str]:
    tables = [each for each in schema.tables if each.own_options.label_column is not None]
    tables = tables or schema.tables
    if any(each.context.options.label_column is not None for each in tables):
        # The table that lists the classes has such a column too, as its key.
        fitting = [
            each
            for each in tables
            if (found := columns_named_by("label_column", each.table, each.context))
            if tuple(found) != schema.keys[each.name]
        ]
        wanted = "label_column" if options.label_column is None else quote(options.label_column)
        return (
            fitting,
            f"{'several tables have' if fitting else 'no table has'} the column {wanted}",
        )
    usual = [each for each in tables if column_names.find(each.table.cells, column_names.LABEL)]
    return [] if has_labels_file else usual, "neither label_column nor a labels part points to one"


def _fitting_labels(
    schema: Schema, tables: list[SentTable], labels: Table
) -> tuple[list[SentTable], str]:
    named = [each for each in tables if _shared_key(labels, schema, each)]
    named = named or [each for each in tables if _is_named_in(labels, schema.profiles[each.name])]
    shares = {each: _share_found(labels, schema, each) for each in named or tables}
    best = max(shares.values())
    fitting = [each for each, share in shares.items() if share >= _AS_GOOD * best > 0]
    fits = "several tables" if fitting else "no table"
    return named if len(named) == 1 else fitting, f"the ids in {labels.file} fit {fits}"


def _is_named_in(labels: Table, profile: TableProfile) -> bool:
    """`TrackId` or `track` over the ids says which table is meant, and `id` does not."""
    names = list(column_names_of(labels.names).values())
    own = [profile.noun] if len(profile.key) == 1 else []
    if len(profile.key) == 1 and profile.key[0] in profile.columns:
        key = profile.columns[profile.key[0]]
        own += [] if key.is_id else [key.stem]
    return any(
        mean_the_same(name.stem, words)
        for place, name in enumerate(names)
        if name.is_marked or place == 0
        for words in own
    )


def _share_found(labels: Table, schema: Schema, sent: SentTable) -> float:
    if _shared_key(labels, schema, sent):
        return 1.0
    key = schema.keys[sent.name] or schema.profiles[sent.name].key
    return _share_of_ids(labels, sent, key) if len(key) == 1 else 0.0


def _share_of_ids(labels: Table, sent: SentTable, key: tuple[str, ...]) -> float:
    """Of the column that most likely holds the ids. Classes may be small numbers too."""
    free = [name for name in labels.names[:_ID_CANDIDATES] if not labels[name].is_list]
    marked = [name for name, read in column_names_of(free).items() if read.is_marked]
    plain = [name for name in free if not column_names.is_row_index(name)]
    likely = column_names.find(free, column_names.ID) or marked or plain
    return Sample.of(labels.cells[likely[0]]).share_in(sent.values(key)) if likely else 0.0


def _shared_key(labels: Table, schema: Schema, sent: SentTable) -> tuple[str, ...]:
    """Several columns that the labels have too, and that name the table's rows together."""
    profile, key = schema.profiles[sent.name], schema.keys[sent.name]
    shared = set(resolve_columns([*labels.names[:_ID_CANDIDATES]], [*profile.columns]).values())
    if key:
        return key if len(key) > 1 and set(key) <= shared else ()
    never = column_names.LABEL + column_names.SPLIT
    key = tuple(c for c in profile.columns if c in shared and column_names.plain(c) not in never)
    is_needed = len(key) > 1 and not any(map(profile.is_unique, key))
    return key if is_needed and profile.are_unique(key) else ()


def with_target_key(schema: Schema, target: SentTable, labels: Table | None) -> Schema:
    """Nodes need ids, so a column that only may be the key is taken if it can serve."""
    profile = schema.profiles[target.name]
    key = tuple(columns_named_by("id_column", target.table, target.context))
    if not key and labels is not None:
        key = _shared_key(labels, schema, target) or _key_in_labels(labels, schema, profile)
    key = key or schema.keys[target.name]
    if (
        not key
        and profile.key
        and (profile.is_key_certain or profile.sample(profile.key[0]).are_codes)
    ):
        key = profile.key
    if key:
        check_unique(target, key, "it cannot name the rows to label", "or set the option id_column")
    return replace(schema, keys=schema.keys | {target.name: key})


def _key_in_labels(labels: Table, schema: Schema, profile: TableProfile) -> tuple[str, ...]:
    """The labels may name rows by another unique column than the key, such as `email`."""
    key = schema.keys[profile.sent.name]
    named = list(resolve_columns([*labels.names[:_ID_CANDIDATES]], [*profile.columns]).values())
    if set(key) & set(named) or len(key) > 1:
        return ()
    first = resolve_columns([labels.names[0]], named).values()
    # Numbers under another name would be found in any counter, so only codes are searched for.
    codes = (c for c in [*profile.columns][:_MOST_SEARCHED] if profile.sample(c).are_codes)
    for column in chain(
        (c for c in first if not column_names.is_row_index(c)), key or profile.key, codes
    ):
        if profile.is_unique(column) and _share_of_ids(labels, profile.sent, (column,)) > 0.5:
            return (column,)
    return ()
