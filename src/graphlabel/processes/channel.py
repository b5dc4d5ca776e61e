"""One end of the connection between a parent and its child."""

import os
import pickle
from multiprocessing.connection import Connection
from typing import Any


class Channel:
    """Carries any object that can be pickled. Raises EOFError or OSError once an end is closed."""

    def __init__(self, descriptor: int) -> None:
        # Sockets are born non-blocking while a default timeout is set, as Celery does at times.
        os.set_blocking(descriptor, True)
        self._connection = Connection(descriptor)

    def send(self, message: object) -> None:
        # `Connection.send` uses an older protocol, which makes one more copy of every array.
        self._connection.send_bytes(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def has_message(self, within_seconds: float) -> bool:
        return self._connection.poll(within_seconds)

    def receive(self) -> Any:
        return pickle.loads(self._connection.recv_bytes())

    def close(self) -> None:
        self._connection.close()
