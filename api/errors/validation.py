"""JSON to models, with a message that names the field at fault."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, JsonValue, RootModel, ValidationError

from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.methods import Spec, parse_spec

_FAULTS_SHOWN = 5
_FAULTS_READ = 200
_UNION_MEMBER = re.compile(r"(list|dict|tuple)\[|(str|int|float|bool|EdgeObject)$")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"

Model = TypeVar("Model", bound=BaseModel)


def parse_json(model: type[Model], text: bytes, where: str = "body") -> Model:
    try:
        return model.model_validate_json(text.removeprefix(_BYTE_ORDER_MARK))
    except ValidationError as error:
        faults = error.errors(include_url=False, include_input=False)
        code = "invalid_json" if faults[0]["type"] == "json_invalid" else "invalid_request"
        raise InvalidInputError(code, describe_faults(faults, where)) from None


def parse_spec_json(text: bytes) -> Spec:
    return parse_spec(parse_json(RootModel[JsonValue], text, "spec").root)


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
