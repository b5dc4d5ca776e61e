"""The words that databases use in the names of their tables and keys."""

ID_WORDS = frozenset({"id", "uuid", "guid", "key", "fk", "pk", "sk"})
"""A name that ends in one of these is a key's."""
CODE_WORDS = frozenset({"code", "cd", "no", "nr", "num", "number", "ref"})
"""A name that ends in one of these may be a key's, or a category's, or a position's."""
NOT_KEYS = frozenset(
    {"valid", "invalid", "unpaid", "prepaid", "repaid", "android", "hybrid", "liquid", "fluid"}
    | {"rapid", "solid", "humid", "covid", "thyroid", "opioid", "lipid", "turkey", "hockey"}
)
"""Words that only happen to end as `userid` and `custkey` do."""

TABLE_PREFIXES = frozenset({"t", "tb", "tbl", "dim", "fact", "fct", "raw", "stg", "ref", "lkp"})
TABLE_SUFFIXES = frozenset(
    {"table", "tbl", "dim", "data", "dataset", "list", "master", "info", "export", "lookup"}
)
VERSIONS = frozenset({"v", "final", "clean", "cleaned", "latest"})
"""What a saved file's name may end in."""

SHORT_FOR = {
    **{"acct": "account", "addr": "address", "appt": "appointment", "cat": "category"},
    **{"cust": "customer", "dept": "department", "doc": "document", "emp": "employee"},
    **{"inv": "invoice", "loc": "location", "mgr": "manager", "msg": "message", "ord": "order"},
    **{"org": "organization", "organisation": "organization", "prod": "product"},
    **{"proj": "project", "supp": "supplier", "txn": "transaction", "usr": "user"},
    **{"people": "person", "children": "child", "men": "man", "women": "woman"},
}

COUNTERS = ("row", "record", "index", "seq", "sequence", "line", "entry", "object", "serial", "s")
"""`row_id` in two tables is two counters."""
KINDS = ("type", "kind", "status", "state", "level", "parent", "external", "ref", "source")
"""`status_id` means something else in each table."""

PEOPLE = ("user", "person", "member", "account", "profile")
STAFF = (
    "employee",
    "staff",
    "agent",
    "worker",
    "personnel",
    "doctor",
    "physician",
    "teacher",
    "professor",
    "instructor",
    "faculty",
    "clinician",
)
CUSTOMERS = ("customer", "client")

SAME_TABLE_ROLES = (
    *("parent", "reportsto", "replyto", "repliesto", "inreplyto", "duplicateof", "previous"),
    *("prev", "next", "predecessor", "successor", "root", "mother", "father", "spouse"),
)
SUPERIOR_ROLES = ("manager", "supervisor", "boss", "mentor", "referredby", "referrer", "invitedby")
"""The same table's, if it lists people. Otherwise those of a table that does."""
STAFF_ROLES = (
    *("manager", "supervisor", "rep", "representative", "salesperson", "assignee", "assignedto"),
    *("approver", "handler", "technician", "cashier", "clerk", "head", "lead", "advisor"),
    *("instructor", "attending", "surgeon", "prescriber", "doctor", "physician", "nurse", "agent"),
)
CUSTOMER_ROLES = (
    "buyer",
    "purchaser",
    "payer",
    "owner",
    "holder",
    "reviewer",
    "referrer",
    "referredby",
)
PERSON_ROLES = (
    *("author", "owner", "creator", "editor", "sender", "recipient", "receiver", "seller", "host"),
    *("guest", "reporter", "requester", "moderator", "follower", "followee", "followed"),
    *("follows", "following", "friend", "voter", "commenter", "poster", "payee"),
)
OTHER_ROLES = {
    ("team", "club"): ("home", "away", "winner", "loser", "opponent", "visitor"),
    ("player",): (
        "winner",
        "loser",
        "opponent",
        "scorer",
        "assist",
        "captain",
        "batter",
        "pitcher",
    ),
    ("paper", "article", "publication", "patent"): ("citing", "cited", "referenced"),
    ("person", "artist"): ("director", "actor", "writer", "composer", "producer", "performer"),
    ("airport", "station", "location", "zone", "stop", "place", "warehouse"): (
        *("origin", "destination", "dest", "departure", "arrival", "pickup", "dropoff"),
    ),
    ("shipper", "carrier"): ("shipvia", "courier"),
}
"""What a table lists, and the parts that such things play."""
ENDS = (
    *("source", "target", "src", "dst", "from", "to", "origin", "destination", "dest", "citing"),
    *("cited", "home", "away", "winner", "loser", "left", "right", "start", "end"),
)
"""Two of these in one table are the ends of an edge."""
SIDES = frozenset({*ENDS, "a", "b", "one", "two"})
"""After a table's name, these tell two keys of that table apart."""
