"""Whether explanations support the answer, judged by sending shortened rows to `predict`."""

import argparse
import re
import time

import numpy as np

from benchmarks.data.draws import with_labels
from benchmarks.data.field_cases import FIELD_FOLDER, VectorsOnDisk, read_case
from benchmarks.data.planted_graph import planted_graph
from benchmarks.reporting import row, table
from graphlabel import core, ingest

CASES = [
    *("banking77", "stackoverflow", "citeseer_titles"),
    *("churn", "mammography", "tolokers", "minesweeper"),
]
LABELS, MOST_REMOVED = 400, 3


def without(cells, features):
    cells = dict(cells)
    for feature in features:
        if feature.name == feature.column:
            cells[feature.column] = None
        else:
            word = rf"(?<![\w']){re.escape(feature.name)}(?![\w'])"
            cells[feature.column] = re.sub(word, "", cells[feature.column], flags=re.IGNORECASE)
    return cells


def measure(case, nodes, random):
    ingested, truth = read_case(FIELD_FOLDER / case)
    order = random.permutation(np.flatnonzero(truth != ""))
    dataset = with_labels(ingested.dataset, truth, order[:LABELS])
    vectors, ids = VectorsOnDisk(dataset), dataset.node_ids
    result = core.label(dataset, {"effort": "fast"}, device="cpu", vector_cache=vectors)
    predictor = core.Predictor(dataset, result.model, vector_cache=vectors)

    def chance(node, cells):
        """Of the node's label, for a new node with these cells and the node's neighbours."""
        relations = dataset.relations.items()
        edges = {name: [("new", ids[n]) for n in each[[node]].indices] for name, each in relations}
        body = ingest.NewNodesBody(nodes=[{"id": "new", "attributes": cells}], edges=edges)
        new = ingest.read_new_nodes(body, dataset, ingested.encoding)
        return predictor.predict(new).probabilities[0, result.targets[node]]

    agrees, falls, seconds = [], [], []
    for node in order[LABELS : LABELS + nodes].tolist():
        cells = ingested.attributes.slice(node, 1).to_pylist()[0]
        start, answer = time.process_time(), result.classes[result.targets[node]]
        removers = ingest.feature_removers(dataset, ingested.encoding, node, cells)
        found = predictor.explain(node, answer, limit=MOST_REMOVED, removers=removers)
        seconds.append(time.process_time() - start)
        agrees.append([truth[example] for example in found.examples][:1] == [answer])
        named = [feature for feature, _ in found.features]
        others = [f for each in removers.values() for f in each.features if f not in named]
        if count := min(len(named), len(others)):
            others = [others[at] for at in random.permutation(len(others))]
            shortened = (without(cells, each[:count]) for each in (named, others))
            falls.append(chance(node, cells) - np.array([chance(node, each) for each in shortened]))
    of_named, of_others = np.array(falls).T
    shares = [f"{np.mean(each):.0%}" for each in (agrees, of_named > of_others)]
    means = [f"{each.mean():.3f}" for each in (of_named, of_others)]
    return [case, shares[0], len(falls), *means, shares[1], f"{1000 * np.median(seconds):.0f}"]


def time_on_a_planted_graph(nodes):
    dataset = planted_graph(nodes).dataset()
    result = core.label(dataset, {"effort": "fast"})
    predictor, seconds = core.Predictor(dataset, result.model), []
    for node in np.random.default_rng(0).integers(nodes, size=11).tolist():
        start = time.process_time()
        predictor.explain(node, result.classes[result.targets[node]])
        seconds.append(time.process_time() - start)
    print(f"CPU seconds: {seconds[0]:.1f} at first, then a median of {np.median(seconds[1:]):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--nodes", type=int, default=40, help="how many to explain in each case")
    parser.add_argument("--planted", type=int, help="time a generated graph of this size instead")
    options = parser.parse_args()
    if options.planted:
        time_on_a_planted_graph(options.planted)
        return
    header = ["", "example agrees", "compared", "named", "others", "named lower more", "CPU ms"]
    print(table(header, []))
    for case in options.cases:
        print(row(measure(case, options.nodes, np.random.default_rng(0))), flush=True)


if __name__ == "__main__":
    main()
