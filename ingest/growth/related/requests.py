"""The `tables` of a request to `predict`, and the keys among the attributes of its `nodes`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.core.data.related import NO_ROW, NewRelatedRows
from graphlabel.core.errors import InvalidInputError, Notice
from graphlabel.ingest.additions import table_rows
from graphlabel.ingest.columns.encoders import Encoding
from graphlabel.ingest.content.cells import is_among, value_as_text
from graphlabel.ingest.content.column_names import plain
from graphlabel.ingest.content.records import Record, to_table
from graphlabel.ingest.content.tables import Column
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.growth.related.known_rows import KnownRows
from graphlabel.ingest.growth.related.linking import RowsByTable, link_rows
from graphlabel.ingest.messages import count, examples, quote
from graphlabel.ingest.readers.json_schemas import NewNode, NewNodesBody
from graphlabel.ingest.readers.json_to_tables import name_cells
from graphlabel.ingest.related.lookups import ID, from_key, link_name
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import FileOptions

_EXISTING = "the dataset already has a row with the key {}. Leave it out, or give it another key."


@dataclass(frozen=True, eq=False)
class RelatedRequest:
    known: KnownRows
    body: NewNodesBody
    """With the target table's rows after its `nodes`, and with no keys among their attributes."""
    rows: RowsByTable
    warnings: tuple[Notice, ...]

    @property
    def rescored(self) -> RowsByTable:
        """The nodes to answer for again, as rows that have only their ids."""
        return {self.known.encoding.target: pa.table({ID: name_cells(self.body.rescore)})}

    def linked(self, added: RowsByTable) -> tuple[NewRelatedRows, list[Notice]]:
        """With a project's `added` rows after its own. If both have a key, it means its own."""
        target, rows = self.known.encoding.target, dict(self.rows)
        for name, more in added.items():
            if (own := rows.get(name)) is None:
                rows[name] = more
                continue
            if name != target:
                more = more.filter(~is_among(more[ID], own[ID].combine_chunks()))
            rows[name] = pa.concat_tables([own, more.select(own.column_names)])
        linked = link_rows(self.known, rows).rows
        return linked, [*self.warnings, *self._unmatched_warnings(linked)]

    def _unmatched_warnings(self, linked: NewRelatedRows) -> list[Notice]:
        warnings = []
        for link in self.known.encoding.links:
            if link.source not in self.rows:
                continue
            keys = self.rows[link.source][from_key(link)]
            named = linked.links[link_name(link)][: len(keys)]
            if len(unmatched := keys.filter(named == NO_ROW).drop_null()):
                detail = (
                    f"{link_name(link)} names no row of {quote(link.target)} in "
                    f"{count(len(unmatched), 'new row')} ({examples(unmatched.unique())}), so "
                    "that link was left out. Correct the keys, or send those rows too."
                )
                warnings.append(Notice(code="unmatched_keys", detail=detail))
        return warnings


def read_related_request(
    body: NewNodesBody, known: KnownRows, encoding: Mapping[str, Any], limits: Limits, nodes: int
) -> RelatedRequest:
    """If the target table has no key, its new rows are numbered from `nodes` on."""
    related, context = known.encoding, FileContext("nodes", "nodes", FileOptions(), limits)
    records: dict[str, list[Record]] = {}
    rows, findings = {}, NO_FINDINGS
    for sent_name, sent in body.tables.items():
        if name := table_rows.known_table(sent_name, related):
            records.setdefault(name, []).extend(sent)
        elif sent:
            findings += table_rows.ignored_warning(table_rows.json_context(sent_name, context))
    target_rows = records.pop(related.target, [])
    limits.check("new_nodes", len(body.nodes) + len(target_rows), "The request")
    if not (body.nodes or target_rows or body.rescore):
        raise InvalidInputError(
            "nothing_to_answer",
            f"Only rows of {quote(related.target)} get labels. Send some of those too, or list "
            "known ones in rescore.",
        )
    for name, sent in records.items():
        if sent:
            rows[name], more = _other_rows(sent, name, known, context)
            findings += more
    columns = _TargetColumns(known, Encoding.model_validate(encoding))
    described = [columns.spelled(node.attributes or {}) for node in body.nodes]
    new_nodes = list(body.nodes)
    if target_rows:
        own_context = table_rows.json_context(related.target, context)
        described += map(columns.spelled, target_rows)
        ids = _target_ids(described[len(new_nodes) :], columns, own_context, nodes)
        new_nodes += (NewNode.model_construct(id=each) for each in ids)
    if new_nodes:
        keys = to_table([columns.keys_in(record) for record in described], context)
        own_ids = name_cells([node.id for node in new_nodes])
        rows[related.target] = table_rows.keys_of_rows(keys, own_ids, related.target, related)
        findings += table_rows.lacking_warning(
            [name for name in columns.keys if name not in keys.cells], context
        )
    new_nodes = [
        node.model_copy(update={"attributes": columns.features_in(record)})
        for node, record in zip(new_nodes, described, strict=True)
    ]
    plain_body = body.model_copy(update={"nodes": new_nodes, "tables": {}})
    return RelatedRequest(known, plain_body, rows, findings.warnings)


class _TargetColumns:
    """Sorts the cells of a target row into keys, features and those that are not used."""

    def __init__(self, known: KnownRows, encoding: Encoding) -> None:
        self.known, related = known, known.encoding
        self.keys = table_rows.key_columns(related.target, related)
        self.features = [each.column for view in encoding.views.values() for each in view.encoders]
        own = self._own = related.tables[related.target]
        unused = [name for view in encoding.views.values() for name in view.unused]
        self.others = {*own.key, *self.keys, *own.unused, *unused} - set(self.features)
        self.all = {*self.others, *self.features}
        self._by_word = {plain(name): name for name in self.all}

    def spelled(self, record: Mapping[str, Any]) -> Record:
        """With its columns named as the dataset's are."""
        return {
            name if name in self.all else self._by_word.get(plain(name), name): value
            for name, value in table_rows.flat_row(record, self._own).items()
        }

    def keys_in(self, record: Record) -> Record:
        return {name: value_as_text(record[name]) for name in self.keys if name in record}

    def features_in(self, record: Record) -> Record:
        return {name: value for name, value in record.items() if name not in self.others}


def _other_rows(
    records: list[Record], name: str, known: KnownRows, context: FileContext
) -> tuple[pa.Table, Findings]:
    context = table_rows.json_context(name, context)
    table = table_rows.json_table(records, known.encoding.tables[name], context)
    rows, findings = table_rows.read_table_rows(table, name, known.encoding, context)
    _refuse_existing(Column(table, "", rows[ID].combine_chunks()), name, known)
    return rows, findings


def _target_ids(
    records: list[Record], columns: _TargetColumns, context: FileContext, nodes: int
) -> list[str]:
    related = columns.known.encoding
    key = related.tables[related.target].key
    if unknown := {name for record in records for name in record} - columns.all:
        listed = dict.fromkeys([*key, *columns.keys, *columns.features])
        raise InvalidInputError(
            "unknown_attribute",
            f"{context.file}: the table {quote(related.target)} has no column "
            f"{examples(sorted(unknown))}. Its columns are {examples(listed, 30)}.",
        )
    if not key:
        return [str(number) for number in nodes + np.arange(len(records))]
    cells = [{name: value_as_text(record.get(name)) for name in key} for record in records]
    table = to_table(cells, context)
    table_rows.checked_keys(table, key, context)
    ids = table_rows.target_ids(table, related)
    _refuse_existing(Column(table, "", ids), related.target, columns.known)
    return list(ids.to_pylist())


def _refuse_existing(ids: Column, table: str, known: KnownRows) -> None:
    named = replace(ids, name=",".join(known.encoding.tables[table].key))
    named.refuse(known.by_id(table).first(ids.cells) != NO_ROW, "existing_id", _EXISTING)
