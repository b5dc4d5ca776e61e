"""A random dataset in each text format, with a random separator, encoding, line end and quoting."""

import csv
import gzip
import json
import random
from dataclasses import dataclass, replace
from xml.sax.saxutils import escape

import networkx as nx

from tests.support.exports import GRAPH_WRITERS, MATRIX_WRITERS, Sample, frame, records, text_table


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    encoding: str
    line_end: str
    quoting: int
    is_gzipped: bool

    @classmethod
    def draw(cls, rng):
        return cls(
            rng.choice(",;\t| "),
            rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "mac-roman"]),
            rng.choice(["\n", "\r\n", "\r"]),
            rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
            rng.random() < 0.25,
        )

    def table(self, header, rows):
        return text_table(header, rows, delimiter=self.delimiter, quoting=self.quoting).decode()

    def saved(self, text):
        data = text.replace("\n", self.line_end).encode(self.encoding)
        return gzip.compress(data, mtime=0) if self.is_gzipped else data


def _each_table(write):
    return lambda sample, dialect: {
        (part, f"{part}.dat"): write(*table) for part, table in sample.tables().items()
    }


def _one_table(part, name, write):
    """With the other parts as delimited text."""

    def files(sample, dialect):
        tables = sample.tables()
        others = {(p, f"{p}.csv"): dialect.table(*t) for p, t in tables.items() if p != part}
        return others | {(part, name): write(sample, dialect)}

    return files


def _whole(write):
    return lambda sample, dialect: {("graph", "graph.dat"): write(sample, dialect)}


def _lines(lines):
    return "".join(f"{line}\n" for line in lines)


def _edge_rows(sample):
    return sample.tables()["edges"][1]


def _nodes_table(sample, dialect):
    header, rows = sample.tables()["features"]
    rows = [[*row, label] for row, label in zip(rows, sample.labels, strict=True)]
    return {
        ("nodes", "nodes.csv"): dialect.table([*header, "label"], rows),
        ("edges", "edges.csv"): dialect.table(*sample.tables()["edges"]),
    }


def _adjacency_table(sample, dialect):
    rows = zip(sample.ids, sample.adjacency().tolist(), strict=True)
    return dialect.table(["", *sample.ids], [[id_, *row] for id_, row in rows])


def _word2vec(sample, dialect):
    rows = sample.tables()["features"][1]
    return _lines([f"{len(rows)} {len(rows[0]) - 1}", *(" ".join(map(str, row)) for row in rows)])


def _apoc(sample, dialect):
    header, rows = sample.tables()["features"]
    nodes = [[*row, label, "", "", ""] for row, label in zip(rows, sample.labels, strict=True)]
    edges = [[""] * (len(header) + 1) + row for row in _edge_rows(sample)]
    return dialect.table(["_id", *header[1:], "class", "_start", "_end", "weight"], nodes + edges)


def _pajek(sample, dialect):
    graph = nx.Graph()
    graph.add_nodes_from(sample.ids)
    graph.add_weighted_edges_from(_edge_rows(sample))
    return _lines(nx.generate_pajek(graph))


def _yed(sample, dialect):
    nodes = (
        f'<node id="n{at}"><data key="d"><NodeLabel>{escape(id_)}</NodeLabel></data></node>'
        for at, id_ in enumerate(sample.ids)
    )
    edges = (
        f'<edge source="n{a}" target="n{b}"><data key="weight">{weight}</data></edge>'
        for a, b, weight in sample.edges
    )
    return _xml(_lines(["<graphml><graph>", *nodes, *edges, "</graph></graphml>"]), dialect)


def _xml(text, dialect):
    body = text.partition("?>")[2] or text
    name = {"utf-8-sig": "utf-8", "mac-roman": "macintosh"}.get(dialect.encoding, dialect.encoding)
    return f'<?xml version="1.0" encoding="{name}"?>{body}'


def _graph(name):
    return lambda sample, dialect: GRAPH_WRITERS[name](sample).decode()


def _matrices(name):
    def files(sample, dialect):
        return {
            ("edges", "edges.dat"): MATRIX_WRITERS[name](sample.adjacency()).decode(),
            ("features", "features.dat"): MATRIX_WRITERS[name](sample.features).decode(),
            ("labels", "labels.dat"): _lines(sample.labels),
        }

    return files


def _json(value):
    return json.dumps(value, ensure_ascii=False, indent=1)


WRITERS = {
    "delimited": lambda s, d: _each_table(d.table)(s, d),
    "nodes table": _nodes_table,
    "adjacency table": _one_table("edges", "edges.csv", _adjacency_table),
    "triples": _one_table(
        "edges",
        "edges.csv",
        lambda s, d: d.table(None, [[a, "knows", b, weight] for a, b, weight in _edge_rows(s)]),
    ),
    "apoc": _whole(_apoc),
    "json": _each_table(lambda *table: _json(records(*table))),
    "jsonl": _each_table(
        lambda *table: _lines(json.dumps(row, ensure_ascii=False) for row in records(*table))
    ),
    "pandas split": _each_table(lambda *table: frame(*table).to_json(orient="split", indent=1)),
    "json by id": _one_table(
        "features", "f.json", lambda s, d: _json(dict(zip(s.ids, s.features.tolist(), strict=True)))
    ),
    "node-link": _whole(lambda s, d: _json(nx.node_link_data(s.graph()))),
    "cytoscape": _whole(lambda s, d: _json(nx.cytoscape_data(s.graph()))),
    "gml": _whole(_graph("gml")),
    "graphml": _whole(lambda s, d: _xml(_graph("graphml")(s, d), d)),
    "gexf": _whole(lambda s, d: _xml(_graph("gexf")(s, d), d)),
    "yed": _one_table("edges", "edges.graphml", _yed),
    "sif": _one_table(
        "edges", "e.sif", lambda s, d: _lines(f"{a}\tpp\t{b}" for a, b, _ in _edge_rows(s))
    ),
    "adjacency list": _one_table(
        "edges", "e.adjlist", lambda s, d: _lines(nx.generate_adjlist(s.graph()))
    ),
    "edge list": _one_table("edges", "e.txt", lambda s, d: _lines(nx.generate_edgelist(s.graph()))),
    "pajek": _one_table("edges", "edges.net", _pajek),
    "word2vec": _one_table("features", "features.emb", _word2vec),
    "matrix market": _matrices("mtx"),
    "savetxt": _matrices("savetxt"),
}
_NUMBERED = ("matrix market", "savetxt")
_UNWEIGHTED = ("sif", "adjacency list")
_UNQUOTED = ("adjacency list", "edge list", "pajek", "word2vec")
_XML = ("graphml", "gexf", "yed")


def export_in_dialect(format_name, seed):
    """A sample, a dialect, and the files by part and name."""
    rng = random.Random(f"{format_name} {seed}")
    dialect = Dialect.draw(rng)
    sample = Sample.draw(rng.randrange(10**6), numbered=format_name in _NUMBERED)
    if format_name in _UNWEIGHTED:
        sample = replace(sample, edges=[(a, b, 1.0) for a, b, _ in sample.edges])
    if format_name in _UNQUOTED:
        names = ("".join(c if c not in ' ,"#' else "_" for c in id_) for id_ in sample.ids)
        sample = replace(sample, ids=list(names))
    if format_name in _XML and dialect.encoding == "utf-32":
        # expat, which parses XML, has no UTF-32.
        dialect = replace(dialect, encoding="utf-16")
    texts = WRITERS[format_name](sample, dialect)
    return sample, dialect, {key: dialect.saved(text) for key, text in texts.items()}
