"""Remembers what a request created, for as long as that exists, so that a repeat finds it."""

from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import Connection, insert, select

from graphlabel.core.errors import InvalidInputError
from graphlabel.store.sql.tables import idempotency_keys


@dataclass(frozen=True)
class Idempotency:
    key: str
    fingerprint: str
    """A digest of the route and the content."""
    caller: str = ""
    """The id of the API key that sent it, if any did. Each caller has keys of its own."""

    @property
    def key_hash(self) -> str:
        # No header holds a line break, so this differs from the hash of any key alone.
        return digest(f"{self.caller}\n{self.key}")


def digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()


def recall(connection: Connection, request: Idempotency | None) -> str | None:
    """The id of what this request has already created."""
    if request is None:
        return None
    # The first release stored keys without their caller, so those answer to anyone.
    hashes = request.key_hash, digest(request.key)
    query = select(idempotency_keys).where(idempotency_keys.c.key_hash.in_(hashes))
    earlier = connection.execute(query).first()
    if earlier is None:
        return None
    if earlier.fingerprint != request.fingerprint:
        raise InvalidInputError(
            "idempotency_mismatch",
            "This Idempotency-Key was used for a different request. Give each request its own key.",
        )
    owners = (earlier._mapping[key.parent] for key in idempotency_keys.foreign_keys)
    return str(next(filter(None, owners)))


def remember(connection: Connection, request: Idempotency | None, **created: str) -> None:
    """Call it in the exclusive transaction that called `recall` and created the resource."""
    if request is not None:
        row = {"key_hash": request.key_hash, "fingerprint": request.fingerprint, **created}
        connection.execute(insert(idempotency_keys), row)
