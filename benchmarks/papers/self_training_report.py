"""Renders the results.json of a reproduction as tables and plots, beside the paper's figures."""

import argparse
import json
from itertools import combinations
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.reporting import table

GRAPHS = {"cora": "Cora", "citeseer": "CiteSeer", "pubmed": "PubMed"}
MODELS = ("gcn", "sgc", "arma", "appnp")
FINAL_MODELS = ("sgc", "appnp")
COMBINATIONS = [*combinations(MODELS, 2), MODELS]

# Pedronette and Latecki (2021). For each of GRAPHS, the means in the order of MODELS or
# COMBINATIONS.
PAPER = {
    "normalized": ([81.5, 81.7, 82.8, 83.3], [71.1, 71.3, 72.3, 71.8], [79.0, 78.9, 78.8, 80.1]),
    "first": ([80.5, 80.9, 80.1, 82.8], [66.9, 69.3, 64.6, 70.1], [78.9, 78.9, 78.2, 79.9]),
    "self_training": ([83.3, 84.1, 82.9, 84.7], [69.4, 73.1, 68.0, 71.2], [80.3, 75.9, 79.5, 81.2]),
    "aggregation/sgc": (
        [84.2, 83.7, 84.2, 84.2, 84.4, 84.1, 84.3],
        [73.2, 73.3, 73.3, 73.4, 72.8, 73.5, 74.1],
        [76.9, 79.1, 78.9, 77.8, 77.8, 79.0, 78.3],
    ),
    "aggregation/appnp": (
        [84.0, 84.6, 84.9, 84.7, 85.1, 85.0, 85.0],
        [71.4, 71.6, 71.4, 72.1, 72.5, 71.9, 72.1],
        [79.3, 80.3, 80.8, 79.3, 79.6, 80.9, 79.9],
    ),
}
TITLES = {
    "normalized": "Table 2: each model alone, on normalised rows",
    "first": "Table 3: each model alone",
    "self_training": "Table 3: each model after self-training",
    "aggregation/sgc": "Table 4: rank aggregation, then SGC",
    "aggregation/appnp": "Table 4: rank aggregation, then APPNP",
}


def comparison(results, group):
    is_fused = group.startswith("aggregation")
    names = ["+".join(models) for models in COMBINATIONS] if is_fused else MODELS
    columns = {"models" if is_fused else "model": [name.upper() for name in names]}
    for (graph, title), papers in zip(GRAPHS.items(), PAPER[group], strict=True):
        cells = [results.get(graph, {}).get(f"{group}/{name}") for name in names]
        if all(cells):
            columns[f"{title}, paper"] = papers
            columns[f"{title}, here"] = [
                f"{cell['mean']:.1f} ± {cell['std']:.1f} ({cell['mean'] - paper:+.1f})"
                for cell, paper in zip(cells, papers, strict=True)
            ]
    return f"### {TITLES[group]}\n\n{table(columns, zip(*columns.values(), strict=True))}\n"


def plot(results, curve, axis_label):
    figure = Figure(figsize=(4.5 * len(results), 3.2), layout="constrained")
    for axes, (graph, cells) in zip(
        figure.subplots(1, len(results), squeeze=False)[0], results.items(), strict=True
    ):
        axes.set(title=GRAPHS[graph], xlabel=axis_label, ylabel="test accuracy, %")
        for model in MODELS:
            prefix = f"{curve}/{model}/"
            points = [
                (float(name.removeprefix(prefix)), cell["mean"], cell["std"])
                for name, cell in cells.items()
                if name.startswith(prefix)
            ]
            if points:
                line, *_ = axes.errorbar(*zip(*points, strict=True), label=model.upper(), capsize=2)
                axes.axhline(cells[f"first/{model}"]["mean"], color=line.get_color(), ls=":")
                axes.legend()
    return figure


def render(folder):
    results = json.loads((folder / "results.json").read_text())
    tables = "\n".join(comparison(results, group) for group in PAPER)
    (folder / "tables.md").write_text(tables)
    plot(results, "alpha", "α").savefig(folder / "alpha.png")
    plot(results, "n_f", "runs of each model, $n_f$").savefig(folder / "fused-runs.png")
    print(tables)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    render(parser.parse_args().folder)
