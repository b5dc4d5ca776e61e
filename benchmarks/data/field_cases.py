"""The field cases: raw text and tables, read as an upload is. Their text is encoded only once."""

import csv
import hashlib
import json
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.data.public_data import DEFAULT_FOLDER
from graphlabel import ingest

FIELD_FOLDER = DEFAULT_FOLDER.with_name("field")


class VectorsOnDisk:
    """A `vector_cache` that outlives the process, in a folder named after the dataset's texts."""

    def __init__(self, dataset):
        texts = [list(column.texts) for view in dataset.views.values() for column in view.texts]
        digest = hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]
        self._folder = Path.home() / ".cache" / "graphlabel" / "vectors" / digest

    def get(self, key):
        return np.load(self._path(key)) if self._path(key).exists() else None

    def __setitem__(self, key, vectors):
        self._folder.mkdir(parents=True, exist_ok=True)
        np.save(self._path(key), vectors)

    def _path(self, key):
        return self._folder / f"{key}.npy"


def read_case(folder):
    """What an upload without labels gives, and each node's true class, or "" if it has none."""
    case = json.loads((folder / "case.json").read_text())
    with ExitStack() as files:
        uploads = [
            ingest.Upload(part, name, files.enter_context((folder / name).open("rb")))
            for part, name in case["parts"]
        ]
        ingested = ingest.read_files(uploads, ingest.Options(**case["options"]))
    with (folder / "truth.csv").open(newline="") as file:
        truth = {row["id"]: row["label"] for row in csv.DictReader(file)}
    return ingested, np.array([truth.get(node, "") for node in ingested.dataset.node_ids])
