"""Links found from names and values alone, in the styles that databases are written in."""

import hashlib
import uuid

import pytest

from tests.support.table_files import as_csv, links_of, read_tables

ROWS = 40
COUNTER = list(range(1, ROWS + 1))
KEYS = [1 + (7 * row) % 20 * 2 for row in range(ROWS)]
"""Each twice, from all over `COUNTER`."""
FEW = [1 + row % 4 for row in range(ROWS)]
BOSSES = [None, *FEW[:-1]]
TENS = [row // 10 + 1 for row in range(ROWS)]
PLACES = [row % 10 + 1 for row in range(ROWS)]


def spelled(spell, numbers):
    return [spell(number) for number in numbers]


def uuids(kind, numbers):
    return [str(uuid.uuid5(uuid.NAMESPACE_OID, f"{kind}{number}")) for number in numbers]


def scattered(number):
    return int(hashlib.sha256(str(number).encode()).hexdigest()[:6], 16)


def table(*counters, **columns):
    return dict.fromkeys(counters, COUNTER) | columns


SCHEMAS = {
    "shop": (
        {
            "customers": table("id", orders=FEW, referred_by=[None, *KEYS[1:]]),
            "orders": table("id", customer_id=KEYS, ship_address_id=KEYS, status_id=FEW),
            "addresses": table("id", zip_code=KEYS),
            "order_statuses": table("id"),
            "order_items": table("id", order_id=KEYS, product_id=KEYS, quantity=FEW),
            "products": table("id", category_id=FEW, rating=FEW),
            "ratings": table("id", product=KEYS),
            "categories": table("id", parent_id=BOSSES),
        },
        "customers.referred_by>customers.id orders.customer_id>customers.id "
        "orders.ship_address_id>addresses.id orders.status_id>order_statuses.id "
        "order_items.order_id>orders.id order_items.product_id>products.id "
        "products.category_id>categories.id ratings.product>products.id "
        "categories.parent_id>categories.id",
    ),
    "forum": (
        {
            "Posts": table("Id", OwnerUserId=KEYS, ParentId=BOSSES, Score=KEYS, CommentCount=FEW),
            "Users": table("Id", "AccountId", Views=KEYS),
            "Comments": table("Id", PostId=KEYS, AuthorId=KEYS, EditedBy=KEYS),
            "PostLinks": table("Id", PostId=KEYS, RelatedPostId=KEYS, LinkTypeId=FEW),
            "Follows": {"follower_id": KEYS, "followee_id": COUNTER},
        },
        "Posts.OwnerUserId>Users.Id Posts.ParentId>Posts.Id Comments.PostId>Posts.Id "
        "Comments.AuthorId>Users.Id Comments.EditedBy>Users.Id PostLinks.PostId>Posts.Id "
        "PostLinks.RelatedPostId>Posts.Id PostLinks.LinkTypeId> Follows.follower_id>Users.Id "
        "Follows.followee_id>Users.Id",
    ),
    "hospital": (
        {
            "PATIENTS": table("ROW_ID", SUBJECT_ID=spelled(lambda n: n + 100, COUNTER)),
            "ADMISSIONS": table("ROW_ID", "HADM_ID", SUBJECT_ID=spelled(lambda n: n + 100, KEYS)),
            "DIAGNOSES": table("ROW_ID", HADM_ID=KEYS, SEQ_NUM=FEW, ATTENDING_ID=FEW),
            "STAFF": table("STAFF_ID", SUPERVISOR_ID=BOSSES, DEPT_ID=FEW),
            "DEPARTMENTS": table("DEPT_ID"),
        },
        "ADMISSIONS.SUBJECT_ID>PATIENTS.SUBJECT_ID DIAGNOSES.HADM_ID>ADMISSIONS.HADM_ID "
        "DIAGNOSES.ATTENDING_ID>STAFF.STAFF_ID STAFF.SUPERVISOR_ID>STAFF.STAFF_ID "
        "STAFF.DEPT_ID>DEPARTMENTS.DEPT_ID",
    ),
    "folded to lower case": (
        {
            "employee": table("employeeid", reportsto=BOSSES),
            "customer": table("customerid", supportrepid=FEW, valid=[1, 0] * 20),
            "invoiceline": table("invoicelineid", customerid=KEYS, mediatypeid=FEW),
            "mediatype": table("mediatypeid"),
        },
        "employee.reportsto>employee.employeeid customer.supportrepid>employee.employeeid "
        "invoiceline.customerid>customer.customerid invoiceline.mediatypeid>mediatype.mediatypeid",
    ),
    "prefixes": (
        {
            "orders": table("o_orderkey", o_custkey=KEYS, o_shippriority=FEW),
            "tbl_customer": table("c_custkey", c_nationkey=FEW, c_acctbal=KEYS),
            "dim_nation": table("nation_key"),
            "auth_user": table("id"),
            "people": table("id_person", fk_user=KEYS),
            "movies": table("id", person_id=KEYS),
            "cast": {"movieId": KEYS, "person": KEYS},
        },
        "orders.o_custkey>tbl_customer.c_custkey tbl_customer.c_nationkey>dim_nation.nation_key "
        "people.fk_user>auth_user.id movies.person_id>people.id_person cast.movieId>movies.id "
        "cast.person>people.id_person",
    ),
    "keys that tell by their values": (
        {
            "payments": {
                "id": uuids("payment", COUNTER),
                "beneficiary": uuids("party", KEYS),
                "via": spelled(scattered, KEYS),
                "item": spelled("sku-{}".format, KEYS),
                "amount": spelled(lambda n: 10 * n, KEYS),
            },
            "parties": {"id": uuids("party", COUNTER)},
            "risk": {"id": uuids("party", COUNTER[:30])},
            "banks": {"id": spelled(scattered, COUNTER)},
            "stock": {"sku": spelled("sku-{}".format, COUNTER)},
            "floors": {"id": spelled(lambda n: 10 * n, COUNTER)},
        },
        "payments.beneficiary>parties.id payments.via>banks.id payments.item>stock.sku "
        "risk.id>parties.id",
    ),
    "natural keys": (
        {
            "flights": table(
                "id",
                origin=spelled("A{}X".format, KEYS),
                country_code=spelled("C{}".format, FEW),
                carrier=spelled("Air {}".format, FEW),
            ),
            "airports": {"faa": spelled("A{}X".format, COUNTER)},
            "countries": table("id", code=spelled("C{}".format, COUNTER)),
            "carriers": table("id", name=spelled("Air {}".format, COUNTER)),
        },
        "flights.origin>airports.faa flights.country_code>countries.code "
        "flights.carrier>carriers.name",
    ),
    "unrelated counters": (
        {
            "tickets": table("id", "row_id", user_id=KEYS, priority=FEW, source_id=FEW),
            "products": table("id", "row_id", stock=KEYS),
            "user_events": table("id", user_id=KEYS),
            "group_users": table("id", user_id=KEYS),
            "customers": table("id", manager_id=KEYS),
            "logs": table("record_id"),
            "alerts": table("record_id"),
        },
        "tickets.user_id> user_events.user_id> group_users.user_id> tickets.source_id> "
        "customers.manager_id>",
    ),
    "one row for each row": (
        {
            "customers": table("customer_id"),
            "credit": table("customer_id", score=KEYS),
            "calls": table("call_id", customer_id=KEYS),
            "labs": table("subject_id"),
            "visits": table("subject_id"),
        },
        "credit.customer_id>customers.customer_id calls.customer_id>customers.customer_id "
        "visits.subject_id>labs.subject_id",
    ),
    "keys of several columns": (
        {
            "orders": table("order_id"),
            "order_lines": {"order_id": TENS, "line_no": PLACES},
            "returns": table("id", order_id=FEW, line_no=FEW),
            "stores": {"region": spelled("r{}".format, TENS), "store_id": PLACES},
            "sales": table("id", store_id=FEW, region=spelled("r{}".format, FEW)),
        },
        "order_lines.order_id>orders.order_id "
        "returns.order_id,line_no>order_lines.order_id,line_no "
        "sales.region,store_id>stores.region,store_id",
    ),
    "edges": (
        {
            "papers": table("id"),
            "venues": {"id": list(range(1, 500))},
            "citations": {"citing": KEYS, "cited": KEYS[::-1]},
            "notes": table(about_type=["paper", "venue"] * 20, about_id=TENS),
        },
        "citations.citing>papers.id citations.cited>papers.id notes.about_type,about_id>",
    ),
}


@pytest.mark.parametrize("name", SCHEMAS)
def test_every_link_is_found_and_no_other(name):
    tables, written = SCHEMAS[name]
    expected = {source: to or None for source, to in (each.split(">") for each in written.split())}
    assert links_of(read_tables(as_csv(tables), target_table=next(iter(tables)))) == expected


def test_a_key_with_no_table_joins_the_rows_of_every_table_that_has_it():
    tables = {"posts": table("id", user_id=FEW), "votes": table("id", from_user_id=[9, 4] * 20)}
    related = read_tables(as_csv(tables), target_table="posts").dataset.related
    posts, votes = related.links
    assert posts.target == votes.target
    assert list(related.tables[posts.target].ids) == ["1", "2", "3", "4", "9"]
    assert (posts.rows[:4].tolist(), votes.rows[:2].tolist()) == ([0, 1, 2, 3], [4, 3])


def test_missing_keys_lower_the_share_and_empty_ones_do_not():
    keys = ["1.0", " 2 ", "99", "", "NULL", "NA", "3", "3"]
    tables = {"posts": {"id": COUNTER[:8], "user_id": keys}, "users": {"id": [3, 2, 1]}}
    read = read_tables(as_csv(tables), target_table="posts")
    assert read.links[0].matched == pytest.approx(4 / 5)
    assert read.dataset.related.links[0].rows.tolist() == [0, 1, -1, -1, -1, -1, 2, 2]
