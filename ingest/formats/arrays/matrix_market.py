"""Matrix Market."""

import io
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.io
from scipy import sparse

from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.kinds import Array
from graphlabel.ingest.content.numerals import FORTRAN_EXPONENT
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.formats.declared_shape import check_declared_shape
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.text import numbered_lines
from graphlabel.ingest.messages import library_errors

_VALUE = r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf|infinity)"


def is_matrix_market(text: str) -> bool:
    return text[:100].lstrip().lstrip("%").lower().startswith("matrixmarket")


def read_matrix_market(text: str, context: FileContext) -> ParsedFile:
    # Network Repository starts its files with one percent sign.
    plain, findings = _with_plain_numbers(f"%%{text.strip().lstrip('%')}\n", context)
    data = plain.encode()
    with library_errors(context.file, "Matrix Market"):
        rows, columns, entries, _, _, symmetry = scipy.io.mminfo(io.BytesIO(data))
        check_declared_shape(rows, columns, entries, context)
        if not 0 <= entries <= len(data) or min(rows, columns) < 1:
            raise ValueError("it does not hold the entries that its header declares")
        if symmetry != "general" and rows != columns:
            raise ValueError("a symmetric matrix must be square")
        matrix = scipy.io.mmread(io.BytesIO(data))
    values = matrix if isinstance(matrix, np.ndarray) else sparse.csr_array(matrix)
    return ParsedFile("matrix market", Array(context.file, values), findings)


def _with_plain_numbers(text: str, context: FileContext) -> tuple[str, Findings]:
    """scipy reads a line as far as it makes sense of it, so `1,5` and `1.5D+02` lose their ends."""
    heading = re.match(r"(?:[ \t]*(?:%.*)?\n)*+.*\n?", text)
    assert heading, "the pattern matches any text"
    head, body = heading[0], text[heading.end() :]
    banner = head.partition("\n")[0].lower()
    if "matrixmarket" not in banner or "complex" in banner:
        return text, NO_FINDINGS
    if "D" in body or "d" in body:
        body = re.sub(rf"{FORTRAN_EXPONENT}|(\d)[dD]([+-]?\d)", r"\1\3e\2\4", body)
    fields = [r"\d+", r"\d+"] * ("coordinate" in banner) + [_VALUE] * ("pattern" not in banner)
    entry = r"[ \t]*(" + r"[ \t]+".join(fields) + r")?[ \t]*"
    whole, findings = pa.array([body], pa.large_string()), NO_FINDINGS
    if not pc.match_substring_regex(whole, rf"^({entry}\n)*$", ignore_case=True)[0].as_py():
        lines = numbered_lines("\n" * head.count("\n") + body, context, comment="%.*")
        lines["line"].refuse(
            ~matches(lines.cells["line"], rf"^{entry}([ \t]+{_VALUE})*[ \t]*$"),
            "unreadable_file",
            "{} is not an entry of the kind that the first line declares. Give each entry its "
            "own line, with plain numbers such as 1.5e+02.",
        )
        if not matches(lines.cells["line"], f"^{entry}$").all():
            detail = (
                "its entries have more numbers than its first line declares. They were not read."
            )
            findings = context.warning("column_skipped", detail)
    # A file that declares whole numbers may hold others, which would lose their fractions.
    return re.sub(r"(?i)^(.*)\binteger\b", r"\1real", head, count=1) + body, findings
