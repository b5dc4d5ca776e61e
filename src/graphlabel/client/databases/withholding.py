"""The columns in `ignore_columns`, whose cells need never leave the user's database."""

import json
import re
from collections.abc import Mapping
from typing import Any

from graphlabel.ingest.content.column_names import plain
from graphlabel.ingest.roles.chosen_columns import resolve_columns


def withheld_columns(table: str, columns: list[str], options: Mapping[str, Any]) -> set[str]:
    """As the service will resolve them, less any that another option has a use for."""
    files = options.get("files")
    own = files.get(table) if isinstance(files, Mapping) else None
    merged = {**options, **(own if isinstance(own, Mapping) else {})}
    ignored = merged.get("ignore_columns")
    references = [
        each.removeprefix(f"{table}.") if isinstance(each, str) else each
        for each in (ignored if isinstance(ignored, list) else [ignored])
        if isinstance(each, str | int)
    ]
    uses = [merged.get(option) for option in ("links", "id_column", "label_column")]
    said = json.dumps(uses, ensure_ascii=False)
    used = {plain(name) for name in re.split(r'[".,+]', said)}
    found = resolve_columns(references, columns).values()
    return {name for name in found if plain(name) not in used}
