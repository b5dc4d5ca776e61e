"""Small files that follow the faults which other tools' users have reported."""

import json
from pathlib import Path

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import read_files
from tests.support.ingesting import upload, warnings_of


def outcome(entry, folder):
    """What the files gave, in the terms of `expected.json`."""
    files = [upload(part, (folder / n).read_bytes(), Path(n).name) for part, n in entry["parts"]]
    try:
        ingested = read_files(files)
    except InvalidInputError as error:
        if "class_or_refusal" in entry and "option encoding" in error.detail:
            return entry
        return {"warning_or_refusal": error.code, "detail": error.detail}
    shape, classes = ingested.dataset.shape(), ingested.dataset.labels.classes
    found = {
        "nodes": shape.nodes,
        "edges": shape.edges,
        "classes": len(classes),
        "dimensions": sum(view.dimensions for view in shape.views),
        "labeled": {"train": shape.train, "val": shape.val, "test": shape.test},
    }
    present = [*classes, *warnings_of(ingested)]
    named = ("warning", "warning_or_refusal", "class_or_refusal")
    return found | {key: entry[key] for key in named if entry.get(key) in present}


def test_every_tricky_sample_reads_as_it_should(shared):
    folder = shared / "samples" / "tricky"
    entries = json.loads((folder / "expected.json").read_text())
    assert entries
    for entry in entries:
        found = outcome(entry, folder)
        for key in entry.keys() - {"name", "why", "parts"}:
            assert found.get(key) == entry[key], (entry["name"], found)
