"""Warnings about what will make a dataset's results worse."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.edges import unreached_nodes
from graphlabel.core.data.labels import UNLABELED, Labels, Split
from graphlabel.core.data.tags import DEFAULT_SEPARATOR
from graphlabel.core.errors import Notice
from graphlabel.ingest.content.cells import CodedCells, matches
from graphlabel.ingest.content.numerals import MISSING
from graphlabel.ingest.messages import count, examples
from graphlabel.ingest.roles.tag_columns import advice_if_tags

LABEL_WARNINGS = frozenset(
    {
        "no_labels",
        "single_label_classes",
        "untrained_classes",
        "similar_labels",
        "placeholder_labels",
        "unreachable_nodes",
        "labels_look_like_tags",
        "mostly_untagged",
        "one_tag_each",
    }
)
"""The codes of the warnings that depend on the labels, and so go stale when those change."""

_PLACEHOLDER = (
    rf"{MISSING}|^\s*[(\[<]?(\?+|[-–—_.…]+|n\.a\.?|nil|unk|unknown|un(label?|defin|assign)l?ed"
    r"|unclassified|missing|blank|empty|null|none|tb[acd]|todo|-99+|n[./]d\.?|k\.a\.?|NA_\w+_"
    r"|no[ _-]?(label|data|class|value)|not[ _-]?(available|applicable|set|known|labell?ed))"
    r"[)\]>]?\s*$"
)


def label_warnings(dataset: Dataset, *, are_classes: bool = False) -> list[Notice]:
    """`are_classes` if the user has said that the labels are not tags."""
    faults = [*_tag_faults(dataset.labels, are_classes), *_label_faults(dataset)]
    return [Notice(code=code, detail=detail) for code, detail in faults]


def bars_in_tags(labels: Labels) -> list[Notice]:
    """For tags whose separator the user did not choose."""
    holders = [tag for tag in labels.vocabulary() if DEFAULT_SEPARATOR in tag]
    if not labels.multi_label or not holders:
        return []
    bar, joiner = f'"{DEFAULT_SEPARATOR}"', f'"{labels.separator}"'
    detail = (
        f"Tags such as {examples(holders)} hold {bar}. Each counts as one tag, and results join "
        f"tags with {joiner}. If each is several tags, set the option label_separator to {bar}."
    )
    return [Notice(code="labels_look_like_tags", detail=detail)]


def _tag_faults(labels: Labels, are_classes: bool) -> Iterator[tuple[str, str]]:
    if labels.separator is None:
        if not are_classes and (advice := advice_if_tags(labels.classes)):
            yield "labels_look_like_tags", advice
        return
    if len(labels.classes) > 1 and not any(labels.separator in name for name in labels.classes):
        yield (
            "one_tag_each",
            "The labels are tags, but no node has more than one. If some should, check the option "
            "label_separator, or for a row for each tag, id_column.",
        )
    if labels.classes[:1] == ("",):
        untagged, labeled = int((labels.targets == 0).sum()), (labels.targets != UNLABELED).sum()
        if 2 * untagged > labeled:
            yield (
                "mostly_untagged",
                f"Most labelled nodes ({untagged:,} of {labeled:,}) have no tags, and the model "
                "will learn that from them. If nobody has looked at them yet, leave their labels "
                "empty or null, in place of an empty list or a row of zeros.",
            )


def _label_faults(dataset: Dataset) -> Iterator[tuple[str, str]]:
    labels = dataset.labels
    train = labels.in_split(Split.TRAIN)
    if not train.any():
        yield (
            "no_labels",
            "No node has a train label. Add labels, or name their column in the option "
            "label_column. If the nodes have text, a job's class_descriptions can stand in.",
        )
        return
    names = labels.vocabulary()
    one, many = ("tag", "tags") if labels.multi_label else ("class", "classes")
    if labels.multi_label:
        sizes = labels.tag_matrix(names, train).sum(0)
    else:
        sizes = np.bincount(labels.targets[train], minlength=len(names))
    for size, code, has in (
        (1, "single_label_classes", "only one train label"),
        (0, "untrained_classes", "no train label, so they cannot be predicted unless described"),
    ):
        if small := [names[index] for index in np.flatnonzero(sizes == size)]:
            yield code, f"Some {many} have {has}: {examples(small)}. Label more of their nodes."
    if alike := _look_alikes(pa.array(names, pa.string())):
        yield (
            "similar_labels",
            f"The labels {examples(alike)} differ only in case, spaces or the like, and are "
            f"separate {many}. Spell them alike if they are one.",
        )
    if odd := _placeholders(names):
        no_tags = " If it means that a node has no tags, write []." if labels.multi_label else ""
        yield (
            "placeholder_labels",
            f"{examples(odd)} counts as a {one}. If it means that a node has no label, add it "
            f"to the option missing_labels.{no_tags}",
        )
    graphs = [relation for relation in dataset.relations.values() if relation.nnz]
    if graphs:
        cut_off, parts = unreached_nodes(sum(graphs[1:], graphs[0]), train)
        if parts:
            yield (
                "unreachable_nodes",
                f"No train label can reach {count(len(cut_off), 'node')} in "
                f"{count(parts, 'component')} "
                f"({examples(dataset.node_ids[node] for node in map(int, cut_off))}). "
                "Label a node in each component.",
            )


def _placeholders(classes: list[str]) -> list[str]:
    names = pa.array(classes, pa.string())
    found: list[str] = names.filter(matches(names, _PLACEHOLDER)).to_pylist()
    # -1 beside 1 alone, and - beside +, are the two sides of a yes or no.
    found += ["-1"] if {"-1", "0"} <= set(classes) else []
    return [name for name in found if name != "-" or "+" not in classes]


def rounded_ids(ids: pa.Array) -> list[Notice]:
    """A sheet with such ids is refused. A format that declares them text is taken at its word."""
    numbers = ids.filter(matches(ids, r"^\d([.,]\d+)?e\+?\d\d$|^\d{16,}(\.0)?$"))
    is_rounded = matches(numbers, r"\+|[.,]")
    # Excel keeps 15 digits, and writes zeros for the rest. One id in a hundred ends so by chance.
    is_cut = matches(numbers, r"^\d{15}00+$")
    rounded = numbers.filter(is_rounded | (is_cut & (3 * is_cut.sum() > len(numbers))))
    detail = (
        f"The ids {examples(rounded)} look like long numbers that a spreadsheet rounded, so "
        "different nodes may have become one. If so, export them again from their source."
    )
    return [Notice(code="rounded_ids", detail=detail)] if len(rounded) else []


def placeholder_ids(in_edges: pa.Array) -> list[Notice]:
    odd = in_edges.filter(
        matches(in_edges, r"^(n/?a|nan|<na>|null|none|\\N|#n/a|undefined|-+|\?)$")
    )
    detail = (
        f"In the edges, {examples(odd)} counts as a node, and joins all the rows that have it. "
        "If it means that an end is missing, remove those rows."
    )
    return [Notice(code="placeholder_ids", detail=detail)] if len(odd) else []


def similar_ids(ids: pa.Array) -> list[Notice]:
    if not (alike := _look_alikes(ids)):
        return []
    detail = (
        f"The ids {examples(alike)} differ only in case, spaces or the like, and are separate "
        "nodes. Spell them alike if they are one."
    )
    return [Notice(code="similar_ids", detail=detail)]


def _look_alikes(names: pa.Array) -> list[str]:
    ignored = r"[\s\x{200b}\x{feff}]|\.0*$"
    bare = pc.replace_substring_regex(pc.utf8_normalize(names, "NFKC"), ignored, "")
    codes = CodedCells.of(pc.utf8_lower(bare)).codes
    shared = np.flatnonzero(np.bincount(codes)[codes] > 1)
    return list(names.take(shared[np.argsort(codes[shared], kind="stable")][:10]).to_pylist())
