"""Small stored models of each kind, with their data and the answers that they once gave.

When the format gains a version or a kind, add a file beside the old ones, which never change:
python -m tests.support.frozen_models tests/core/prediction/frozen/NAME.json.xz [GRAPH...]
"""

import json
import lzma
import sys
from dataclasses import replace

import numpy as np

from benchmarks.data.databases import Builder, hold_out
from benchmarks.data.held_back import hold_back
from graphlabel.core import Predictor, from_arrays, label
from graphlabel.core.data.columns import TextColumn
from graphlabel.core.data.related import RelatedTables
from graphlabel.core.results.result import TrainedModel

NODES, LATE = 21, np.arange(18, 21)
SMALL = {"epochs": 20, "learning_rate": 0.05, "hidden": 4}
CASES = [
    *(
        ("words", {"method": "supervised", "model": SMALL | {"name": name}, "runs": 2})
        for name in ("gcn", "appnp", "arma", "sage")
    ),
    ("words", {"method": "supervised", "model": {"name": "gat", "epochs": 20}, "runs": 1}),
    ("words", {"method": "supervised", "model": "sgc", "runs": 1, "normalize": "rows"}),
    *(("words", {"method": m, "model": SMALL}) for m in ("co_gcn", "gcn_fusion", "gcn_combined")),
    ("words", {"effort": "fast"}),
    ("edges", {"method": "supervised", "model": SMALL | {"name": "gcn"}, "runs": 1}),
    ("edges", {"method": "label_propagation"}),
    ("edges", {"effort": "fast"}),
    ("views", {"method": "label_propagation", "neighbors": 3}),
    ("views", {"neighbors": 3}),
    ("directed", {"effort": "fast", "class_costs": {"1": 2}}),
    ("database", {"effort": "fast", "text_encoder": "none"}),
    ("crowded", {"effort": "fast"}),
    *(
        (f"tagged_{name}", {"text_encoder": "none", "class_costs": {"1": 2}})
        for name in ("texts", "edges", "crowded_table", "database")
    ),
]


def _graphs():
    """Arguments of `from_arrays`. The classes overlap, so that no answer is near 0 or 1."""
    random, truth = np.random.default_rng(0), np.arange(NODES) % 3
    hints = np.arange(6) % 3 == truth[:, None]
    joined = random.random((NODES, NODES)) < np.where(truth == truth[:, None], 0.35, 0.08)
    edges = np.argwhere(np.triu(joined, 1)).tolist()
    words = (random.random(hints.shape) < 0.2 + 0.4 * hints).astype(int).tolist()
    first, second = np.hsplit((hints + random.normal(0, 0.6, hints.shape)).round(2), 2)
    graphs = {
        "words": {"edges": edges, "features": {"words": words}},
        "edges": {"edges": edges, "features": {}},
        "directed": {"edges": edges, "features": {"a": first.tolist()}, "directed": True},
        "views": {"edges": [], "features": {"a": first.tolist(), "b": second.tolist()}},
        "database": {"edges": [], "features": {"a": first.tolist()}, "tables": _tables(truth)},
    }
    texts = [" ".join(f"w{word}" for word in np.flatnonzero(row)) for row in words]
    graphs["texts"] = graphs["words"] | {"texts": texts}
    labels = [*truth[:9].tolist(), *[None] * (NODES - 9)]
    lists = ["0", "1", "2", "0|1", "1", "1|2", "0", [], "2", *[None] * (NODES - 9)]
    tagged = {"labels": lists, "separator": "|"}
    return (
        {name: graph | {"labels": labels} for name, graph in graphs.items()}
        | {f"tagged_{name}": graph | tagged for name, graph in graphs.items()}
        | _crowded_graphs()
    )


def _crowded_graphs(nodes=40):
    """Edges enough for the spectral embedding of classes, and labels enough for forests."""
    random, truth = np.random.default_rng(2), np.arange(nodes) % 3
    joined = random.random((nodes, nodes)) < np.where(truth == truth[:, None], 0.75, 0.6)
    edges = np.argwhere(np.triu(joined, 1)).tolist()
    columns = random.normal(truth[:, None], 1, (nodes, 2)).round(2).tolist()
    lists = [f"{tag}|{node % 2}" for node, tag in enumerate(truth)]
    return {
        "crowded": {"edges": edges, "features": {}, "labels": truth.tolist()},
        "tagged_crowded_table": {
            "edges": [],
            "features": {"a": columns},
            "labels": lists,
            "separator": "|",
        },
    }


def _tables(truth):
    """Each table's keys and columns. The table `node` has the nodes for its rows."""
    random, buyers = np.random.default_rng(1), np.arange(2 * NODES) % NODES
    shops = np.where(random.random(len(buyers)) < 0.7, truth[buyers], 3)
    notes = [f"word{truth[node]} word{random.integers(5)}" for node in buyers]
    prices = random.normal(truth[buyers]).round(1)
    return {
        "node": {"keys": {"friend": ["node", np.roll(np.arange(NODES), 3).tolist()]}},
        "shop": {"rows": 4, "columns": {"town": [0, 0, 1, 2], "size": [1.0, 2.0, 4.0, 8.0]}},
        "sale": {
            "rows": len(buyers),
            "keys": {"node": ["node", buyers.tolist()], "shop": ["shop", shops.tolist()]},
            "columns": {"note": notes, "price": prices.tolist()},
        },
    }


def _split_database(dataset, tables, late):
    build = Builder(NODES, seed=0)
    for name, table in tables.items():
        for column, (target, rows) in table.get("keys", {}).items():
            build.link(name, column, target, np.array(rows))
        if name != "node":
            cells = table["columns"].items()
            columns = {c: v if isinstance(v[0], str) else np.array(v) for c, v in cells}
            build.table(name, table["rows"], **columns)
    related = RelatedTables("node", build.tables, tuple(build.links))
    return hold_out(replace(dataset, related=related), late)


def _split(graph, late):
    features = {name: np.array(rows, np.float32) for name, rows in graph["features"].items()}
    edges = np.array(graph["edges"]) if graph["edges"] else None
    dataset = from_arrays(
        edges=edges,
        features=features or None,
        labels=graph["labels"],
        directed=graph.get("directed", False),
        label_separator=graph.get("separator"),
    )
    if "texts" in graph:
        ((name, view),) = dataset.views.items()
        words = {"note": range(view.values.shape[1])}
        view = replace(view, columns=(TextColumn("note", graph["texts"]),), words=words)
        dataset = replace(dataset, views={name: view})
    if "tables" in graph:
        return _split_database(dataset, graph["tables"], late)
    return hold_back(dataset, np.array(late))


def restore(case):
    """A frozen model's dataset, its new nodes and its predictor."""
    dataset, new = _split(case["graph"], case["late"])
    arrays = {name: np.array(values, dtype) for name, (dtype, values) in case["arrays"].items()}
    return dataset, new, Predictor(dataset, TrainedModel(case["config"], arrays))


def probabilities(case):
    """What today's code answers with a frozen model."""
    _, new, predictor = restore(case)
    return predictor.predict(new).probabilities


def _freeze(graph, spec):
    model = label(_split(graph, LATE)[0], spec, device="cpu").model
    # Rounding keeps the file small. The answers are those of the rounded model.
    arrays = {
        name: (str(values.dtype), values.astype(float).round(3).tolist())
        for name, values in model.arrays.items()
    }
    case = {"graph": graph, "late": LATE.tolist(), "config": model.config, "arrays": arrays}
    _, new, predictor = restore(case)
    answers = predictor.predict(new)
    case |= {"labels": answers.labels, "confidence": answers.confidence.tolist()}
    return case | {"spec": spec, "probabilities": answers.probabilities.tolist()}


def read(path):
    return json.loads(lzma.decompress(path.read_bytes()))


if __name__ == "__main__":
    graphs = _graphs()
    wanted = sys.argv[2:] or graphs
    cases = [_freeze(graphs[name], spec) for name, spec in CASES if name in wanted]
    with lzma.open(sys.argv[1], "xt") as file:
        json.dump(cases, file)
