"""Any id and any label survives a download: as others read it, and as it is uploaded again."""

import csv
import io
import json
import random
import re
import shutil
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from graphlabel import ingest
from graphlabel.api.serving.downloads import FORMATS
from graphlabel.api.serving.workbooks import MAX_CELL_LENGTH, MAX_COLUMNS, MAX_ROWS, fitting_a_sheet
from graphlabel.core.errors import InvalidInputError
from tests.support.requirements import missing

WHOLE = [
    *("007", "7", "7.0", "1e5", "-5", "+1", "12345678901234567890", "1/2", "2024-01-02", "MARCH1"),
    *("NA", "nan", "TRUE", "None", "=1+1", "{=A1}", "@a", "-", "'", "'=a", "#N/A", "# note"),
    *("http://a.example", "_x000D_", "<r>a</r>", "\tx", "\rx", " x ", "sep=;", " 7", "7 "),
    *("tensor(7)", "NULL"),
]
PIECES = [*"aZ9é中😀 ,;|\t\n\r\"'=+-@#%\\<&\u00a0\u2028", "\r\n", "_x0041_ "]


def awkward_rows(seed):
    chance = random.Random(seed)
    pieced = ("".join(chance.choices(PIECES, k=chance.randint(1, 5))) for _ in range(150))
    # Blank text is no label.
    texts = [each for each in {*WHOLE, *pieced} if each.strip()]
    ids = chance.sample(sorted(texts), len(texts))
    classes = chance.sample(ids, 30)
    return [(node, chance.choice(classes)) for node in ids]


def downloaded(rows, file_format):
    ids, labels = zip(*rows, strict=True)
    batch = pa.record_batch({"node_id": ids, "label": labels, "source": ["given"] * len(ids)})
    return b"".join(FORMATS[file_format].write(batch.schema, [batch]))


def csv_rows(content):
    return [tuple(row[:2]) for row in csv.reader(io.StringIO(content.decode(), newline=""))][1:]


@pytest.mark.parametrize("seed", range(5))
def test_other_programs_read_them_unchanged(seed):
    rows = awkward_rows(seed)
    guarded = csv_rows(downloaded(rows, "csv"))
    assert [tuple(cell.removeprefix("'") for cell in row) for row in guarded] == rows
    assert not any(re.match(r"[=@\t\r]", cell) for row in guarded for cell in row)
    lines = map(json.loads, downloaded(rows, "jsonl").splitlines())
    table = pq.read_table(io.BytesIO(downloaded(rows, "parquet")))
    for records in (lines, table.to_pylist()):
        assert [(row["node_id"], row["label"]) for row in records] == rows


@pytest.mark.parametrize("file_format", FORMATS)
@pytest.mark.parametrize("seed", range(5))
def test_they_upload_again_unchanged(seed, file_format):
    rows = awkward_rows(seed)
    file = ingest.Upload("labels", f"rows.{file_format}", io.BytesIO(downloaded(rows, file_format)))
    dataset = ingest.read_files([file], ingest.Options(), ingest.Limits()).dataset
    assert dict(zip(dataset.node_ids, dataset.labels.names(), strict=True)) == dict(rows)


def test_libreoffice_reads_them_unchanged(tmp_path):
    if not shutil.which("soffice"):
        missing("LibreOffice is not installed: apt-get install libreoffice-calc-nogui")
    rows = [row for seed in range(5) for row in awkward_rows(seed)]
    (tmp_path / "rows.xlsx").write_bytes(downloaded(rows, "xlsx"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    as_utf_8 = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true"
    command = ["soffice", profile, "--headless", "--convert-to", as_utf_8, "rows.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    def as_lines(cell):
        """LibreOffice holds a cell with a line feed as paragraphs, and forgets what ended them."""
        return re.sub(r"\r\n|\n\r|\r", "\n", cell) if "\n" in cell else cell

    shown = csv_rows((tmp_path / "rows.csv").read_bytes())
    assert shown == [tuple(map(as_lines, row)) for row in rows]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"n": pa.nulls(MAX_ROWS + 1)}, "1,048,575 rows"),
        ({str(number): [1] for number in range(MAX_COLUMNS + 1)}, "16,384 columns"),
        ({"text": ["é" * MAX_CELL_LENGTH, None, "😀" * 2**14]}, "'text' is longer in row 3"),
    ],
    ids=["rows", "columns", "cell"],
)
def test_what_a_sheet_cannot_hold_is_refused(columns, words):
    batch = pa.record_batch(columns)
    with pytest.raises(InvalidInputError, match=words):
        list(fitting_a_sheet(batch.schema, [batch]))
