"""Added tables and matrices of nodes, as rows of the views that they fit."""

from collections.abc import Mapping
from dataclasses import replace

import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.additions import table_rows, values
from graphlabel.ingest.additions.draft import AdditionDraft, NodeRows
from graphlabel.ingest.additions.outline import Outline, one_of
from graphlabel.ingest.columns.encoders import folded_text
from graphlabel.ingest.columns.feature_matrices import matrix_features
from graphlabel.ingest.columns.kinds import CONSTANT, EMPTY
from graphlabel.ingest.content.cells import as_text
from graphlabel.ingest.content.ids import read_ids, unique_ids
from graphlabel.ingest.content.kinds import Array
from graphlabel.ingest.content.tables import Cells, Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings, roles_of_columns
from graphlabel.ingest.interpretation.draft import RowOrder
from graphlabel.ingest.interpretation.labels import read_label_rows
from graphlabel.ingest.interpretation.tags import one_row_for_each_node
from graphlabel.ingest.messages import examples
from graphlabel.ingest.schemas.report import ColumnRoles, column_report, column_with_role

_NOT_A_FEATURE = "It is not one of the project's features."


def with_node_table(
    draft: AdditionDraft, table: Table, roles: ColumnRoles, context: FileContext
) -> tuple[AdditionDraft, Findings]:
    findings = NO_FINDINGS
    if id_name := column_with_role(roles, "id"):
        id_column = table[id_name]
    else:
        draft, row_ids = draft.with_unnamed_rows(len(table), context)
        id_column = Column(table, "id", row_ids)
    if column_with_role(roles, "label"):
        ids = read_ids(id_column, context.limits)
        labels, findings = read_label_rows(id_column, ids, roles, context)
        draft = replace(draft, labels=(*draft.labels, labels))
        if len(ids.distinct) < len(table) and context.options.multi_label:
            id_column = one_row_for_each_node(id_column, ids, roles, context)
            table = id_column.table
    if context.part == "labels" or not len(table):
        return draft, findings + roles_of_columns(table.cells, roles, _NOT_A_FEATURE)
    rows, roles, row_findings = _described(table, id_column, roles, draft.outline, context)
    if context.part != "features":
        draft = replace(draft, row_order=draft.row_order or RowOrder(rows.ids, table.file))
    findings += row_findings + roles_of_columns(table.cells, roles, _NOT_A_FEATURE)
    return draft.with_nodes(rows), findings


def with_matrix(
    draft: AdditionDraft, name: str, array: Array, context: FileContext
) -> tuple[AdditionDraft, Findings]:
    matrix, findings = matrix_features(array, context)
    view = matrix_view(name, matrix.shape[1], draft.outline, context.file, is_stated=False)
    rows = values.matrix_rows(matrix, view, draft.outline, context.file)
    draft, ids = draft.with_unnamed_rows(len(rows), context)
    return draft.with_nodes(NodeRows(context, ids, {view: rows})), findings


def matrix_view(name: str, width: int, outline: Outline, file: str, *, is_stated: bool) -> str:
    views = [view for view in outline.dimensions if values.takes_matrix(outline, view)]
    if not views and outline.views_of_column:
        raise InvalidInputError(
            "unknown_view",
            f"{file} holds lists of numbers, and the project's features are the columns "
            f"{examples(outline.views_of_column, 20)}. Send those, in JSON as attributes.",
        )
    as_wide = [view for view in views if outline.dimensions[view] == width]
    fitting = views if name in views or not as_wide else as_wide
    return one_of("view", name, fitting, file, is_stated=is_stated)


def _described(
    table: Table, id_column: Column, roles: ColumnRoles, outline: Outline, context: FileContext
) -> tuple[NodeRows, ColumnRoles, Findings]:
    # A column of titles can name the nodes and describe them.
    offered = [name for name in table.cells if name not in roles or roles[name].role == "id"]
    columns, findings = _columns_by_view(offered, roles, outline, context), NO_FINDINGS
    views, used = {}, {name for names in columns.values() for name in names}
    attributes: dict[str, Cells] = {}
    for view, names in columns.items():
        encoding = outline.encoding.views[view]
        own = replace(table, cells={names[name]: table.cells[name] for name in names})
        own = values.with_decimal(own, encoding.decimal)
        views[view], more = values.parsed_rows(own, encoding.encoders, context)
        wanted = [encoder.column for encoder in encoding.encoders]
        findings += more + table_rows.lacking_warning(
            [c for c in wanted if c not in own.cells], context
        )
        blank = pa.nulls(len(table), pa.string())
        attributes |= dict.fromkeys(wanted + encoding.unused, blank) | dict(own.cells)
    unknown = [n for n in table.cells if not (n in roles or n in used or n in outline.node_columns)]
    if unknown and (plain := _matrix_of(unknown, table, outline, context)):
        matrix = values.table_as_matrix(table, unknown, outline.dimensions[plain])
        matrix, more = matrix_features(Array(table.file, matrix), context)
        views[plain] = values.matrix_rows(matrix, plain, outline, table.file)
        used, findings = used | set(unknown), findings + more
    elif unknown:
        raise _other_columns(unknown, outline, table.file)
    findings += _unused_warning(table, outline, context)
    attributes |= {name: table.cells[name] for name in offered}
    shown = {name: as_text(attributes[name]) for name in outline.attributes if name in attributes}
    roles = {name: column_report(name, "feature") for name in used} | roles
    ids = unique_ids(id_column, context.limits)
    keys, key_roles, more = _keys(table, ids, outline, context, is_described=bool(views))
    return NodeRows(context, ids, views, shown, keys), key_roles | roles, findings + more


def _keys(
    table: Table, ids: pa.Array, outline: Outline, context: FileContext, *, is_described: bool
) -> tuple[pa.Table | None, ColumnRoles, Findings]:
    """Rows without any key column, such as those that only bring labels, keep their links."""
    if (related := outline.encoding.related) is None:
        return None, {}, NO_FINDINGS
    wanted = table_rows.key_columns(related.target, related)
    roles = {name: column_report(name, "key") for name in wanted if name in table.cells}
    lacking = [name for name in wanted if name not in roles]
    if not roles:
        detail = f"it lacks the keys {examples(lacking)}, so its new rows name no related row."
        is_news = is_described and lacking
        return None, {}, context.warning("missing_values", detail) if is_news else NO_FINDINGS
    keys = table_rows.keys_of_rows(table, ids, related.target, related)
    return keys, roles, table_rows.lacking_warning(lacking, context)


def _columns_by_view(
    offered: list[str], roles: ColumnRoles, outline: Outline, context: FileContext
) -> dict[str, Mapping[str, str]]:
    """Each view's columns in the table, with the names that it knows them by."""
    found: dict[str, dict[str, str]] = {}
    for name in offered:
        column, views = name, outline.views_of_column.get(name, [])
        view, _, rest = name.partition(".")
        if not views and view in outline.views_of_column.get(rest, ()):
            column, views = rest, [view]
        if name in roles:
            views = [each for each in views if _is_text(outline, each, name)]
        if len(views) > 1:
            own = "features" if context.part == "nodes" else context.stem
            views = [one_of("view", own, views, context.file, is_stated=False)]
        for view in views:
            found.setdefault(view, {})[name] = column
    return dict(found)


def _is_text(outline: Outline, view: str, column: str) -> bool:
    return any(each.column == column and each.kind == "text" for each in outline.encoders(view))


def _matrix_of(
    names: list[str], table: Table, outline: Outline, context: FileContext
) -> str | None:
    """The view without columns of its own, if there is one, whose features these are."""
    is_list = len(names) == 1 and table[names[0]].is_list
    views = [
        view
        for view, dimensions in outline.dimensions.items()
        if not outline.encoders(view) or (not table.header and values.takes_matrix(outline, view))
        if is_list or dimensions == len(names)
    ]
    return one_of("view", context.stem, views, table.file, is_stated=False) if views else None


def _unused_warning(table: Table, outline: Outline, context: FileContext) -> Findings:
    """For the columns that had nothing to tell in the first upload, and now have."""
    notes = {column.name: column.note for file in outline.node_files for column in file.columns}
    telling = [
        name
        for name, cells in table.cells.items()
        if notes.get(name) in (EMPTY, CONSTANT)
        if len(folded_text(cells).drop_null().unique()) > (notes[name] == CONSTANT)
    ]
    detail = (
        f"the columns {examples(telling)} are not features, as they were empty or all alike when "
        "the project began. To use them, start a project from a dataset in which they vary."
    )
    return context.warning("column_unused", detail) if telling else NO_FINDINGS


def _other_columns(unknown: list[str], outline: Outline, file: str) -> InvalidInputError:
    has = "Its nodes have no features."
    if outline.views_of_column:
        has = f"Its features are the columns {examples(outline.views_of_column, 20)}."
    elif outline.dimensions:
        has = f"Its nodes have {' and '.join(map(str, outline.dimensions.values()))} features."
    return InvalidInputError(
        "unknown_attribute",
        f"{file}: the project has no column {examples(unknown)}. {has} Rename the columns, or "
        "name them in the option ignore_columns, id_column or label_column.",
    )
