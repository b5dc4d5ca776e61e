"""One random dataset, written in every format and spelling that an upload may take."""

import csv
import gzip
import io
import json
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io
from scipy import sparse

PLAIN_IDS = ["007", "7", "NA", "n12", "a", "Zoë", "8369", "1e3", "0", "x-1", "true", "O'Neil"]
AWKWARD_IDS = ["Ann Lee", "a,b", 'say "hi"', "c;d", "#tag", "<b>&amp;"]
CLASSES = ["cat", "dog", "NA", "0", "12", "café"]


@dataclass(frozen=True)
class Sample:
    ids: list[str]
    features: np.ndarray
    labels: list[str | None]
    edges: list[tuple[int, int, float]]

    @classmethod
    def draw(cls, seed, numbered=False):
        """Numbered nodes, all with a numbered class, suit the formats that have no ids."""
        rng = np.random.default_rng(seed)
        nodes = int(rng.integers(8, 15))
        ids = rng.permutation(PLAIN_IDS + AWKWARD_IDS)[:nodes].tolist()
        classes = ["0", "1", "12"] if numbered else [*rng.permutation(CLASSES)[:3].tolist(), None]
        ring = {(node, node + 1) for node in range(nodes - 1)}
        chords = {tuple(sorted(rng.choice(nodes, 2, replace=False).tolist())) for _ in ids}
        return cls(
            [str(node) for node in range(nodes)] if numbered else ids,
            rng.integers(-40, 40, (nodes, 4)) / 4 + 0.0625,
            [classes[index % len(classes)] for index in rng.permutation(nodes)],
            [(*pair, int(rng.integers(1, 20)) / 4) for pair in sorted(ring | chords)],
        )

    def adjacency(self):
        matrix = np.zeros((len(self.ids),) * 2)
        for source, target, weight in self.edges:
            matrix[source, target] = matrix[target, source] = weight
        return matrix

    def tables(self):
        """For each part, a header and rows."""
        rows = zip(self.ids, self.features.tolist(), strict=True)
        return {
            "edges": (
                ["source", "target", "weight"],
                [[self.ids[a], self.ids[b], weight] for a, b, weight in self.edges],
            ),
            "features": (["id", "f0", "f1", "f2", "f3"], [[id_, *row] for id_, row in rows]),
            "labels": (
                ["id", "label"],
                [list(row) for row in zip(self.ids, self.labels, strict=True)][::-1],
            ),
        }

    def graph(self):
        graph = nx.Graph()
        for id_, row, label in zip(self.ids, self.features.tolist(), self.labels, strict=True):
            known = {} if label is None else {"class": label}
            graph.add_node(id_, **{f"f{at}": value for at, value in enumerate(row)}, **known)
        graph.add_weighted_edges_from(self.tables()["edges"][1])
        return graph


def saved(write, *arguments, **options):
    """What `write` puts in a file."""
    file = io.BytesIO()
    write(file, *arguments, **options)
    return file.getvalue()


def text_table(header, rows, above="", below="", encoding="utf-8", **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n"} | dialect).writerows([header, *rows][not header :])
    return (above + file.getvalue() + below).encode(encoding)


def decimal_commas(header, rows):
    cells = [[str(x).replace(".", ",") if isinstance(x, float) else x for x in row] for row in rows]
    return text_table(header, cells, delimiter=";", encoding="cp1252", lineterminator="\r\n")


def records(header, rows):
    return [dict(zip(header, row, strict=True)) for row in rows]


def workbook(header, rows, above=()):
    book = openpyxl.Workbook()
    for row in (*above, header, *rows):
        book.active.append(row)
    return saved(book.save)


def renamed(titles):
    return lambda header, rows: text_table([titles.get(name, name) for name in header], rows)


def turned(row):
    return [*row[1:], row[0]]


def frame(header, rows):
    return pd.DataFrame(rows, columns=header)


TABLE_WRITERS = {
    "csv": text_table,
    "tsv": partial(text_table, delimiter="\t"),
    "spaces": partial(text_table, delimiter=" "),
    "pipes": partial(text_table, delimiter="|"),
    "headerless": lambda header, rows: text_table(None, rows),
    "gzip": lambda header, rows: gzip.compress(text_table(header, rows), mtime=0),
    "quoted": partial(text_table, quoting=csv.QUOTE_ALL),
    "bom": partial(text_table, encoding="utf-8-sig", lineterminator="\r\n"),
    "old_mac": partial(text_table, lineterminator="\r"),
    "utf_16": partial(text_table, encoding="utf-16", delimiter="\t"),
    "decimal_commas": decimal_commas,
    "comments": partial(text_table, above="# Made today, by hand\n%\n", below="# The end\n"),
    "title": partial(text_table, above="Our data, third draft of many\n\n", below="\n\n"),
    "empty_rows": partial(text_table, lineterminator="\n\n"),
    "capitals": lambda header, rows: text_table([name.upper() for name in header], rows),
    "id_last": lambda header, rows: text_table(turned(header), list(map(turned, rows))),
    "neo4j": renamed({"source": ":START_ID", "target": ":END_ID", "id": "thing:ID"}),
    "neptune": renamed({"source": "~from", "target": "~to", "id": "~id", "label": "~label"}),
    "src_dst": renamed({"source": "src", "target": "dst", "id": "node_id", "label": "class"}),
    "pandas_csv": lambda header, rows: frame(header, rows).to_csv().encode(),
    "pandas_json": lambda header, rows: frame(header, rows).to_json().encode(),
    "pandas_parquet": lambda header, rows: frame(header, rows).set_index(header[0]).to_parquet(),
    "parquet": lambda *table: saved(partial(pq.write_table, pa.Table.from_pylist(records(*table)))),
    "json": lambda *table: json.dumps(records(*table), indent=1).encode(),
    "jsonl": lambda *table: "\n".join(map(json.dumps, records(*table))).encode(),
    "xlsx": workbook,
    "xlsx_title": partial(workbook, above=[["Our data"], []]),
}


def from_igraph(sample, format_name):
    graph = igraph.Graph(len(sample.ids), [edge[:2] for edge in sample.edges])
    graph.es["weight"] = [edge[2] for edge in sample.edges]
    graph.vs["name"], graph.vs["class"] = sample.ids, [label or "" for label in sample.labels]
    for position, column in enumerate(sample.features.T):
        graph.vs[f"f{position}"] = column.tolist()
    with tempfile.TemporaryDirectory() as folder:
        graph.write(f"{folder}/graph", format_name)
        return Path(folder, "graph").read_bytes()


GRAPH_WRITERS = {
    "graphml": lambda sample: saved(partial(nx.write_graphml, sample.graph())),
    "gexf": lambda sample: saved(partial(nx.write_gexf, sample.graph())),
    "gexf_1.1": lambda sample: saved(partial(nx.write_gexf, sample.graph()), version="1.1draft"),
    "gml": lambda sample: saved(partial(nx.write_gml, sample.graph())),
    "node_link": lambda sample: json.dumps(nx.node_link_data(sample.graph())).encode(),
    "adjacency_json": lambda sample: json.dumps(nx.adjacency_data(sample.graph())).encode(),
    "igraph_graphml": partial(from_igraph, format_name="graphml"),
}

MATRIX_WRITERS = {
    "npy": lambda matrix: saved(np.save, matrix),
    "npy_fortran": lambda matrix: saved(np.save, np.asfortranarray(matrix.astype(">f4"))),
    "npz_dense": lambda matrix: saved(np.savez, matrix),
    "npz_csr": lambda matrix: saved(sparse.save_npz, sparse.csr_array(matrix)),
    "npz_csc": lambda matrix: saved(sparse.save_npz, sparse.csc_matrix(matrix), compressed=False),
    "npz_coo": lambda matrix: saved(sparse.save_npz, sparse.coo_array(matrix)),
    "mtx": lambda matrix: saved(scipy.io.mmwrite, sparse.coo_array(matrix)),
    "mtx_dense": lambda matrix: saved(scipy.io.mmwrite, matrix),
    "savetxt": lambda matrix: saved(np.savetxt, matrix),
    "pandas_matrix": lambda matrix: pd.DataFrame(matrix).to_csv().encode(),
}


def _sparse_parts(prefix, matrix):
    matrix = sparse.csr_array(matrix)
    parts = ("data", "indices", "indptr", "shape")
    return {f"{prefix}_{part}": getattr(matrix, part) for part in parts}


def _classes(sample):
    return np.array(sample.labels, int)


def _npz_set(sample):
    arrays = _sparse_parts("adj", sample.adjacency()) | _sparse_parts("attr", sample.features)
    return saved(np.savez, labels=_classes(sample), **arrays)


def _matlab_set(sample):
    views = np.empty((1, 1), object)
    views[0, 0] = sample.features.T
    variables = {"X": views, "y": _classes(sample) * 1.0, "A": sparse.csc_array(sample.adjacency())}
    return saved(scipy.io.savemat, variables)


SET_WRITERS = {"npz_set": _npz_set, "matlab": _matlab_set}
FORMATS = [*TABLE_WRITERS, *GRAPH_WRITERS, *MATRIX_WRITERS, *SET_WRITERS]


def export(format_name, seed):
    """A sample, and its files by part."""
    sample = Sample.draw(seed, numbered=format_name in MATRIX_WRITERS | SET_WRITERS)
    if write := TABLE_WRITERS.get(format_name):
        return sample, {part: write(*table) for part, table in sample.tables().items()}
    if write := MATRIX_WRITERS.get(format_name):
        matrices = {"edges": write(sample.adjacency()), "features": write(sample.features)}
        return sample, matrices | {"labels": saved(np.save, _classes(sample))}
    return sample, {"graph": (GRAPH_WRITERS | SET_WRITERS)[format_name](sample)}
