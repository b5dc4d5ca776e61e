"""The CPU time of pages, counts and downloads of a large result, below HTTP.

python -m benchmarks.service.rows [NODES]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa

from graphlabel.api.serving.downloads import FORMATS
from graphlabel.core.data.labels import Labels
from graphlabel.store import LabelFilter, LabelQuery, Rows
from graphlabel.store.files.folder import Folder
from graphlabel.store.files.row_sources import Beside, HeldTable, StoredTable
from graphlabel.store.files.rows import rounded
from graphlabel.store.files.storage import Files
from graphlabel.store.results.arrow_tables import given_table
from graphlabel.store.results.node_rows import NodeRows
from graphlabel.store.results.probabilities import StoredProbabilities

CLASSES = tuple(f"class {number}" for number in range(10))
QUERIES = {
    "in place": LabelQuery(),
    "sorted": LabelQuery(sort="confidence"),
    "kept, filtered and sorted": LabelQuery(
        LabelFilter(max_confidence=0.3), True, sort="-confidence"
    ),
    "by a class": LabelQuery(probabilities=True, sort=f"-probabilities.{CLASSES[0]}"),
}


def stored_result(folder: Folder, nodes: int) -> NodeRows:
    probabilities = np.random.default_rng(0).dirichlet(np.ones(len(CLASSES)), nodes)
    targets = probabilities.argmax(1).astype(np.int32)
    answers = {
        "node_id": pa.array(np.arange(nodes)).cast(pa.large_string()),
        "label": pa.DictionaryArray.from_arrays(targets, CLASSES),
        "confidence": rounded(probabilities.max(1)),
        "source": pa.DictionaryArray.from_arrays(np.zeros(nodes, np.int32), ["predicted"]),
    }
    folder.write_table("labels", pa.table(answers))
    folder.write_matrix("probabilities", probabilities)
    folder.write_manifest()
    given = np.where(np.arange(nodes) % 100, -1, targets)
    labels = Labels(CLASSES, given, np.zeros(nodes, np.int8), np.zeros(nodes, bool))
    source = Beside(StoredTable(folder, "labels"), HeldTable(given_table(labels)))
    return NodeRows(source, lambda: StoredProbabilities(folder, CLASSES, nodes), lambda: None)


def milliseconds(work: Callable[[], object]) -> str:
    started = time.process_time()
    work()
    return f"{1000 * (time.process_time() - started):,.0f}"


def csv_bytes(rows: Rows) -> int:
    return sum(map(len, FORMATS["csv"].write(rows.schema, rows.batches())))


def main(nodes: int = 1_000_000) -> None:
    print("| rows | second page, ms | count, ms | CSV, ms |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as root:
        result = stored_result(Folder(Files(root), "result"), nodes)
        for name, query in QUERIES.items():
            rows = result.select(query)
            second_page = partial(rows.page, 100, rows.page().next_cursor)
            times = map(milliseconds, (second_page, rows.count, partial(csv_bytes, rows)))
            print(f"| {name} | {' | '.join(times)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
