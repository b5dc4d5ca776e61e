"""JSON to models, with a message that names the field at fault."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, JsonValue, RootModel, ValidationError

from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs import Spec, parse_spec

_FAULTS_SHOWN = 5
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"

Model = TypeVar("Model", bound=BaseModel)


def parse_json(model: type[Model], text: bytes, where: str = "body") -> Model:
    try:
        return model.model_validate_json(text.removeprefix(_BYTE_ORDER_MARK))
    except ValidationError as error:
        faults = error.errors(include_url=False, include_input=False)
        code = "invalid_json" if faults[0]["type"] == "json_invalid" else "invalid_request"
        raise InvalidInputError(code, describe(faults, where)) from None


def parse_spec_json(text: bytes) -> Spec:
    return parse_spec(parse_json(RootModel[JsonValue], text, "spec").root)


def describe(faults: Sequence[Mapping[str, Any]], *prefix: str) -> str:
    """Pydantic's findings as `body.nodes.3.id: Field required`, the first few of them."""
    shown = [
        f"{'.'.join(str(step)[:100] for step in (*prefix, *fault['loc']))}: {fault['msg']}"
        for fault in faults[:_FAULTS_SHOWN]
    ]
    if len(faults) > _FAULTS_SHOWN:
        shown.append(f"and {len(faults) - _FAULTS_SHOWN:,} more")
    return "; ".join(shown)
