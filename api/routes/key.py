"""Who the service takes the caller for."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from graphlabel.store import ApiKey, Role

router = APIRouter(prefix="/v1", tags=["Operations"])


class Caller(BaseModel):
    name: str | None = Field(description="Null on a service that needs no key.")
    role: Role


@router.get("/key")
async def get_key(request: Request) -> Caller:
    """The name and the role of the key that this request carries."""
    key: ApiKey | None = request.state.api_key
    return Caller(name=key.name, role=key.role) if key else Caller(name=None, role=Role.WRITE)
