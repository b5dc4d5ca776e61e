"""Each error has a stable `code`, and a `detail` that names the cause and the mend.

They keep more than these two as attributes, so that they can be pickled like their base.
"""

from graphlabel.client.records import Job
from graphlabel.core.errors import GraphLabelError


class ApiError(GraphLabelError):
    """The service refused a request, or kept failing it."""

    status: int
    """The HTTP status."""
    request_id: str | None
    """What to look for in the service's log."""


class UnreachableError(GraphLabelError):
    """The service did not answer, though it was asked several times."""


class JobFailedError(GraphLabelError):
    """A job failed or was canceled, so it has no result."""

    job: Job
