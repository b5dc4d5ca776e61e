"""Real exports of other tools."""

import json
from contextlib import ExitStack
from pathlib import Path

from graphlabel.ingest import Options, Upload, read_files


def test_every_sample_has_its_known_counts(shared):
    folder = shared / "samples"
    found, expected = {}, {}
    for entry in json.loads((folder / "expected.json").read_text()):
        with ExitStack() as files:
            uploads = [
                Upload(part, Path(name).name, files.enter_context((folder / name).open("rb")))
                for part, name in entry["parts"]
            ]
            dataset = read_files(uploads, Options(**entry.get("options", {}))).dataset
        found[entry["name"]] = dataset.nodes, dataset.shape().edges, len(dataset.labels.classes)
        expected[entry["name"]] = entry["nodes"], entry["edges"], entry.get("classes", 0)
    assert found == expected
    assert found
