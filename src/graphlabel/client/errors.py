"""Each error has a stable `code`, and a `detail` that names the cause and the mend.

They keep more than these two as attributes, so that they can be pickled like their base.
"""

from graphlabel.client.answers.records import Job
from graphlabel.core.errors import GraphLabelError


class ApiError(GraphLabelError):
    """The service refused a request, or kept failing it.

    Attributes
    ----------
    code : str
        The service's own code, or "unexpected_answer" if something else answered.
    detail : str
        The cause, and what to do about it.
    status : int
        The HTTP status.
    request_id : str or None
        What to look for in the service's log.

    Examples
    --------
    >>> from graphlabel import ApiError, Client
    >>> try:
    ...     Client().job("nothing")
    ... except ApiError as error:
    ...     print(error.status, error.code)
    404 job_not_found
    """

    status: int
    request_id: str | None


class UnreachableError(GraphLabelError):
    """The service did not answer within the client's `retry_seconds`.

    Attributes
    ----------
    code : str
        A stable name for the failure.
    detail : str
        The address that was tried, and what went wrong.

    Examples
    --------
    >>> import socket
    >>> from graphlabel import Client, UnreachableError
    >>> with socket.socket() as deaf:  # It holds a port, and never listens.
    ...     deaf.bind(("127.0.0.1", 0))
    ...     client = Client(f"http://127.0.0.1:{deaf.getsockname()[1]}", retry_seconds=0)
    ...     try:
    ...         list(client.jobs())
    ...     except UnreachableError as error:
    ...         print(error.code)
    unreachable
    """


class JobFailedError(GraphLabelError):
    """A job failed or was canceled, so it has no result.

    Attributes
    ----------
    code : str
        The code of the job's error, such as "diverged", or else "job_canceled".
    detail : str
        The cause, and what to do about it.
    job : Job
        The job as it ended.

    Examples
    --------
    >>> from graphlabel import Client, JobFailedError
    >>> try:
    ...     Client().label(
    ...         edges=[(0, 1)],
    ...         features=[[1e38], [-1e38]],
    ...         labels=["cat", "dog"],
    ...         method="supervised",
    ...         model={"name": "gcn", "learning_rate": 1e6},
    ...         normalize="none",
    ...     )
    ... except JobFailedError as error:
    ...     print(error.job.status, error.code)
    failed diverged
    """

    job: Job
