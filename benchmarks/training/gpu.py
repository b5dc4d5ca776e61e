"""All that needs a real GPU: the CUDA tests, and the speed of rank aggregation and of `auto`.

From the repository's root: PYTHONPATH=src python -m benchmarks.training.gpu
graphlabel need not be installed. docs/gpu.md lists what must be.
It needs no network and no data. It exits with 1 if a target is missed.
"""

import argparse
import multiprocessing
import os
import queue
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.data.planted_graph import planted_graph
from benchmarks.data.public_data import DEFAULT_FOLDER
from benchmarks.reporting import in_new_process, table
from benchmarks.training import engine_speed
from graphlabel.core import label, warm_up
from graphlabel.core.text.choice import DEFAULT_ENCODER
from graphlabel.core.text.model_files import find_model

TARGET = 10
PARTS = ("tests", "aggregation", "auto")


def files_with_cuda_tests():
    """The others are not even imported, as some need pandas, pyarrow or hypothesis."""
    asks_for_device = re.compile(r"def \w+\([^)]*\b(ops|device|cuda_ops|any_card)\b")
    files = sorted(Path("tests/core").rglob("test_*.py"))
    files = [file for file in files if asks_for_device.search(file.read_text())]
    # The compiled kernels' tests have no CUDA case.
    return [file for file in files if not file.is_relative_to("tests/core/engine/cpu")]


def tests_pass():
    files = files_with_cuda_tests()
    try:
        find_model(DEFAULT_ENCODER)
    except (ImportError, OSError):
        print("The default encoder is not on disk, so only a tiny, untrained one is tested.")
        files = [file for file in files if not file.is_relative_to("tests/core/text")]
    command = [sys.executable, "-m", "pytest", *files, "-k", "cuda", "-q", "-rsfE", "--tb=short"]
    command += ["--continue-on-collection-errors", "-p", "no:cacheprovider"]
    return subprocess.run(command).returncode == 0


def write_like_cora(folder, nodes):
    """A generated graph with Cora's numbers of classes, words, edges and labels for its size."""
    graph = planted_graph(nodes, edges_per_node=2, dimensions=0, classes=7)
    random, columns = np.random.default_rng(0), nodes * 1433 // 2708
    is_own_word = np.arange(columns) % 7 == graph.truth[:, None]
    words = random.random(is_own_word.shape) < np.where(is_own_word, 0.03, 0.01)
    sizes = [nodes * count // 2708 for count in (140, 500, 1000)]
    splits = np.repeat(["train", "val", "test"], sizes)
    folder.mkdir()
    sparse.save_npz(folder / "features.npz", sparse.csr_array(words, dtype=np.float32))
    for name, header, rows in (
        ("edges", "source,target", graph.edges),
        ("truth", "label", graph.truth),
        ("labels", "id,split", np.c_[np.arange(len(splits)), splits]),
    ):
        np.savetxt(folder / f"{name}.csv", rows, "%s", ",", header=header, comments="")


def aggregation_row(options):
    with tempfile.TemporaryDirectory() as scratch:
        data, name = options.data, "Cora"
        if options.toy or not (data / "cora").exists():
            data, name = Path(scratch), "a generated graph like Cora"
            write_like_cora(data / "cora", 300 if options.toy else 2708)
        epochs = 3 if options.toy else engine_speed.EPOCHS
        asked = argparse.Namespace(
            graph="cora", data=data, device=options.device, runs=1, epochs=epochs
        )
        ours = in_new_process(engine_speed.engine, asked)[-1][0]
        plain = in_new_process(engine_speed.baseline, asked, False)[-1][0]
    print(f"Rank aggregation: {ours:.1f} s, and in plain PyG {plain:.1f} s", flush=True)
    return [f"rank aggregation, {name}", ours, "plain PyG", plain, ""]


def time_auto(options, device, results):
    """For each effort, puts the time at which it starts, and then its seconds and its answers."""
    dataset = planted_graph(options.nodes).dataset()
    warm_up(device)
    for effort in options.efforts:
        results.put(start := time.time())
        result = label(dataset, {"effort": effort}, device=device)
        warnings = [each.detail for each in result.warnings if each.code.startswith("gpu_")]
        results.put((time.time() - start, result.targets, warnings))


class AutoRuns:
    """In a process of their own, which from its start has only the given cores."""

    def __init__(self, options, device, cores):
        context, own_cores = multiprocessing.get_context("spawn"), os.sched_getaffinity(0)
        self._results = context.Queue()
        self._process = context.Process(target=time_auto, args=(options, device, self._results))
        self._process.daemon = True
        os.sched_setaffinity(0, cores)
        self._process.start()
        os.sched_setaffinity(0, own_cores)

    def next_result(self, deadline):
        """If the time runs out first, the seconds so far and no answers."""
        start = self._get(deadline)
        return (start and self._get(deadline)) or (time.time() - start if start else 0, None, [])

    def _get(self, deadline):
        while True:
            is_alive = self._process.is_alive()
            try:
                return self._results.get(timeout=1)
            except queue.Empty:
                if not is_alive:
                    sys.exit("`auto` failed.")
                if time.time() > deadline:
                    return None


def auto_rows(options, on_two_cores, deadline):
    on_device = AutoRuns(options, options.device, os.sched_getaffinity(0))
    results = [on_device.next_result(deadline) for _ in options.efforts]
    for effort, (seconds, answers, warnings) in zip(options.efforts, results, strict=True):
        print(f"`auto` at {effort} on {options.device}: {seconds:.1f} s", *warnings, flush=True)
        if answers is None:
            sys.exit("It had not finished when the time was up.")
    on_two_cores = on_two_cores or AutoRuns(options, "cpu", sorted(os.sched_getaffinity(0))[:2])
    for effort, (seconds, answers, _) in zip(options.efforts, results, strict=True):
        slower, expected, _ = on_two_cores.next_result(deadline)
        name = "two cores, cut short" if expected is None else "two cores"
        same = "" if expected is None else f"{np.mean(answers == expected):.2%}"
        yield [f"`auto` at {effort}, {options.nodes:,} nodes", seconds, name, slower, same]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="cuda, or cpu to try this command")
    parser.add_argument("--toy", action="store_true", help="tiny sizes, and no target for speed")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--efforts", nargs="+", default=["fast", "balanced"])
    parser.add_argument("--seconds", type=int, default=480, help="when to stop waiting for `auto`")
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER, help="Cora is used if there")
    options = parser.parse_args()
    options.nodes, deadline = 500 if options.toy else 1_000_000, time.time() + options.seconds
    os.environ["HF_HUB_OFFLINE"] = "1"
    if options.device != "cpu":
        from graphlabel.core.engine.devices import describe_card

        print(describe_card(options.device), flush=True)

    cores, on_two_cores = sorted(os.sched_getaffinity(0)), None
    if "auto" in options.parts and len(cores) >= 4:
        # The CPU takes longest, so it starts first, on cores that the rest leaves alone.
        on_two_cores = AutoRuns(options, "cpu", cores[:2])
        os.sched_setaffinity(0, cores[2:])
    passed = "tests" not in options.parts or tests_pass()
    rows = [aggregation_row(options)] if "aggregation" in options.parts else []
    rows += auto_rows(options, on_two_cores, deadline) if "auto" in options.parts else []

    header = ["", f"{options.device}, s", "against", "its seconds", "ratio", "same labels"]
    cells = [
        [work, f"{ours:.1f}", other, f"{theirs:.1f}", f"{theirs / ours:.1f}", same]
        for work, ours, other, theirs, same in rows
    ]
    print(table(header, cells))
    missed = [] if passed else ["the tests"]
    missed += [row[0] for row in rows if row[3] < TARGET * row[1] and not options.toy]
    sys.exit(f"Missed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
