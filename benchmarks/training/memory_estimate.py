"""Compares the estimate that admits a job with the measured peak of a process that runs it.

Networks train for a few epochs only, since later ones take no more memory.
"""

import argparse
from dataclasses import replace

import numpy as np
from scipy import sparse

from benchmarks.data.planted_graph import planted_graph
from benchmarks.reporting import MIB, in_new_process, peak_memory, row, table
from graphlabel.core import label, warm_up
from graphlabel.core.admission.memory import estimate_memory
from graphlabel.core.data.dataset import View
from graphlabel.core.specs.methods import parse_spec


def dense():
    return planted_graph(200_000).dataset()


def small():
    return planted_graph(30_000).dataset()


def many_classes():
    return planted_graph(30_000, classes=300, labeled_share=0.1).dataset()


def no_features():
    return planted_graph(100_000, dimensions=0).dataset()


def words():
    shape = 50_000, 20_000
    values = sparse.random_array(shape, density=0.005, format="csr", dtype=np.float32, rng=0)
    return replace(planted_graph(shape[0], dimensions=0).dataset(), views={"words": View(values)})


def three_views_no_edges():
    views = {str(seed): View(planted_graph(15_000, seed=seed).features) for seed in range(3)}
    return replace(planted_graph(15_000).dataset(), views=views, relations={})


def wide_no_edges():
    return replace(planted_graph(30_000, dimensions=768).dataset(), relations={})


def brief(name):
    return {"name": name, "epochs": 2}


def self_training(model, runs):
    return {"method": "rank_self_training", "model": brief(model), "runs": runs}


def multi_view(method):
    return {"method": method, "model": {"epochs": 2}}


MODELS = [brief(name) for name in ("gcn", "sgc", "arma", "appnp")]
AGGREGATION = {"method": "rank_aggregation", "models": MODELS, "final_model": MODELS[-1], "runs": 4}
CASES = {
    "sgc": (dense, self_training("sgc", 1)),
    "appnp": (dense, self_training("appnp", 4)),
    "label_propagation": (dense, {"method": "label_propagation"}),
    "auto_fast": (dense, {"effort": "fast"}),
    "auto": (small, {}),
    "gat": (small, self_training("gat", 1)),
    "sage": (dense, self_training("sage", 1)),
    "aggregation": (words, AGGREGATION),
    "gcn_combined": (words, multi_view("gcn_combined")),
    "no_features": (no_features, self_training("appnp", 8)),
    "many_classes": (many_classes, self_training("gcn", 10)),
    "auto_many_classes": (many_classes, {"effort": "fast"}),
    "co_gcn": (three_views_no_edges, multi_view("co_gcn")),
    "co_gcn_no_features": (no_features, multi_view("co_gcn")),
    "built_graph": (wide_no_edges, self_training("gcn", 1)),
}


def measure(dataset, spec):
    warm_up("cpu")
    label(dataset, spec, device="cpu")
    return peak_memory()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    print(table(["case", "dataset", "estimate, MiB", "measured, MiB", "ratio"], []))
    for name in parser.parse_args().cases:
        make, spec = CASES[name]
        dataset = make()
        estimate = estimate_memory(dataset.shape(), parse_spec(spec))
        peak = in_new_process(measure, dataset, spec)
        cells = name, make.__name__, estimate // MIB, peak // MIB, f"{estimate / peak:.2f}"
        print(row(cells), flush=True)


if __name__ == "__main__":
    main()
