import csv
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from graphlabel.api.serving.downloads import FORMATS, write_csv, write_parquet


def as_csv(**columns):
    batch = pa.record_batch(columns)
    return b"".join(write_csv(batch.schema, [batch])).decode()


@pytest.mark.parametrize(
    "text", ["=1+1", "+cmd", "-2+3", "@sum", "'", "'-5", "-", "-inf", "-5\n=1"]
)
def test_text_that_a_spreadsheet_would_run_is_escaped(text):
    assert list(csv.reader(io.StringIO(as_csv(label=[text])))) == [["label"], [f"'{text}"]]


@pytest.mark.parametrize("text", ["-5", "+1", "-0.25", "-1e-3", "007", "a=b", "né"])
def test_numbers_and_plain_text_stay_as_they_are(text):
    assert as_csv(label=[text]) == f"label\n{text}\n"


def test_only_what_needs_quotes_gets_them():
    text = as_csv(id=['say "hi"', "a;=1", "b"], rank=[None, 1, 2], score=[-0.5, None, 1e-8])
    assert text == 'id,rank,score\n"say ""hi""",,-0.5\n"a;=1",1,\nb,2,1e-8\n'


@pytest.mark.parametrize("file_format", ["csv", "jsonl", "parquet"])
def test_each_batch_leaves_before_the_next_is_read(file_format):
    batch = pa.record_batch({"n": range(1000)})
    source = iter([batch] * 10)
    chunks = FORMATS[file_format].write(batch.schema, source)
    assert len(next(chunks) + next(chunks)) > 1000
    assert len(list(source)) >= 8


def test_parquet_from_many_batches_is_one_file():
    batches = [pa.record_batch({"n": [n, n + 1]}) for n in (0, 2, 4)]
    file = b"".join(write_parquet(batches[0].schema, batches))
    assert pq.read_table(io.BytesIO(file))["n"].to_pylist() == list(range(6))
