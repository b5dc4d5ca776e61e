"""What GraphML and GEXF share: safe parsing, and attributes of declared types."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.messages import library_errors


@dataclass(frozen=True)
class _LargeReads:
    """expat starts an unfinished tag again after each read, which makes a long one quadratic."""

    file: IO[bytes]

    def read(self, size: int) -> bytes:
        return self.file.read(max(size, 2 << 20))


def is_xml(head: bytes) -> bool:
    return _markup(head).startswith((b"<?xml", b"<!", b"<graphml", b"<gexf"))


def is_xml_with(pattern: bytes, head: bytes) -> bool:
    return is_xml(head) and bool(re.search(pattern, _markup(head)))


def _markup(head: bytes) -> bytes:
    """Without its NULs, UTF-16 markup reads as ASCII."""
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def xml_elements(file: IO[bytes], context: FileContext) -> Iterator[Element]:
    """Each element once it is complete, its tag freed of any namespace."""
    depth = 0
    with library_errors(context.file, "XML"):
        try:
            for event, element in iterparse(_LargeReads(file), events=("start", "end")):
                depth += 1 if event == "start" else -1
                if depth > context.limits.max_nesting:
                    context.limits.check("nesting", depth, context.file)
                if event == "end":
                    element.tag = element.tag.rpartition("}")[2]
                    yield element
        except DefusedXmlException as error:
            raise InvalidInputError(
                "xml_entities",
                f"{context.file} declares XML entities, which are never expanded. "
                "Write their text out, and remove the DOCTYPE.",
            ) from error


@dataclass(frozen=True)
class DeclaredAttribute:
    name: str
    kind: str = "string"
    default: str | None = None

    def value(self, text: str | None) -> Any:
        """A text that does not fit the declared type stays text, to be reported with its row."""
        if text is None:
            return None
        if self.kind.startswith("list") and "list" not in self.kind[4:]:
            item = DeclaredAttribute(self.name, self.kind.removeprefix("list"))
            return [item.value(each) for each in _list_items(text)]
        with suppress(ValueError, KeyError):
            if self.kind in ("int", "integer", "long"):
                return int(text)
            if self.kind in ("float", "double"):
                return float(text)
            if self.kind == "boolean":
                return {"true": True, "1": True, "false": False, "0": False}[text.strip().lower()]
        return text


def _list_items(text: str) -> list[str]:
    """GEXF 1.3 writes `[a, "b, c"]`. Earlier versions part the items with `|`, `;` or `,`."""
    text = text.strip()
    if text[:1] + text[-1:] == "[]":
        found = re.findall(r"""\s*+(?:"([^"]*)"|'([^']*)'|([^,]+))\s*,?""", text[1:-1])
        items = ["".join(groups) for groups in found]
    else:
        items = text.split(next((mark for mark in "|;" if mark in text), ","))
    return [item.strip() for item in items if item.strip()]


def default_values(declared: dict[str, DeclaredAttribute]) -> dict[str, Any]:
    return {a.name: a.value(a.default) for a in declared.values() if a.default is not None}
