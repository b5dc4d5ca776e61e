"""Measures `auto` on tags.

cost       the time of 48 tags beside that of 48 classes, on the same rows
memory     the peak of 1,000 tags on 100,000 nodes, at effort `fast`
field      micro-F1 beside its estimate, on the field cases that have tags
generated  the same on generated graphs and tables
"""

import argparse
import json
import time
from dataclasses import replace

import numpy as np

from benchmarks.data.field_cases import FIELD_FOLDER, VectorsOnDisk, read_case
from benchmarks.data.tagged_sets import planted_tags, ruled_table, tagged_dataset
from benchmarks.reporting import MIB, in_new_process, peak_memory, table
from graphlabel.core import from_arrays, label, warm_up
from graphlabel.core.admission.memory import estimate_memory
from graphlabel.core.data.labels import Labels, Split
from graphlabel.core.data.tags import join_tags
from graphlabel.core.specs.methods import parse_spec

GENERATED = {
    "graph with features": lambda seed: planted_tags(3000, 20, signal=2, seed=seed),
    "graph alone": lambda seed: planted_tags(3000, 20, dimensions=0, edges_a_node=10, seed=seed),
    "vectors": lambda seed: planted_tags(3000, 20, dimensions=128, edges_a_node=0, seed=seed),
    "table": lambda seed: ruled_table(3000, 12, seed=seed),
}


def timed(dataset, spec):
    start = time.process_time()
    result = label(dataset, spec, device="cpu", vector_cache=VectorsOnDisk(dataset))
    return result, time.process_time() - start


def on_test_labels(result):
    return next(s for s in result.metrics.stages if (s.stage, s.split) == ("final", "test"))


def cost(options):
    """A node's class is the rarest of its tags."""
    warm_up("cpu")
    timed(tagged_dataset(*planted_tags(200, 3), 50), {"effort": "fast"})
    arguments, truth = planted_tags(options.nodes or 10_000, 48)
    labeled, rows = truth.shape[0] // 10, []
    classes = (truth[:labeled].toarray() * np.arange(48)).max(1)
    with_tags = tagged_dataset(arguments, truth, labeled)
    with_classes = from_arrays(**arguments, labels=dict(enumerate(classes)))
    for effort in options.efforts:
        of_classes, of_tags = (timed(d, {"effort": effort})[1] for d in (with_classes, with_tags))
        rows.append([effort, f"{of_classes:.1f}", f"{of_tags:.1f}", f"{of_tags / of_classes:.2f}"])
    print(table(["effort", "48 classes, CPU seconds", "48 tags, CPU seconds", "ratio"], rows))


def _one_large_job(nodes, labeled):
    dataset, spec = tagged_dataset(*planted_tags(nodes, 1000), labeled), {"effort": "fast"}
    result, seconds = timed(dataset, spec)
    sizes = peak_memory(), estimate_memory(dataset.shape(), parse_spec(spec))
    figures = [*(f"{size / MIB:,.0f}" for size in sizes), f"{seconds:.0f}"]
    return [f"{nodes:,}", f"{labeled:,}", *figures, f"{100 * on_test_labels(result).micro_f1:.1f}"]


def memory(options):
    nodes = options.nodes or 100_000
    rows = [in_new_process(_one_large_job, nodes, n) for n in options.labels or [nodes // 10]]
    print(
        table(["nodes", "labels", "peak, MiB", "estimated, MiB", "CPU seconds", "micro-F1"], rows)
    )


def _figures(dataset, spec):
    result, seconds = timed(dataset, spec)
    found, estimate = on_test_labels(result), result.metrics.estimate
    error = abs(estimate.micro_f1 - found.micro_f1)
    shares = found.micro_f1, estimate.micro_f1, error, found.accuracy, estimate.accuracy
    return [*(100 * share for share in shares), seconds]


def _print_means(cases, options):
    """`cases` maps a name and a number of labels to a function from a seed to a dataset."""
    means = {
        case: np.mean([_figures(draw(s), {"seed": s, **options.spec}) for s in options.seeds], 0)
        for case, draw in cases.items()
    }
    means["mean", ""] = np.mean(list(means.values()), 0)
    header = ["case", "labels", "micro-F1", "estimate", "error", "whole list", "estimate"]
    rows = [[*case, *(f"{each:.1f}" for each in figures)] for case, figures in means.items()]
    print(table([*header, "CPU seconds"], rows))


def _drawing(dataset, truth, labels):
    names = [join_tags(each.split("|"), "|") or None for each in truth.tolist()]

    def draw(seed):
        splits = np.full(dataset.nodes, Split.TEST)
        splits[np.random.default_rng(seed).permutation(np.flatnonzero(truth))[:labels]] = (
            Split.TRAIN
        )
        return replace(dataset, labels=Labels.from_names(names, splits, separator="|"))

    return draw


def field(options):
    cases = {}
    for path in sorted(FIELD_FOLDER.glob("*/case.json")):
        if (case := json.loads(path.read_text()))["kind"] == "tags":
            ingested, truth = read_case(path.parent)
            for labels in options.labels or map(int, case["labels"]):
                cases[path.parent.name, labels] = _drawing(ingested.dataset, truth, labels)
    _print_means(cases, options)


def generated(options):
    cases = {
        (name, labels): lambda seed, make=make, labels=labels: tagged_dataset(*make(seed), labels)
        for name, make in GENERATED.items()
        for labels in options.labels or (60, 600)
    }
    _print_means(cases, options)


def main():
    measures = {measure.__name__: measure for measure in (cost, memory, field, generated)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--nodes", type=int, help="for cost and memory")
    parser.add_argument("--efforts", nargs="+", default=["fast", "balanced"], help="for cost")
    parser.add_argument("--labels", type=int, nargs="+", help="how many nodes are labelled")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(3), help="one for each draw")
    parser.add_argument("--spec", type=json.loads, default={}, help='such as {"effort": "fast"}')
    options = parser.parse_args()
    measures[options.measure](options)


if __name__ == "__main__":
    main()
