"""Keys that are named for the part that a row plays, as `manager_id` is, and not for its table."""

from graphlabel.ingest.related.inference import vocabulary
from graphlabel.ingest.related.inference.names import Words, ends_in_one_of, ends_with, is_one_of
from graphlabel.ingest.related.inference.profiles import TableProfile

_KNOWN_ROLES = (*vocabulary.STAFF_ROLES, *vocabulary.CUSTOMER_ROLES, *vocabulary.PERSON_ROLES)
_PEOPLES_COLUMNS = ("firstname", "lastname", "fullname", "surname", "salary", "hiredate")


def fit_of_role(child: TableProfile, column: str, parent: TableProfile) -> float:
    """How well the parent suits the role that the column is named for. 0 if not at all."""
    name = child.columns[column]
    role = name.stem
    if not role or name.is_code:
        return 0
    if parent is child and _is_role_in_own_table(child, column):
        return 5
    sample, keys = child.sample(column), parent.sent.values(parent.key)
    for nouns, roles in vocabulary.OTHER_ROLES.items():
        is_named = is_one_of(parent.noun[-1:], nouns) and is_one_of(role, roles)
        if is_named and parent is not child and sample.reach_in(keys) > 0.5:
            return 3
    if is_one_of(role, vocabulary.ENDS):
        ends = [each for each in child.columns.values() if is_one_of(each.stem, vocabulary.ENDS)]
        is_edge = len(ends) > 1 and parent is not child and (name.is_id or len(child.columns) < 6)
        reach = sample.reach_in(keys) if is_edge else 0
        is_named = any(ends_with((word,), parent.noun) for word in child.noun)
        return reach + is_named if reach > (0.5 if is_named else 0.8) else 0
    # A number named `agents` or `lead` may count or measure something.
    is_verb = len(role) > 1 and role[-1] in ("by", "to")
    is_measure = sample.is_numeric and not name.is_id and not is_verb
    if is_measure and not (len(role) == 1 and role[0] in _KNOWN_ROLES and len(role[0]) > 4):
        return 0
    is_join_table = len(parent.noun) > 1 and parent.refers_to(parent.noun[-1:])
    # An account's owner is a person, and not another account.
    is_unfit = is_join_table or (parent is child and is_one_of(parent.noun[-1:], ("account",)))
    fit = 0 if is_unfit else _fit_of_people(role, parent.noun)
    if fit == 4:
        # The first few employees may well be all the managers.
        return fit
    return fit if fit and sample.reach_in(keys) > 0.5 else 0


def _fit_of_people(role: Words, noun: Words) -> int:
    is_staff_role = _has_role(role, vocabulary.STAFF_ROLES)
    is_actor = role[-1].endswith("edby") or (len(role) > 1 and role[-1] == "by")
    if is_one_of(noun[-1:], vocabulary.STAFF):
        return 4 if is_staff_role else 2 * (is_actor or _has_role(role, ("owner", "creator")))
    if is_one_of(noun[-1:], vocabulary.PEOPLE):
        fit = 2 if is_one_of(noun[-1:], ("account", "profile")) else 3
        return fit * (is_actor or _has_role(role, _KNOWN_ROLES))
    return is_one_of(noun[-1:], vocabulary.CUSTOMERS) and _has_role(role, vocabulary.CUSTOMER_ROLES)


def _has_role(role: Words, known: tuple[str, ...]) -> bool:
    # `supportrepid` has no breaks to show its short last word.
    return ends_in_one_of(role, known) or ("rep" in known and role[-1].endswith("rep"))


def _is_role_in_own_table(table: TableProfile, column: str) -> bool:
    name = table.columns[column]
    role = name.stem
    if is_one_of(role, vocabulary.SAME_TABLE_ROLES):
        return name.is_id or role[0] not in ("previous", "prev", "next", "root")
    if not ends_in_one_of(role, vocabulary.SUPERIOR_ROLES):
        return False
    people = (*vocabulary.PEOPLE, *vocabulary.STAFF)
    if is_one_of(table.noun[-1:], people):
        return True
    if is_one_of(table.noun[-1:], vocabulary.CUSTOMERS):
        return _has_role(role, vocabulary.CUSTOMER_ROLES)
    # A hierarchy has a top, which has no superior. A store's manager is no store.
    has_top = table.sent.values([column]).filled < len(table.sent.table)
    return has_top and any(
        is_one_of(each.words, _PEOPLES_COLUMNS) for each in table.columns.values()
    )
