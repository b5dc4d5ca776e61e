"""Short ways to upload files and to look at what they became."""

import io

import pytest
from scipy import sparse

from graphlabel.core.arrays import to_dense
from graphlabel.core.data.columns import CategoryColumn, TextColumn
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import Options, Upload, read_files


def upload(part, content, filename=None):
    data = content.encode() if isinstance(content, str) else content
    return Upload(part, filename or f"{part}.dat", io.BytesIO(data))


def read(options=None, limits=None, **parts):
    uploads = [upload(part, content) for part, content in parts.items()]
    return read_files(uploads, Options(**options or {}), limits)


def refusal(options=None, limits=None, **parts):
    with pytest.raises(InvalidInputError) as caught:
        read(options, limits, **parts)
    return caught.value


def edges_of(ingested):
    """The weight of each pair, its ids sorted."""
    ids = ingested.dataset.node_ids
    (relation,) = ingested.dataset.relations.values()
    entries = sparse.triu(relation)
    triples = zip(entries.row, entries.col, entries.data.tolist(), strict=True)
    return {tuple(sorted((ids[row], ids[column]))): weight for row, column, weight in triples}


def labels_of(ingested):
    pairs = zip(ingested.dataset.node_ids, ingested.dataset.labels.names(), strict=True)
    return {id_: label for id_, label in pairs if label is not None}


def features_of(ingested):
    (view,) = ingested.dataset.views.values()
    return dict(zip(ingested.dataset.node_ids, to_dense(view.values).tolist(), strict=True))


def warnings_of(ingested):
    return {warning.code: warning.detail for warning in ingested.warnings}


def columns_of(ingested):
    """Each column's encoding if it is a feature, and otherwise its role."""
    return {c.name: c.encoding or c.role for file in ingested.report for c in file.columns}


def cells_of(columns):
    """Typed columns as lists by name, with None where a number or a category is missing."""

    def cells(column):
        if isinstance(column, CategoryColumn):
            return [column.categories[code] if code >= 0 else None for code in column.codes]
        if isinstance(column, TextColumn):
            return list(column.texts)
        return [None if value != value else value for value in column.values.tolist()]

    return {column.name: cells(column) for column in columns}
