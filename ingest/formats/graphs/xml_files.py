"""What GraphML and GEXF share: safe parsing, and attributes of declared types."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.messages import library_errors
from graphlabel.ingest.reading import Reading


@dataclass(frozen=True)
class _LargeReads:
    """expat starts an unfinished tag again after each read, which makes a long one quadratic."""

    file: IO[bytes]

    def read(self, size: int) -> bytes:
        return self.file.read(max(size, 2 << 20))


def elements(file: IO[bytes], reading: Reading) -> Iterator[Element]:
    """Each element once it is complete, its tag freed of any namespace."""
    depth = 0
    with library_errors(reading.file, "XML"):
        try:
            for event, element in iterparse(_LargeReads(file), events=("start", "end")):
                depth += 1 if event == "start" else -1
                if depth > reading.limits.max_nesting:
                    reading.limits.check("nesting", depth, reading.file)
                if event == "end":
                    element.tag = element.tag.rpartition("}")[2]
                    yield element
        except DefusedXmlException as error:
            raise InvalidInputError(
                "xml_entities",
                f"{reading.file} declares XML entities, which are never expanded. "
                "Write their text out, and remove the DOCTYPE.",
            ) from error


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str = "string"
    default: str | None = None

    def value(self, text: str | None) -> Any:
        """A text that does not fit the declared type stays text, to be reported with its row."""
        if text is None:
            return None
        with suppress(ValueError, KeyError):
            if self.kind in ("int", "integer", "long"):
                return int(text)
            if self.kind in ("float", "double"):
                return float(text)
            if self.kind == "boolean":
                return {"true": True, "1": True, "false": False, "0": False}[text.strip().lower()]
        return text


def defaults(declared: dict[str, Attribute]) -> dict[str, Any]:
    return {a.name: a.value(a.default) for a in declared.values() if a.default is not None}
