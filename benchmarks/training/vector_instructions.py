"""Compiles the CPU's kernels for a processor, and counts the inner loops that use its vectors.

A loop that the compiler vectorised also has a scalar one for its remainder. The status is 1 if a
kernel has no vector loop. The processor that runs this must have the instructions too.
"""

import argparse
import gc
import os
import re
import sys
import tempfile

from benchmarks.reporting import table

AVX2 = "+avx,+avx2,+fma,+bmi,+bmi2"
TARGETS = {"avx2": {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": AVX2}, "native": {}}
# These work on one value or one short row, or are inlined into the others.
SCALAR_BY_DESIGN = ("survives", "_exp", "_by_column")

VECTOR = re.compile(r"\tv(?:(?:f\w+|add|sub|mul|div|max|sqrt)ps|pmulld)\t.*%([xyz]mm)\d+.*")
SCALAR = re.compile(r"\tv(?:f\w+|add|sub|mul|div|max|sqrt)ss\t")


def inner_loops(assembly):
    """From a label to a jump back to it, with no other such jump between."""
    labels, last_end = {}, 0
    for line in re.finditer(r"(?m)^(\.LBB\w+):|^\tj\w+\t(\.LBB\w+)", assembly):
        if line[1]:
            labels[line[1]] = line.start()
        elif labels.get(line[2], -1) >= last_end:
            last_end = line.end()
            yield assembly[labels[line[2]] : last_end]


def compiled_kernels():
    from numba.core.registry import CPUDispatcher

    from graphlabel.core import warm_up

    warm_up("cpu")
    kernels = (each for each in gc.get_objects() if type(each) is CPUDispatcher)
    return {
        each.py_func.__qualname__: "\n".join(each.inspect_asm().values())
        for each in kernels
        if each.py_func.__module__.startswith("graphlabel")
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    with tempfile.TemporaryDirectory() as empty:  # A cached kernel has no assembly.
        os.environ.update(TARGETS[parser.parse_args().target], NUMBA_CACHE_DIR=empty)
        kernels = compiled_kernels()
    rows = []
    for name, assembly in sorted(kernels.items()):
        if assembly and name not in SCALAR_BY_DESIGN:
            loops = list(inner_loops(assembly))
            vector = [loop for loop in loops if VECTOR.search(loop)]
            scalar = [loop for loop in loops if SCALAR.search(loop) and loop not in vector]
            widest = max(VECTOR.findall("".join(vector)), default="")
            spills = sum(bool(re.search(r"[yz]mm\d+, .*\(%r[sb]p\)", loop)) for loop in vector)
            rows.append([name, len(vector), len(scalar), widest, spills])
    print(table(["kernel", "vector loops", "scalar loops", "register", "loops that spill"], rows))
    sys.exit(not all(row[1] for row in rows))


if __name__ == "__main__":
    main()
