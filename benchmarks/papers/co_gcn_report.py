"""The tables and the plot of `papers.co_gcn`, from whatever results there are so far."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.papers.co_gcn_results import METRICS, NEIGHBORS, SETS, SHARES, Experiment, Results
from benchmarks.reporting import table

# Table 2 of Li, Li and Wang (2020), by share, in the order of SETS.
PAPER = {
    "gcn_fusion": {
        1: (67.56, 60.08, 31.21, 81.25, 82.60, 88.02),
        5: (74.70, 70.23, 60.30, 94.97, 95.88, 90.84),
        10: (77.94, 71.68, 65.63, 96.91, 96.83, 92.09),
    },
    "gcn_combined": {
        1: (73.69, 62.94, 44.11, 85.91, 93.16, 89.16),
        5: (78.93, 71.64, 61.01, 90.99, 96.77, 94.41),
        10: (82.41, 71.30, 67.07, 89.69, 98.59, 95.60),
    },
    "co_gcn": {
        1: (73.11, 61.91, 48.41, 92.00, 93.59, 91.45),
        5: (78.37, 71.95, 62.28, 96.83, 97.77, 94.09),
        10: (82.59, 71.79, 67.21, 97.65, 99.06, 94.85),
    },
}


def write_report(results: Results, trials: int, folder: Path) -> None:
    tables = f"{_accuracy_table(results, trials)}\n\n{_choice_table(results)}\n"
    (folder / "tables.md").write_text(tables)
    print(tables)
    _plot_neighbors(results).savefig(folder / "co-gcn-neighbors.png", dpi=90)


def _cells(cell: Callable[..., str], *arguments: object) -> list[str]:
    """One for each set, or a dash where its results are not in yet."""
    cells = []
    for dataset in SETS:
        try:
            cells.append(cell(dataset, *arguments))
        except KeyError:
            cells.append("–")
    return cells


def _accuracy_table(results: Results, trials: int) -> str:
    def cell(dataset: str, share: int, method: str, tuned: bool) -> str:
        experiment = results.choose(dataset, share) if tuned else Experiment(dataset, method)
        ours = results.accuracies(replace(experiment, trials=trials), share, "test")
        paper = PAPER[method][share][SETS.index(dataset)]
        return f"{np.mean(ours):.1f} ± {np.std(ours):.1f} ({paper:.1f})"

    rows = (
        [f"{share}%", f"`{method}`{', tuned' * tuned}", *_cells(cell, share, method, tuned)]
        for share in SHARES
        for method, tuned in [*((method, False) for method in PAPER), ("co_gcn", True)]
    )
    return table(["labelled", "method", *SETS], rows)


def _choice_table(results: Results) -> str:
    def cell(dataset: str, share: int) -> str:
        chosen = results.choose(dataset, share)
        return f"{chosen.neighbors}, {chosen.metric}, {chosen.sigma}"

    return table(["labelled", *SETS], ([f"{share}%", *_cells(cell, share)] for share in SHARES))


def _plot_neighbors(results: Results) -> Figure:
    figure = Figure(figsize=(11, 6), layout="constrained")
    for axes, dataset in zip(figure.subplots(2, 3, sharex=True).flat, SETS, strict=True):
        for metric, line in zip(METRICS, ("o-", "s--"), strict=True):
            tried = (Experiment(dataset, neighbors=k, metric=metric) for k in NEIGHBORS)
            done = [each for each in tried if each in results]
            for color, share in enumerate(SHARES):
                counts = [each.neighbors for each in done]
                accuracies = [results.accuracies(each, share, "test")[0] for each in done]
                axes.plot(counts, accuracies, f"C{color}{line}", label=f"{share}%, {metric}")
        axes.set(title=dataset, xticks=NEIGHBORS)
    figure.supxlabel("neighbours (k)")
    figure.supylabel("accuracy in the first trial (%)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure
