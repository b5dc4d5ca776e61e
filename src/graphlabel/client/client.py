"""The client: a connection, and the methods of every resource."""

import os
from typing import Self

from graphlabel.client.answers.records import Caller
from graphlabel.client.connection import Connection
from graphlabel.client.resources.audits import AuditMethods
from graphlabel.client.resources.label import LabelMethods
from graphlabel.client.resources.projects import ProjectMethods
from graphlabel.client.resources.webhooks import WebhookMethods

DEFAULT_URL = "http://127.0.0.1:8000"


class Client(
    AuditMethods,
    ProjectMethods,
    WebhookMethods,
    LabelMethods,  # With those of jobs and datasets.
):
    """A connection to a running graphlabel service.

    Parameters
    ----------
    url : str, optional
        The service's address. The default is the environment variable GRAPHLABEL_SERVER, or else
        port 8000 on this machine.
    api_key : str, optional
        The default is the environment variable GRAPHLABEL_API_KEY.
    retry_seconds : float, default=60
        How long to keep repeating a request that fails in a way that may pass.

    Examples
    --------
    >>> from graphlabel import Client
    >>> with Client() as client:
    ...     result = client.label(
    ...         edges=[("al", "bo"), ("cy", "di")], labels={"al": "red", "cy": "blue"}
    ...     )
    ...     {row.node_id: row.label for row in result.labels()}
    {'al': 'red', 'bo': 'red', 'cy': 'blue', 'di': 'blue'}
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, retry_seconds: float = 60
    ) -> None:
        self._connection = Connection(
            url or os.environ.get("GRAPHLABEL_SERVER") or DEFAULT_URL,
            api_key or os.environ.get("GRAPHLABEL_API_KEY"),
            retry_seconds,
        )

    def __repr__(self) -> str:
        return f"Client({self._connection.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def key(self) -> Caller:
        """The `name` and the `role` of the API key. Where no key is needed, the name is None.

        Examples
        --------
        >>> from graphlabel import Client
        >>> Client().key().role
        'write'
        """
        return self._connection.fetch(Caller, "GET", "/v1/key")

    def close(self) -> None:
        """Close the connections, as the end of a `with` block does. Jobs keep running.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> client.close()
        """
        self._connection.close()
