"""The two signs of a leak: only labelled nodes have it, and it tells their labels."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import gammaln

from graphlabel.core.arrays import Bools, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.related import NO_ROW
from graphlabel.ingest.content.cells import CodedCells, as_text
from graphlabel.ingest.content.numerals import plain_numbers
from graphlabel.ingest.content.tables import Cells, Table
from graphlabel.ingest.related.inference.samples import spread_rows

_STRAY_SHARE = 0.1
"""Unlabelled nodes may have it this many times as often as labelled ones."""
_BY_CHANCE = 1e-3
_FEWEST_JUDGED, _MOST_JUDGED = 3, 2_000
_MOST_LETTERS = 500


def is_confined(has_it: Bools, classes: Ints) -> bool:
    """Whether labelled nodes have it and the others hardly do, beyond what chance would give."""
    is_labeled = classes != UNLABELED
    labeled, others = int(is_labeled.sum()), int((~is_labeled).sum())
    inside, outside = int(has_it[is_labeled].sum()), int(has_it[~is_labeled].sum())
    if inside < _FEWEST_JUDGED or outside / others > _STRAY_SHARE * inside / labeled:
        return False
    # Labels are often chosen class by class. Then the mark of a rare class is rare among the others
    # too, and it is what finds the rest of that class.
    sizes = np.bincount(classes[is_labeled])
    having = np.bincount(classes[is_labeled], has_it[is_labeled])
    least = (having[sizes > 0] / sizes[sizes > 0]).min()
    if outside > _STRAY_SHARE * max(inside, least * others):
        return False
    ways = _log_ways(labeled, inside) + _log_ways(others, outside)
    return bool(ways - _log_ways(len(classes), inside + outside) < np.log(_BY_CHANCE))


def _log_ways(among: int, chosen: int) -> float:
    return float(gammaln(among + 1) - gammaln(chosen + 1) - gammaln(among - chosen + 1))


def gives_labels_away(cells: Cells, rows: Ints, classes: Ints, if_unsure: bool = False) -> bool:
    """Whether each labelled node's label follows from the other nodes with a like cell.

    `rows` has each node's row among the cells. `if_unsure` is the answer where too few are alike.
    """
    nodes = np.flatnonzero((classes != UNLABELED) & (rows != NO_ROW))
    nodes = nodes[spread_rows(len(nodes), _MOST_JUDGED)]
    sample, truth = cells.take(rows[nodes]), classes[nodes]
    if _is_copy(sample, truth):
        return True
    sizes = np.bincount(classes[classes != UNLABELED])
    # Guessing their commonest class would be right this often, on all labelled nodes.
    by_guessing = sizes[np.bincount(truth).argmax()] / sizes.sum()
    verdicts = [_right_by_words(sample, truth), _right_by_size(sample, truth)]
    judged = [each for each in verdicts if len(each) >= max(_FEWEST_JUDGED, len(nodes) // 4)]
    return any(each.mean() > (1 + by_guessing) / 2 for each in judged) if judged else if_unsure


def _is_copy(cells: Cells, truth: Ints) -> bool:
    """Whether each class has a value of its own, which shows even with one label for each."""
    codes = CodedCells.of(as_text(cells).fill_null("")).codes
    pairs = np.unique(np.c_[codes, truth], axis=0)
    return 1 < len(pairs) == len(np.unique(codes)) == len(np.unique(truth))


def _right_by_words(cells: Cells, truth: Ints) -> Bools:
    """For each cell that shares a word, whether the word that tells most has its class."""
    texts = pc.utf8_slice_codeunits(as_text(cells).fill_null(""), 0, _MOST_LETTERS)
    split = pc.split_pattern_regex(pc.utf8_lower(texts), r"[^\pL\pN.]+")
    owners, words = np.asarray(pc.list_parent_indices(split)), CodedCells.of(pc.list_flatten(split))
    has = sparse.csr_array((np.ones(len(owners), bool), (owners, words.codes))).tocoo()
    owners, word = has.row, has.col
    tallies = sparse.csr_array((np.ones(len(word)), (word, truth[owners])))
    # A node does not vote for itself.
    others, agreeing = tallies.sum(1)[word] - 1, tallies[word, truth[owners]] - 1
    commonest = tallies.max(1).toarray().ravel()[word]
    against = np.where(
        agreeing + 1 == commonest, np.minimum(others - agreeing, commonest), commonest
    )
    support, doubt = np.zeros((2, len(truth)))
    np.maximum.at(support, owners, agreeing / (others + 1))
    np.maximum.at(doubt, owners, against / (others + 1))
    is_right: Bools = (support > doubt)[support + doubt > 0]
    return is_right


def _right_by_size(cells: Cells, truth: Ints) -> Bools:
    """For each number, whether the nearest other has its class. Nothing if they often repeat."""
    column = Table("", {"": cells})[""]
    numbers = None if pa.types.is_nested(cells.type) else plain_numbers(column)
    if numbers is None or np.isnan(numbers).any() or 2 * len(np.unique(numbers)) <= len(numbers):
        return np.zeros(0, bool)
    order = np.argsort(numbers, kind="stable")
    gaps = np.diff(numbers[order].clip(-1e300, 1e300), prepend=-np.inf, append=np.inf)
    nearest = np.arange(len(order)) + np.where(gaps[:-1] <= gaps[1:], -1, 1)
    is_right: Bools = truth[order] == truth[order][nearest % len(order)]
    return is_right
