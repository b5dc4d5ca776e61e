"""What the methods of every resource have in common."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Generic, Protocol

from graphlabel.client.answers.records import Record
from graphlabel.client.answers.rows import Row
from graphlabel.client.connection import Connection, new_idempotency_key, resource_path
from graphlabel.client.inputs.uploads import upload_of


class HasId(Protocol):
    @property
    def id(self) -> str: ...


class _Page(Record, Generic[Row]):
    items: list[Row]
    next_cursor: str | None


class ResourceMethods:
    """The base of the classes that `Client` inherits its methods from."""

    _connection: Connection

    def _list(self, kind: type[Row], path: str, **filters: Any) -> Iterator[Row]:
        """Every item of every page. A filter that is None or empty is left out."""
        query = {name: value for name, value in filters.items() if value not in (None, "")}
        page_of_kind: Any = _Page.__class_getitem__(kind)
        while True:
            page = self._connection.fetch(page_of_kind, "GET", path, params=query)
            yield from page.items
            if page.next_cursor is None:
                return
            query = query | {"cursor": page.next_cursor}

    def _post_files(
        self,
        kind: type[Row],
        path: str,
        parts: Mapping[str, Any],
        options: Mapping[str, Any] | None,
        **texts: str,
    ) -> Row:
        """A form of whatever the caller holds. `texts` are its other fields."""
        with upload_of(parts, options) as (files, how):
            texts["options"] = json.dumps(how)
            form = [(file.part, (file.name, file.content)) for file in files]
            return self._connection.fetch(
                kind, "POST", path, files=form, data=texts, headers=new_idempotency_key()
            )


def id_of(resource: HasId | str) -> str:
    return resource if isinstance(resource, str) else resource.id


def path_of(collection: str, resource: HasId | str) -> str:
    return resource_path(collection, id_of(resource))
