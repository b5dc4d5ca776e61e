"""The text of a delimited file: which mark separates its cells, and what in it is not data."""

import re
from itertools import islice

from graphlabel.ingest.content import column_names
from graphlabel.ingest.findings import NO_FINDINGS, Findings, note
from graphlabel.ingest.formats.tables.sheets import SAMPLE_ROWS

# `#python` may be a node, so a comment's mark is followed by a space or another mark.
_COMMENT = r"(?:[#%](?:[ #%][^\n]*)?|// [^\n]*|sep=.|```\w*)(?=\n)"
_MARKS = "\t;,|"
HEAD_LENGTH = 1 << 20


def _sample_lines(text: str) -> list[str]:
    """The first rows. One that has line breaks inside a quoted cell is still one row."""
    cell = rf'(?<![^\n{_MARKS}])"(?:[^"]++|"")*+"(?=[\n{_MARKS}])'
    lines = re.finditer(rf'(?m)^(?!{_COMMENT})[^\S\n]*+(?=\S)(?:{cell}|[^\n"]++|")++', text)
    return [line[0][:HEAD_LENGTH] for line in islice(lines, SAMPLE_ROWS)]


def detect_delimiter(text: str, label_separator: str | None = None) -> str:
    sample = _sample_lines(text)
    lines = [re.sub(r'"[^"]*"|[^\t;,|"]{99,}', "text", line)[:300] for line in sample]
    if not lines or (
        column_names.plain(lines[0]) in column_names.ID and lines[0].replace("_", "").isalpha()
    ):
        return ","

    def titles_between(mark: str) -> int:
        return max(
            column_names.count_usual(line.split(mark)) * (mark in line) for line in lines[:10]
        )

    # Names hold spaces, so a space separates only where nothing else does.
    common = [mark for mark in _MARKS if 2 * sum(mark in line for line in lines) > len(lines)]
    named = [mark for mark in _MARKS if titles_between(mark) > (mark not in common)]
    if not named and _is_one_column_of_text(sample[0].strip(' "'), lines[1:]):
        return "\t" if any("," in line for line in lines) else ","
    marks = named or common or [" "]
    marks = [mark for mark in marks if mark != label_separator] or marks
    if len(marks) == 1:
        return marks[0]
    # Cells often hold commas, and hardly ever tabs.
    if marks[0] == "\t" and all(re.search(r"[^;,|]\t", line) for line in lines):
        return "\t"
    from clevercsv import Detector  # Slow to import, and few files get this far.

    shapes = re.sub(r"[^\d\s;,|.-]+", "a", "\n".join(lines))
    dialect = Detector().detect(shapes, delimiters=marks)
    return str(dialect.delimiter) if dialect and dialect.delimiter in marks else marks[0]


def _is_one_column_of_text(title: str, rows: list[str]) -> bool:
    if not re.fullmatch(r"\w{1,50}", title) or not column_names.is_named_as_text(title):
        return False
    # Under a title, a table has as many separators in every row.
    counts = ({row.count(mark) for row in rows} for mark in _MARKS)
    has_separator = any(len(each) == 1 and 0 not in each for each in counts)
    return not has_separator and all(re.search(r"[^\W\d]", row) for row in rows[:3])


def _quoted(delimiter: str) -> str:
    return rf'(?<![^\n {re.escape(delimiter)}])"(?:[^"]++|"")*+"'


def quotes_all_text(text: str, delimiter: str) -> bool:
    """As R does, so that a bare NA is a missing value and "NA" is a word."""
    sample = "\n".join(_sample_lines(text)) if '"' in text[:HEAD_LENGTH] else ""
    if not any(re.fullmatch(r'"[\w.-]+"', cell) for cell in re.findall(_quoted(delimiter), sample)):
        return False
    body = re.sub(_quoted(delimiter), "", sample).partition("\n")[2]
    return set(re.findall(r"[^\W\d_]{2,}", body)) <= {"NA", "NaN", "Inf", "TRUE", "FALSE"}


def _outside_quotes(pattern: str, replacement: str, text: str, delimiter: str) -> str:
    if '"' not in text:
        return re.sub(pattern, replacement, text)
    either = rf"({_quoted(delimiter)})|{pattern}"
    return re.sub(either, lambda match: match[1] or replacement, text)


def without_comments(text: str, delimiter: str) -> tuple[str, Findings]:
    """Comments become empty lines, so that rows keep their numbers."""
    leading = re.match(rf"(?:(?:{_COMMENT})?\n)*+", text)
    head, body = (text[: leading.end()], text[leading.end() :]) if leading else ("", text)
    blanks = "\n" * head.count("\n")
    # numpy and SNAP write the header as the last comment.
    last = head.rstrip("\n").rpartition("\n")[2].lstrip("#% ")
    titles, first = (line.split(delimiter.strip(" ") or None) for line in (last, _first_line(body)))
    is_header = len(titles) == len(first) and not column_names.count_usual(first)
    findings = NO_FINDINGS
    if is_header and (column_names.count_usual(titles) > 1 or column_names.starts_with_id(titles)):
        blanks = f"{blanks[1:]}{last}\n"
    elif head.strip():
        findings += note("Skipped the comments above the table.")
    if any(mark[0] in body and f"\n{mark}" in body for mark in ("#", "%", "//", "```")):
        bare = _outside_quotes(rf"(?<=\n){_COMMENT}", "", body, delimiter)
        if len(bare) < len(body):
            findings += note("Skipped comment lines in the table.")
        body = bare
    return blanks + body, findings


def _first_line(text: str) -> str:
    return text[:HEAD_LENGTH].lstrip("\n").partition("\n")[0]


def _without_alignment(text: str) -> str:
    """A run of spaces is one separator, unless each stands beside an empty cell."""
    bare = re.sub(_quoted(" "), "text", text) if '"' in text else text
    first, *lines = _sample_lines(bare) or [""]
    gaps = first.count(" ")
    if first.split(" ") == first.split() and all(line.count(" ") == gaps for line in lines):
        rows = bare.strip("\n").count("\n") + 1
        if bare.count(" ") == gaps * rows and "\t" not in bare:
            return text
    text = _outside_quotes(r"[ \t]{2,}|\t", " ", text, " ")
    return text.replace(" \n", "\n").replace("\n ", "\n").lstrip(" ")


def without_padding(text: str, delimiter: str) -> str:
    """Spaces that lay a file out are dropped. Those that only some cells have are theirs."""
    if delimiter == " ":
        return _without_alignment(text)
    lines = [re.sub(r'"[^"]*"', '""', line) for line in _sample_lines(text)]
    mark = re.escape(delimiter)
    rows = [line for line in lines if delimiter in line]
    body = "\n".join(rows[len(rows) > 2 :])
    if f"{delimiter} " in body and not re.search(rf"{mark}[^ \n]", body):
        text = _outside_quotes(rf"(?<! ) *+{mark} *+", delimiter, text, delimiter)
    if len(lines) > 1 and all(line.endswith(" ") for line in lines):
        text = re.sub(r"(?<! ) ++\n", "\n", text)
    return text
