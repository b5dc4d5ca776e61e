"""Keys, labels and workbooks as people really keep them."""

import pytest

from graphlabel import ingest
from tests.support.table_files import as_csv, as_workbook, links_of, read_tables, uploads_of, warned

LABELS = ["a", "b", None]


def shop(ids, named):
    orders = {"id": list(range(len(named))), "customer_id": named}
    return {"customers": {"id": ids, "label": LABELS}, "orders": orders}


@pytest.mark.parametrize(
    ("ids", "named", "rows"),
    [
        (["AB", "CD", "EF"], ["cd ", "AB", "Ef", "gh"], [1, 0, 2, -1]),
        (["001", "002", "010"], ["2", "001", "10", "100"], [1, 0, 2, -1]),
        (["7", "8", "007"], ["007", "7", "07", "08"], [2, 0, -1, -1]),
        (["AB", "ab", "cd"], ["ab", "AB", "Ab", "CD"], [1, 0, -1, -1]),
    ],
)
def test_case_and_zeros_count_only_where_they_tell_rows_apart(ids, named, rows):
    read = read_tables(as_csv(shop(ids, named)))

    (link,) = read.dataset.related.links
    found = [row if row < 0 else read.dataset.node_ids[row] for row in link.rows]
    assert found == [row if row < 0 else ids[row] for row in rows]
    assert bool(warned(read, "keys_spelled_differently")) == (rows.count(-1) == 1)


def test_new_rows_may_spell_keys_differently_too():
    stored = read_tables(as_csv(shop(["AB", "CD", "EF"], ["AB", "CD"])))
    known = ingest.KnownRows(stored.dataset, stored.encoding, lambda: [stored.lookups])
    orders = [{"customer_id": key} for key in ("cd", "gh", "zz", None)]
    body = ingest.NewNodesBody(tables={"customers": [{"id": "GH"}], "orders": orders})

    request = ingest.read_related_request(body, known, stored.encoding, ingest.Limits(), 3)

    assert request.linked({})[0].links["orders.customer_id"].tolist() == [1, 3, -1, -1]


@pytest.mark.parametrize("ends", [("user_a", "user_b"), ("user_id_from", "user_id_to")])
def test_two_keys_of_one_table(ends):
    pairs = dict(zip(ends, ([1, 1, 3], [2, 3, 3]), strict=True))
    read = read_tables(as_csv({"users": {"id": [1, 2, 3], "label": LABELS}, "pairs": pairs}))
    assert links_of(read) == {f"pairs.{end}": "users.id" for end in ends}


@pytest.mark.parametrize("options", [{}, {"target_table": "users"}, {"label_column": "label"}])
def test_a_table_that_only_lists_labels_is_not_the_one_to_label(options):
    users = {"id": [1, 2, 3], "age": [20, 30, 40]}
    tables = {"users": users, "verdicts": {"user_id": [3, 1], "label": ["b", "a"]}}
    assert list(read_tables(as_csv(tables), **options).dataset.labels.names()) == ["a", None, "b"]


@pytest.mark.parametrize(("column", "is_related"), [("customer_id", True), ("amount", False)])
def test_a_workbook_among_loose_files_is_tables_if_its_sheets_are_linked(column, is_related):
    customers = {"id": [1, 2, 3], "age": [20, 30, 40], "label": ["a", "b", "a"]}
    book = as_workbook({"customers": customers, "orders": {"id": [1, 2], column: [3, 3]}})
    uploads = uploads_of(book, part="files")

    read = ingest.read_files(uploads, ingest.Options(label_column="label"), ingest.Limits())

    assert (read.dataset.nodes, read.dataset.related is not None) == (3, is_related)


def test_a_json_column_takes_an_object_in_a_new_row():
    tables = shop([1, 2, 3], [1, 2, 3, 3])
    tables["customers"]["wishes"] = ['{"a": 1}', '{"a": 1}', '{"a": 2}']
    tables["orders"]["extras"] = ['{"a": 1}', '{"a": 2}'] * 2
    stored = read_tables(as_csv(tables))
    known = ingest.KnownRows(stored.dataset, stored.encoding, lambda: [stored.lookups])

    def read(cell):
        order = {"customer_id": 4, "extras": cell}
        body = ingest.NewNodesBody(
            tables={"customers": [{"id": 4, "wishes": cell}], "orders": [order]}
        )
        request = ingest.read_related_request(body, known, stored.encoding, ingest.Limits(), 3)
        return request.body.nodes[0].attributes, request.rows["orders"].to_pylist()

    assert read({"a": 2}) == read('{"a": 2}')


def test_numbers_that_name_things_are_keys_without_a_table():
    cycle = [row % 12 for row in range(36)]
    sales = {"item_id": [1, 2, 3] * 12, "user": cycle, "users": cycle, "line_no": cycle}
    sales["invoice_no"] = [5000 + each for each in cycle]
    read = read_tables(as_csv({"items": {"id": [1, 2, 3], "label": LABELS}, "sales": sales}))
    loose = [name for name, to in links_of(read).items() if to is None]
    assert loose == ["sales.user", "sales.invoice_no"]


@pytest.mark.parametrize("name", ["customers.v2", "shop.customers", "Customers_final (1)"])
def test_a_saved_name_still_says_what_a_table_lists(name):
    customers, orders = shop([1, 2, 3], [1, 1, 3]).values()
    read = read_tables(as_csv({name: customers, "orders": orders}))
    assert links_of(read) == {"orders.customer_id": f"{name}.id"}
