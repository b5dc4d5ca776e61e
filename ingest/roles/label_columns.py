"""Which columns hold the labels, their splits, and who made them."""

import re

import numpy as np

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import CodedCells, as_text, matches
from graphlabel.ingest.content.numerals import parse_booleans
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.content.tag_cells import TagCells
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.roles.tag_columns import (
    advice_if_tags,
    joined_and_listed,
    lists_several,
    read_labels,
    separator_asked_for,
)
from graphlabel.ingest.schemas.report import ColumnRoles, column_report

NO_SPLIT_WORDS = r"|null|\\N|none|nan|na|unlabell?ed"
_SPLIT_NAME = r"(.*split|set|subset|partition|mask|stage|fold)s?\d*"
MACHINE_MADE = r"^\s*(pseudo|predicted)\s*$"


def find_label_column(
    table: Table, free: list[str], usual: list[str], context: FileContext, others: OtherIds
) -> tuple[str | None, Findings]:
    """`usual` are those of the `free` columns that are named as labels usually are."""
    wants_tags = separator_asked_for(context.options) is not None
    if wants_tags and not usual and not (context.has_labels_file and context.part != "labels"):
        usual = column_names.find(free, column_names.TAGS)[:1]
    if context.part == "labels" and not usual:
        unknown = [
            name for name in free if not (column_names.is_row_index(name) or _is_score(table, name))
        ]
        usual = column_names.find(unknown, ("target", "y", "category")) or unknown
        if len(usual) != 1:
            raise InvalidInputError(
                "unknown_columns",
                f"{table.file} has the columns {examples(table.cells, 12)}, and it is not clear "
                "which holds the labels. Name it label, or set the option label_column.",
            )
    findings = NO_FINDINGS
    # A graph database's own labels say what kind of thing a node is.
    for name in sorted(usual, key=lambda n: (column_names.is_reserved(n), _has_several(table, n))):
        if context.has_labels_file and (column_names.is_reserved(name) or context.part == "graph"):
            continue
        is_spare = context.has_labels_file or context.options.multi_label is False
        is_spare |= column_names.is_reserved(name) and not wants_tags
        if is_spare and context.part != "labels" and _has_several(table, name):
            continue
        labels = read_labels(table[name], context)
        distinct = _count_names(labels)
        if _is_display_name(distinct, table, context, others):
            findings += context.warning(
                "unique_label_column",
                f"column {quote(name)} is unique to each node, as a display name is, so it was "
                "not used for labels. Name the column of classes in the option label_column.",
            )
            findings += _tags_warning(labels, context)
        elif distinct or context.part == "labels" or name == usual[-1]:
            return name, findings
    return None, findings


def _tags_warning(labels: CodedCells | TagCells, context: FileContext) -> Findings:
    """Lists of many tags differ from node to node as names do."""
    if isinstance(labels, TagCells) or context.options.multi_label is False:
        return NO_FINDINGS
    advice = advice_if_tags(labels.distinct[:10_000].to_pylist(), marks="|;")
    return context.warning("labels_look_like_tags", advice) if advice else NO_FINDINGS


def _is_score(table: Table, name: str) -> bool:
    """As in a download of suggestions, to which nobody has added labels yet."""
    is_named = column_names.plain(name) in column_names.RESULT
    return is_named and bool(matches(as_text(table.cells[name]), r"\.\d{3}|\de-").any())


def _count_names(labels: CodedCells | TagCells) -> int:
    """How many different things the cells name. Lists of several tags are nobody's names."""
    if isinstance(labels, CodedCells):
        return int(np.count_nonzero(~matches(labels.distinct, "^$")))
    lengths = labels.lengths
    return 1 if (np.abs(lengths) != 1).any() else len(np.unique(labels.codes[lengths == 1]))


def _has_several(table: Table, name: str) -> bool:
    return bool(lists_several(table[name]).any())


def _is_display_name(distinct: int, table: Table, context: FileContext, others: OtherIds) -> bool:
    """Names may repeat now and then. A file with one label for each class is not names."""
    nodes = len(table)
    if context.part == "labels":
        return nodes > 5 and distinct > 0.9 * nodes and nodes > 0.9 * len(others.distinct) > 0
    return nodes > 1 and distinct > 0.9 * nodes


def find_label_details(
    table: Table, free: list[str], context: FileContext
) -> tuple[ColumnRoles, Findings]:
    """The columns that say what a label may be used for, and who made it."""
    splits, spare = _find_splits(table, free)
    roles = {name: column_report(name, "split") for name in splits}
    roles |= {name: column_report(name, "ignored", "It holds another split.") for name in spare}
    findings = NO_FINDINGS
    if spare and context.part != "features":
        findings = context.warning(
            "split_chosen",
            f"it holds several splits, and only {examples(splits)} counted. For another, list "
            "the rest in the option ignore_columns.",
        )
    for name in column_names.find(table.cells, ("label",))[:1]:
        pair = joined_and_listed(table[name], context)
        if pair and pair[1].name in free:
            reason = f"It lists the tags that {quote(name)} joins."
            roles[pair[1].name] = column_report(pair[1].name, "ignored", reason)
    for name in column_names.find(free, ("source",))[:1]:
        sources = CodedCells.of(table.cells[name]).distinct
        if matches(sources, MACHINE_MADE).any() or matches(sources, "^given$").any():
            roles[name] = column_report(name, "label_source")
            for other in column_names.find(free, column_names.RESULT):
                roles[other] = column_report(other, "ignored", "It is an earlier job's result.")
    return roles, findings


def _find_splits(table: Table, free: list[str]) -> tuple[list[str], list[str]]:
    """The columns of the first split, and those of any further ones."""
    loose = [name for name in free if re.fullmatch(_SPLIT_NAME, column_names.plain(name))]
    worded = column_names.find(free, column_names.SPLIT)[:1]
    for name in loose if table.header else free[-2:]:
        if name not in worded and _are_splits(table[name]):
            worded.append(name)
    masks = column_names.find_masks(free) or ({} if worded else _split_flags(table, free))
    first_masks = {split: name for name, split in reversed(masks.items())}
    chosen = worded[:1] or [name for _, name in sorted(first_masks.items())]
    return chosen, [name for name in (*worded, *masks) if name not in chosen]


def _split_flags(table: Table, free: list[str]) -> dict[str, int]:
    """Columns of yes and no that are named after different splits, and never both say yes."""
    flags = column_names.find_flags(name for name in free if not table[name].is_list)
    if not 2 <= len(set(flags.values())) == len(flags):
        return {}
    parsed = [parse_booleans(table[name]) for name in flags]
    times = np.sum([each.values == 1 for each in parsed], axis=0)
    are_splits = times.max(initial=0) == 1 and not any(each.unreadable.any() for each in parsed)
    return flags if are_splits else {}


def _are_splits(column: Column) -> bool:
    if not column.is_text:
        return False
    values = CodedCells.of(column.cells).distinct
    is_split = matches(values, rf"^\s*({'|'.join(column_names.SPLIT_WORDS)})\s*$")
    return bool(is_split.any() and (is_split | matches(values, f"^({NO_SPLIT_WORDS})$")).all())
