"""JSON to models, with a message that names the field at fault."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, JsonValue, RootModel, ValidationError
from pydantic_core import from_json, to_json

from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.methods import Spec, parse_spec
from graphlabel.ingest import Limits, check_outline

_FAULTS_SHOWN = 5
_FAULTS_READ = 200
_MOST_FAULTS_LISTED = 1000
_OPENING_BYTES = 64 << 10
_UNION_MEMBER = re.compile(r"(list|dict|tuple)\[|(str|int|float|bool|EdgeObject)$")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"

Model = TypeVar("Model", bound=BaseModel)


def parse_json(
    model: type[Model], text: bytes, where: str = "body", limits: Limits | None = None
) -> Model:
    """A model's `list_limits`, if it has any, name the limits on the lengths of its lists."""
    text = text.removeprefix(_BYTE_ORDER_MARK)
    if len(text) > 4 * _OPENING_BYTES and (faults := _faults_in_opening(model, text)):
        raise InvalidInputError("invalid_request", describe_faults(faults, where))
    check_outline(text, limits or Limits(), f"The {where}", getattr(model, "list_limits", None))
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        faults = _faults(error)
        code = "invalid_json" if faults[0]["type"] == "json_invalid" else "invalid_request"
        raise InvalidInputError(code, describe_faults(faults, where)) from None


def check_json(model: type[BaseModel], text: bytes, limits: Limits) -> None:
    """For a caller in another process, to which the model would be slow to send."""
    parse_json(model, text, limits=limits)


def parse_spec_json(text: bytes, limits: Limits) -> Spec:
    return parse_spec(parse_json(RootModel[JsonValue], text, "spec", limits).root)


def _faults(error: ValidationError) -> Sequence[Mapping[str, Any]]:
    # Pydantic lists all or none. Lists stop at their first, so only an object can have so many.
    if (count := error.error_count()) > _MOST_FAULTS_LISTED:
        return [{"type": "extra_forbidden", "loc": ("…",), "msg": f"{count:,} fields are unknown"}]
    return error.errors(include_url=False, include_input=False, include_context=False)


def _faults_in_opening(model: type[BaseModel], text: bytes) -> Sequence[Mapping[str, Any]]:
    """Pydantic parses all of a text before it looks at any, so a long one's opening goes first."""
    try:
        opening = from_json(text[:_OPENING_BYTES], allow_partial=True)
    except ValueError:
        return []
    unfinished = opening
    while isinstance(unfinished, dict) and unfinished:
        unfinished = next(reversed(unfinished.values()))
    if isinstance(unfinished, list):
        del unfinished[-1:]
    try:
        model.model_validate_json(to_json(opening))
    except ValidationError as error:
        return list(filter(_stands_whatever_follows, _faults(error)))
    return []


def _stands_whatever_follows(fault: Mapping[str, Any]) -> bool:
    """What is missing may yet come, unless it is missing from a finished item of a list."""
    is_in_item = any(isinstance(step, int) for step in fault["loc"])
    is_wrong_type = fault["type"] in ("model_type", "list_type") and len(fault["loc"]) < 2
    return is_in_item or is_wrong_type or fault["type"] == "extra_forbidden"


def describe_faults(faults: Sequence[Mapping[str, Any]], *prefix: str) -> str:
    """Pydantic's findings as `body.nodes.3.id: Field required`, the first few of them."""
    messages: dict[tuple[str, ...], list[str]] = {}
    for fault in faults[:_FAULTS_READ]:
        messages.setdefault((*prefix, *_path(fault)), []).append(fault["msg"])
    # Every form that a field may take reports a fault. The one that got furthest was meant.
    passed = {path[:length] for path in messages for length in range(len(path))}
    found = [
        f"{'.'.join(path)}: {_any_of(texts)}"
        for path, texts in messages.items()
        if path not in passed
    ]
    return "; ".join(found[:_FAULTS_SHOWN] + ["and more"] * (len(found) > _FAULTS_SHOWN))


def _path(fault: Mapping[str, Any]) -> list[str]:
    steps = [str(step)[:100] for step in fault["loc"]]
    unknown_field = [steps.pop()] if fault["type"] == "extra_forbidden" else []
    return [step for step in steps if not _UNION_MEMBER.match(step)] + unknown_field


def _any_of(messages: list[str]) -> str:
    first, *others = dict.fromkeys(messages)
    return " or ".join([first, *(text.removeprefix("Input should be ") for text in others)])
