"""No query parameter is ignored: a mistyped filter would otherwise give every row."""

from collections.abc import Collection
from difflib import SequenceMatcher
from typing import get_args, get_origin

from cachetools import LRUCache, cached
from fastapi import Request, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute

from graphlabel.core.errors import InvalidInputError

_NOT_IN_THE_QUERY = (params.Path, params.Header, params.Cookie)


async def refuse_ignored_parameters(request: Request) -> None:
    """The application depends on this, so every route does."""
    if not request.scope["query_string"]:
        return
    may_repeat = _query_parameters(request.scope["route"])
    first_values: dict[str, str] = {}
    for name, value in request.query_params.multi_items():
        # Browsers and dashboards add such names, to get past caches.
        if name.startswith("_"):
            continue
        if name not in may_repeat:
            raise InvalidInputError("unknown_parameter", _describe_unknown(name[:100], may_repeat))
        if first_values.setdefault(name, value) != value and not may_repeat[name]:
            detail = f"The query parameter `{name}` takes one value, and came with several."
            raise InvalidInputError("repeated_parameter", detail)


@cached(LRUCache(1000), key=lambda route: route.endpoint)
def _query_parameters(route: APIRoute) -> dict[str, bool]:
    """Whether each takes a list."""
    return {
        field.alias: _holds_a_list(field.field_info.annotation)
        for field in get_flat_params(route.dependant)
        if not isinstance(field.field_info, _NOT_IN_THE_QUERY)
    }


def _holds_a_list(annotation: object) -> bool:
    return get_origin(annotation) in (list, set) or any(map(_holds_a_list, get_args(annotation)))


def _describe_unknown(name: str, known: Collection[str]) -> str:
    unknown = f"This route has no query parameter {name!r}."
    if not known:
        return f"{unknown} It takes none."
    nearest = max(known, key=lambda each: SequenceMatcher(None, name.lower(), each).ratio())
    return f"{unknown} The nearest that it has is `{nearest}`. /docs lists them all."
