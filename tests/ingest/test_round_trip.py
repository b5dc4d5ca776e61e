"""A random dataset reads back the same from every format and spelling."""

import pytest

from graphlabel.ingest import Options, read_files
from tests.support.dialects import WRITERS, export_in_dialect
from tests.support.exports import FORMATS, export
from tests.support.ingesting import edges_of, features_of, labels_of, read, upload


def assert_same(ingested, sample, where):
    ids = sample.ids
    assert sorted(ingested.dataset.node_ids) == sorted(ids), where
    assert features_of(ingested) == dict(zip(ids, sample.features.tolist(), strict=True)), where
    assert edges_of(ingested) == {
        tuple(sorted((ids[source], ids[target]))): weight for source, target, weight in sample.edges
    }, where
    assert labels_of(ingested) == {
        id_: label for id_, label in zip(ids, sample.labels, strict=True) if label
    }, where


@pytest.mark.parametrize("format_name", FORMATS)
def test_reads_back_what_was_written(format_name):
    # A MATLAB file starts a process, which takes as long as twenty other reads.
    for seed in range(1 if format_name == "matlab" else 5):
        sample, files = export(format_name, seed)
        ingested = read(**files)
        assert ingested.dataset.node_ids == sample.ids
        assert_same(ingested, sample, seed)


@pytest.mark.parametrize("format_name", WRITERS)
def test_reads_back_under_any_separator_encoding_line_end_and_quoting(format_name):
    for seed in range(12 if format_name == "delimited" else 5):
        sample, dialect, files = export_in_dialect(format_name, seed)
        uploads = [upload(part, data, name) for (part, name), data in files.items()]
        # A few letters cannot show which code page they are in.
        options = Options(encoding=None if "utf" in dialect.encoding else dialect.encoding)

        ingested = read_files(uploads, options)

        assert_same(ingested, sample, (seed, dialect))
