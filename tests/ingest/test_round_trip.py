"""A random dataset reads back the same from every format and spelling."""

import pytest

from tests.support.exports import FORMATS, export
from tests.support.ingesting import edges_of, features_of, labels_of, read


@pytest.mark.parametrize("format_name", FORMATS)
def test_reads_back_what_was_written(format_name):
    # A MATLAB file starts a process, which takes as long as twenty other reads.
    for seed in range(1 if format_name == "matlab" else 5):
        sample, files = export(format_name, seed)
        ids = sample.ids

        ingested = read(**files)

        assert ingested.dataset.node_ids == ids
        assert features_of(ingested) == dict(zip(ids, sample.features.tolist(), strict=True))
        assert edges_of(ingested) == {
            tuple(sorted((ids[source], ids[target]))): weight
            for source, target, weight in sample.edges
        }
        assert labels_of(ingested) == {
            id_: label for id_, label in zip(ids, sample.labels, strict=True) if label
        }
