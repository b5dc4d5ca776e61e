"""How many true neighbours an approximate search found, and the warning if that is too few."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from graphlabel.core.errors import Notice

# Four in five, and a margin for the error of a sample.
ENOUGH = 0.85

# Graphs are built deep inside most methods, and none of those has a use for the figure.
_measured: ContextVar[list[float] | None] = ContextVar("measured recalls", default=None)


def note_recall(recall: float) -> None:
    if (recalls := _measured.get()) is not None:
        recalls.append(recall)


@contextmanager
def measured_recalls() -> Iterator[list[float]]:
    """Of the graphs that this thread builds in the block. An outer block does not hear of them."""
    recalls: list[float] = []
    token = _measured.set(recalls)
    try:
        yield recalls
    finally:
        _measured.reset(token)


@contextmanager
def recall_warnings() -> Iterator[list[Notice]]:
    """When the block ends, the list warns of the worst graph that this thread built in it."""
    warnings: list[Notice] = []
    with measured_recalls() as recalls:
        yield warnings
    if (worst := min(recalls, default=1)) < ENOUGH:
        detail = (
            "There are too many rows to compare every pair, and the approximate neighbour graph "
            f"has a recall of about {worst:.0%}: it joins a sample of rows to that share of their "
            "true nearest neighbours, and otherwise to rows that are less near. Labels may be less "
            "accurate. Dense features, such as embeddings, are searched better, and edges that "
            "you upload need no search."
        )
        warnings.append(Notice(code="approximate_neighbors", detail=detail))
