"""Real exports of other tools, added to the graph that they made."""

import json
from pathlib import Path

import numpy as np
from scipy import sparse

from graphlabel import ingest
from tests.support.growing import Growing
from tests.support.ingesting import labels_of, upload


def test_a_sample_that_is_sent_again_changes_nothing(shared):
    folder = shared / "samples"
    entries = json.loads((folder / "expected.json").read_text())
    assert entries
    for entry in entries:
        sent = [
            (part, (folder / name).read_bytes(), Path(name).name) for part, name in entry["parts"]
        ]
        options = ingest.Options(**entry.get("options", {}))
        growing = Growing(ingest.read_files([upload(*file) for file in sent], options))
        first = growing.start.dataset
        added = growing.add_uploads([upload(*file) for file in sent], options)
        if added.first_assigned_id:
            assert len(added.node_ids) == first.nodes, entry["name"]
            continue

        labels = added.labels.select(["node_id", "label"]).to_pydict().values()
        assert dict(zip(*labels, strict=True)) == labels_of(growing.start), entry["name"]
        grown = growing.grown().dataset
        assert (grown.node_ids, grown.shape().edges) == (first.node_ids, entry["edges"]), entry[
            "name"
        ]
        for name, view in first.views.items():
            before, after = (sparse.csr_array(each.values) for each in (view, grown.views[name]))
            np.testing.assert_allclose(after.data, before.data, atol=1e-5, err_msg=entry["name"])
