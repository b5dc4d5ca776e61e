"""API keys. A secret has 256 random bits, so one fast hash is enough to store it safely."""

import secrets
from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, ConfigDict
from sqlalchemy import exists, insert, select, update

from graphlabel.store.errors import ConflictError, NotFoundError
from graphlabel.store.idempotency import digest
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import api_keys
from graphlabel.store.sql.types import now

_IS_ACTIVE = api_keys.c.revoked_at.is_(None)


class Role(StrEnum):
    READ = "read"
    WRITE = "write"


class ApiKey(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    id: str
    name: str
    role: Role
    created_at: datetime
    revoked_at: datetime | None


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, role: Role) -> str:
        """The new key's secret, which cannot be had again."""
        secret = f"gl_{secrets.token_urlsafe(32)}"
        row = {"id": secrets.token_hex(6), "name": name, "role": role, "created_at": now()}
        with self._database.write() as connection:
            connection.execute(insert(api_keys).values(**row, secret_hash=digest(secret)))
        return secret

    def authenticate(self, secret: str) -> ApiKey | None:
        query = select(api_keys).where(api_keys.c.secret_hash == digest(secret), _IS_ACTIVE)
        with self._database.read() as connection:
            row = connection.execute(query).first()
        return None if row is None else ApiKey.model_validate(row)

    def any_created(self) -> bool:
        """Revoked keys count: revoking the last key must not open the service."""
        with self._database.read() as connection:
            return bool(connection.scalar(select(exists().select_from(api_keys))))

    def revoke(self, id_or_name: str) -> ApiKey:
        is_named = (api_keys.c.id == id_or_name) | (api_keys.c.name == id_or_name)
        change = update(api_keys).where(is_named, _IS_ACTIVE).values(revoked_at=now())
        with self._database.write() as connection:
            revoked = connection.execute(change.returning(api_keys)).all()
            if not revoked:
                raise NotFoundError(
                    "key_not_found", f"No active key has the id or name {id_or_name!r}."
                )
            if len(revoked) > 1:
                ids = ", ".join(key.id for key in revoked)
                raise ConflictError(
                    "ambiguous_key", f"Several keys have that name. Give one of their ids: {ids}."
                )
        return ApiKey.model_validate(revoked[0])

    def list(self) -> list[ApiKey]:
        with self._database.read() as connection:
            rows = connection.execute(select(api_keys).order_by(api_keys.c.seq)).all()
        return [ApiKey.model_validate(row) for row in rows]
