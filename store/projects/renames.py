"""Renaming a class or a tag. The log keeps what was sent, and all that is made from it follows."""

from sqlalchemy import Connection, delete, insert, select, update

from graphlabel.core.data.tags import join_tags
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.core.specs.methods import Spec, parse_spec
from graphlabel.store.projects.records import ProjectRecord, Rename, change_project, project_with_id
from graphlabel.store.projects.rounds import NO_REFUSAL
from graphlabel.store.projects.standing import disputed_node_ids, update_standing, verdicts
from graphlabel.store.projects.summary import count_keys, describe_project
from graphlabel.store.sql.project_tables import (
    project_labels,
    project_old_names,
    project_renamed_lists,
    project_standing,
)
from graphlabel.store.sql.types import now

_SPEC_FIELDS_BY_CLASS = ("class_descriptions", "class_costs")


def rename_class(
    connection: Connection, project: ProjectRecord, old: str, new: str, reviewer: str
) -> None:
    """The caller holds the project's lock."""
    _check_class(connection, project, old)
    separator = project.label_separator
    if separator is not None:
        # This trims the name as any tag is, and refuses one that holds the separator.
        new = join_tags([new], separator)
    moment = connection.execute(select(now())).scalar_one()
    rename = Rename(old=old, new=new, reviewer=reviewer, created_at=moment)
    change_project(
        connection,
        project.id,
        renames=[each.model_dump(mode="json") for each in (*project.renames, rename)],
        spec=_with_class_renamed(project.spec, old, new).model_dump(mode="json"),
        **NO_REFUSAL,
    )
    renamed = project_with_id(connection, project.id)
    if separator is not None:
        _rename_in_lists(connection, project, renamed)
        return
    _note_old_name(connection, project, old, new)
    standing = project_standing.c
    has_it = (standing.project_id == project.id) & (standing.label == old)
    connection.execute(update(project_standing).where(has_it).values(label=new))
    # Reviewers who chose one each of two merged classes now agree.
    update_standing(connection, renamed, disputed_node_ids(connection, renamed))


def _check_class(connection: Connection, project: ProjectRecord, name: str) -> None:
    classes = describe_project(connection, project).classes
    if name in classes:
        return
    # A misspelt class may live on in conflicts alone, under labels that came later.
    found = verdicts(connection, project, disputed_node_ids(connection, project))
    disputed = {label for verdict in found.values() for label in verdict.labels}
    if not any(name in count_keys(label, project.label_separator) for label in disputed):
        raise InvalidInputError(
            "unknown_class",
            f"The project has no class {name!r}. Its classes are {list_names(classes)}.",
        )


def _note_old_name(connection: Connection, project: ProjectRecord, old: str, new: str) -> None:
    names = project_old_names.c
    earlier = update(project_old_names).where(names.project_id == project.id, names.label == old)
    connection.execute(earlier.values(label=new))
    row = {"project_id": project.id, "renames_seen": len(project.renames), "name": old}
    connection.execute(insert(project_old_names).values(**row, label=new))


def _rename_in_lists(connection: Connection, before: ProjectRecord, after: ProjectRecord) -> None:
    """A list is sorted and has no repeats, so SQL cannot just replace a part of its text."""
    log = project_labels.c
    is_its_list = (log.project_id == after.id) & log.label.is_not(None)
    logged = select(log.seq, log.node_id, log.label, log.renames_seen).where(is_its_list)
    present, changed = [], set()
    for seq, node_id, sent, renames_seen in connection.execute(logged).all():
        label = after.renamed(sent, renames_seen)
        if label != sent:
            present.append({"seq": seq, "label": label})
        if label != before.renamed(sent, renames_seen):
            changed.add(node_id)
    its_rows = project_renamed_lists.c.seq.in_(select(log.seq).where(is_its_list))
    connection.execute(delete(project_renamed_lists).where(its_rows))
    if present:
        connection.execute(insert(project_renamed_lists), present)
    update_standing(connection, after, sorted(changed))


def _with_class_renamed(spec: Spec, old: str, new: str) -> Spec:
    """In a merge, the class that remains keeps its own description and cost."""
    fields = spec.model_dump(mode="json")
    for by_class in (fields.get(name, {}) for name in _SPEC_FIELDS_BY_CLASS):
        if old in by_class:
            by_class.setdefault(new, by_class.pop(old))
    return parse_spec(fields)
