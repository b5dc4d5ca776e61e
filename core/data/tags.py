"""Several labels on a node.

A list of tags is kept as one text: its distinct tags, sorted and joined by a separator. Two lists
are the same if their texts are, so whatever stores or compares classes does so for lists too.
The empty text is a list of no tags, which is not the same as no label.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Matrix, Sparse
from graphlabel.core.errors import InvalidInputError

DEFAULT_SEPARATOR = "|"
_SEPARATORS = (DEFAULT_SEPARATOR, ";", ",", "/", "^", "~", "¦")


def split_tags(label: str, separator: str) -> list[str]:
    """The distinct tags in a text, sorted, without the spaces around them."""
    return tidy_tags(label.split(separator))


def join_tags(tags: Iterable[str], separator: str) -> str:
    """The one text of a list, whatever its order and repeats. `split_tags` undoes it."""
    tidy = tidy_tags(tags)
    label = separator.join(tidy)
    if tidy and label.split(separator) != tidy:
        holder = next((tag for tag in tidy if separator in tag), label)
        raise InvalidInputError(
            "separator_in_tag",
            f"The tag {holder[:100]!r} holds {separator!r}, which separates tags. Rename it, or "
            "give the dataset another label_separator.",
        )
    return label


def free_separator(tags: Iterable[str]) -> str:
    """Where the user has chosen none: the default, or if a tag holds that, one that none holds."""
    marks = set("".join(tags))
    return next((each for each in _SEPARATORS if each not in marks), DEFAULT_SEPARATOR)


def tags_in(labels: Iterable[str], separator: str) -> list[str]:
    """Every tag of these lists, sorted."""
    return tidy_tags(tag for label in labels for tag in label.split(separator))


def tag_matrix(labels: Sequence[str | None], tags: Sequence[str], separator: str) -> Sparse:
    """A float32 row of 0 and 1 for each list, with a column for each of `tags` and no others."""
    column_of = {tag: column for column, tag in enumerate(tags)}
    rows = [
        sorted(column_of[tag] for tag in split_tags(label or "", separator) if tag in column_of)
        for label in labels
    ]
    columns = np.array([column for row in rows for column in row], np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), shape=(len(labels), len(tags)))


def marked_columns(matrix: Matrix) -> list[list[int] | None] | None:
    """The columns in which each row has a 1, or None for a row of NaN, which is not labelled.

    None for a matrix that has anything else.
    """
    marks = sparse.csr_array(matrix.astype(np.float32))
    marks.sum_duplicates()
    marks.eliminate_zeros()
    lengths = np.diff(marks.indptr)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    is_blank = np.bincount(rows[np.isnan(marks.data)], minlength=len(lengths)) == marks.shape[1]
    if not ((marks.data == 1) | is_blank[rows]).all():
        return None
    columns = np.split(marks.indices, marks.indptr[1:-1])
    return [None if blank else row.tolist() for row, blank in zip(columns, is_blank, strict=False)]


def tidy_tags(tags: Iterable[str]) -> list[str]:
    """Sorted, without repeats, empty tags or the spaces around a tag."""
    return sorted({tag.strip() for tag in tags} - {""})
