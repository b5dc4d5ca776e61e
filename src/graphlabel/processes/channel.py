"""One end of the connection between a parent and its child."""

import io
import os
import pickle
from multiprocessing.connection import Connection
from typing import Any

_BYTES_SENT_APART = 2**20


class Channel:
    """Carries any object that can be pickled. Raises EOFError or OSError once an end is closed."""

    def __init__(self, descriptor: int) -> None:
        # Sockets are born non-blocking while a default timeout is set, as Celery does at times.
        os.set_blocking(descriptor, True)
        self._connection = Connection(descriptor)

    def send(self, message: object) -> None:
        # Large arrays follow the pickle as they lie, since a copy on each side can be gigabytes.
        large: list[memoryview] = []

        def stays_inside(buffer: pickle.PickleBuffer) -> bool:
            is_small = buffer.raw().nbytes < _BYTES_SENT_APART
            large.extend([] if is_small else [buffer.raw()])
            return is_small

        pickled = pickle.dumps(message, pickle.HIGHEST_PROTOCOL, buffer_callback=stays_inside)
        self._connection.send_bytes(pickle.dumps([each.nbytes for each in large]) + pickled)
        for rest in large:
            while rest:
                rest = rest[os.write(self._connection.fileno(), rest) :]

    def has_message(self, within_seconds: float) -> bool:
        return self._connection.poll(within_seconds)

    def receive(self) -> Any:
        stream = io.BytesIO(self._connection.recv_bytes())
        large = [self._read(size) for size in pickle.load(stream)]
        return pickle.load(stream, buffers=large)

    def _read(self, size: int) -> bytearray:
        rest = memoryview(whole := bytearray(size))
        while rest:
            if not (count := os.readv(self._connection.fileno(), [rest])):
                raise EOFError
            rest = rest[count:]
        return whole

    def close(self) -> None:
        self._connection.close()
