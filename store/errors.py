"""Why the store refused, or could not answer."""

import errno

from graphlabel.core.errors import GraphLabelError


class NotFoundError(GraphLabelError):
    """Nothing is stored under that id."""


class ConflictError(GraphLabelError):
    """The request does not fit the present state of the job or dataset."""


class QueueFullError(GraphLabelError):
    """Too many jobs are waiting. The same request may succeed later."""


class UnavailableError(GraphLabelError):
    """The database, the storage or the broker does not answer."""


class StorageFullError(GraphLabelError):
    """There is no room left to write to."""


class SetupError(GraphLabelError):
    """The settings or the stored data need an operator's attention."""


def not_found(kind: str, identifier: str) -> NotFoundError:
    return NotFoundError(f"{kind}_not_found", f"There is no {kind} with the id {identifier!r}.")


def is_out_of_room(error: Exception) -> bool:
    """Whether the system refused a write because a disk or a quota is full."""
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def storage_full(place: str) -> StorageFullError:
    return StorageFullError(
        "storage_full",
        f"The {place} is full: it has no room left. Delete datasets or jobs, or add space.",
    )
