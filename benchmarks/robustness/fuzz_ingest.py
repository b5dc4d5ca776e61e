"""Damage valid uploads at random, and record each one that ends in anything but a clear refusal.

    python -m benchmarks.robustness.fuzz_ingest --minutes 60 --findings FOLDER

A finding is an unexpected exception or warning, a dataset that breaks its own rules, a crash, or an
input that takes too long or too much memory. `--replay FOLDER/NAME.json` runs one again.
"""

import argparse
import gzip
import io
import json
import random
import re
import resource
import signal
import subprocess
import sys
import time
import traceback
import warnings
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import ValidationError

from graphlabel import ingest
from graphlabel.core.errors import InvalidInputError
from tests.ingest import test_edges, test_graph_files
from tests.support.exports import FORMATS, export, saved
from tests.support.ingesting import read, upload

ROUND_SECONDS = 120
INPUT_CPU_SECONDS = 10
MEMORY_BYTES = 1 << 30
PARTS = ["edges", "features", "labels", "nodes", "graph"]
TOKENS = [
    *(b"", b"\0", b'"', b"'", b",", b";", b"\t", b" ", b"\n", b"\r", b"#", b"%", b"\\", b"\xff"),
    *(
        b"[",
        b"]",
        b"{",
        b"}",
        b"<",
        b">",
        b"[]",
        b"{}",
        b'""',
        b"null",
        b"true",
        b"[[1]]",
        b"[1,2]",
    ),
    *(b"0", b"1", b"-1", b"0.5", b"1,234", b"1e39", b"1e999", b"1e-320", b"NaN", b"Infinity"),
    *(b"65536", b"9999999", b"2147483648", b"9" * 20, b"9" * 5000, b"01/02/2024", b"2024-13-45"),
    *(b"id", b"label", b"source", b"target", b"weight", b"split", b"test", b"pseudo", b"index"),
    *(b'"\\u0000"', b'"\\ud800"', b"&#0;", b"&#xD800;", "٣é語".encode(), b"\xef\xbb\xbf"),
]
MIXED_NODES = b"""id,label,split,age,member,joined,city,bio,vector,tags[]
a,cat,train,"1,200",yes,2021-03-04,Oslo,likes long walks,"[1, 2]",x;y
b,dog,val,31.5,no,2020-01-02T10:00:00Z,Rome,likes short naps,"[3, 4]",y
c,cat,test,,yes,25/12/2019,Oslo,long naps and walks,"[5, 6]",z;x
d,,,7,no,,Rome,,,
"""
NODES_JSON = {
    "nodes": [
        {"id": "e", "attributes": {"age": 3, "city": "Oslo", "vector": [1, 2], "tags[]": ["x"]}},
        {"id": 7, "attributes": {"joined": "2020-01-01", "bio": "long naps", "member": True}},
        {"id": "f", "features": [1, 0.5, None]},
    ],
    "edges": [["e", "f"], ["e", 7, 2.5]],
}


def seeds():
    """Each is the files of one valid upload, by part, or one valid JSON body."""
    uploads = [export(name, seed)[1] for name in FORMATS for seed in range(2)]
    typed = pd.read_csv(io.BytesIO(MIXED_NODES)).assign(
        vector=[[1.5, 2], [3, 4], None, [0, 1]],
        owns=[[3], [1, 2], [], [0]],
        seen=pd.date_range("2020-01-01", periods=4),
        home=[{"city": "Oslo", "floor": 2}] * 4,
    )
    pairs = np.array([[0, 1, 2], [1, 2, 3]])
    more = [
        {"nodes": MIXED_NODES, "edges": b"a b {'weight': 2}\nb c {}\n"},
        {"nodes": MIXED_NODES},
        {"nodes": typed.to_json(orient="records", lines=True, date_format="iso").encode()},
        {"nodes": typed.to_parquet(compression=None)},
        {"graph": saved(np.savez, x=np.eye(4), edge_index=pairs, y=np.eye(4), idx_train=pairs[0])},
        {"features": b'{"a": [3, 1], "b": [2], "c": []}', "edges": b'{"a": ["b", "c"]}'},
        {"features": b'{"a": ["x"], "b": ["y", "x"]}', "labels": b'{"a": "cat", "b": 1}'},
        {"edges": b"% c\n1  2\n2  3 \n", "labels": b"node_id,label,source\n1,'=a,pseudo\n"},
        {"read_json": json.dumps(NODES_JSON).encode()},
        {
            "read_new_nodes": json.dumps(
                NODES_JSON | {"nodes": NODES_JSON["nodes"][:2], "edges": [["e", "a"]]}
            ).encode()
        },
        {"merge_labels": b'{"labels": [{"id": "a", "label": 1}, {"id": "b", "split": "val"}]}'},
        {"merge_file": b"id,label,split,source\na,dog,val,given\nd,cat,,pseudo\nb,,,\n"},
    ]
    from_tools = [{"graph": graph} for graph in test_graph_files.ONE_GRAPH]
    from_tools += [{"edges": text} for text in test_edges.ONE_PATH]
    for files in from_tools:
        uploads.append({part: upload(part, content).file.read() for part, content in files.items()})
    return uploads + more * 5


def damage(data, rng):
    """Containers are mostly opened first, so that the damage gets past their checksums."""
    with suppress(Exception):
        if data.startswith(b"\x1f\x8b") and rng.random() < 0.7:
            return gzip.compress(damage(gzip.decompress(data), rng))
        if data.startswith(b"PK") and rng.random() < 0.9:
            source, packed = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
            members = source.namelist()
            victim = rng.choice([name for name in members if "sheet1" in name] * 9 + members)
            with zipfile.ZipFile(packed, "w") as archive:
                for name in members:
                    content = source.read(name)
                    archive.writestr(name, damage(content, rng) if name == victim else content)
            return packed.getvalue()
    start = rng.randrange(len(data) + 1)
    end = start + rng.choice([1, 1, 2, 8, 50])
    pattern = rng.choice([rb"[\w.-]+", rb"[\d.]+", rb'"[^"]*"', rb"[^\n]*\n", rb"\[[^\[\]]*\]"])
    words = list(re.finditer(pattern, data[:20_000]))
    match rng.randrange(10):
        case 0:
            return data[:start]
        case 1:
            return data[:start] + data[end:]
        case 2:
            return data[:start] + rng.randbytes(1) + data[start + 1 :]
        case 3:
            return data[:start] + data[start:end] * rng.choice([2, 3, 100, 3000]) + data[end:]
        case 4 if words:
            return data.replace(rng.choice(words)[0], rng.choice(TOKENS)[:30])
        case 5 | 6 | 7 | 8 if words:
            word = rng.choice(words)
            other = rng.choice(TOKENS) if rng.random() < 0.7 else rng.choice(words)[0]
            return data[: word.start()] + other + data[word.end() :]
    return data[:start] + rng.choice(TOKENS) + data[start:]


def draw_case(corpus, rng):
    files = dict(rng.choice(corpus))
    victim = rng.choice(list(files))
    for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 2, 3, 6])):
        files[victim] = damage(files[victim], rng)[:1_000_000]
    if victim in PARTS and rng.random() < 0.4:
        files = {victim: files[victim]}
    if victim in PARTS and rng.random() < 0.2:
        files[rng.choice(PARTS)] = files.pop(victim)
    column = rng.choice([0, 1, 2, -1, "id", "label", "f1", "class", "source", "vector", "name"])
    choices = {f"{role}_column": column for role in ("id", "label", "source", "target", "weight")}
    choices |= {"feature_columns": [column], "ignore_columns": [column], "repeated_edges": "max"}
    choices |= {"header": rng.random() < 0.5, "delimiter": rng.choice(", "), "decimal": ","}
    options = dict(rng.sample(list(choices.items()), rng.choice([0, 0, 0, 0, 1, 2])))
    return {"files": {part: data.hex() for part, data in files.items()}, "options": options}


def run(case, base):
    files = {part: bytes.fromhex(data) for part, data in case["files"].items()}
    if body := files.get("read_json"):
        check(ingest.read_json(ingest.DatasetBody.model_validate_json(body)))
    elif body := files.get("read_new_nodes"):
        body = ingest.NewNodesBody.model_validate_json(body)
        check_views(ingest.read_new_nodes(body, base.dataset, base.encoding))
    elif body := files.get("merge_labels"):
        ingest.merge_labels(base.dataset, ingest.LabelsBody.model_validate_json(body))
    elif body := files.get("merge_file"):
        ingest.merge_labels(base.dataset, upload("labels", body), ingest.Options(**case["options"]))
    elif files.keys() <= set(PARTS):
        check(read(case["options"], **files))


def check_views(nodes):
    for view in nodes.views.values():
        entries = view.values if isinstance(view.values, np.ndarray) else view.values.data
        assert view.values.shape[0] == len(nodes.node_ids)
        assert view.values.shape[1] > 0
        assert entries.dtype == np.float32
        assert np.isfinite(entries).all()


def check(ingested):
    dataset, labels = ingested.dataset, ingested.dataset.labels
    check_views(dataset)
    assert len(set(dataset.node_ids)) == dataset.nodes == len(labels.targets) > 0
    assert set(labels.targets.tolist()) - {-1} == set(range(len(labels.classes)))
    for relation in dataset.relations.values():
        assert relation.shape == (dataset.nodes,) * 2
        assert (relation != relation.T).nnz == 0
        assert ((relation.data > 0) & np.isfinite(relation.data)).all()
    json.dumps(ingested.encoding, allow_nan=False, ensure_ascii=False).encode()
    texts = [*dataset.node_ids, *labels.classes, *dataset.views, *dataset.relations]
    texts += [warning.detail for warning in ingested.warnings]
    assert all(texts)
    texts += [column.name for file in ingested.report for column in file.columns]
    assert b"\0" not in "".join(texts).encode()
    assert ingested.attributes is None or len(ingested.attributes) == dataset.nodes


def attempt(case, base, folder):
    try:
        run(case, base)
    except ValidationError:
        return "refused"
    except InvalidInputError as error:
        if not isinstance(error.__cause__, MemoryError) and error.detail.isprintable():
            return "refused"
        record(folder, f"refusal-{error.code}", case, traceback.format_exc())
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if "ingest" in frame.filename][-1]
        name = f"{type(error).__name__}-{Path(own.filename).stem}-{own.name}"
        record(folder, name, case, traceback.format_exc())
    else:
        return "read"
    return "finding"


def record(folder, name, case, trace=""):
    """One file for each kind of finding."""
    (folder / f"{name}.json").write_text(json.dumps(case | {"trace": trace}))


def one_round(seed, folder):
    """Each input is put on disk first, so that the parent has it if this process dies."""
    corpus, rng, base = seeds(), random.Random(seed), read(nodes=MIXED_NODES, edges="a,b\nb,c")
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    # Address space is only a backstop, as allocators reserve far more than they use.
    resource.setrlimit(resource.RLIMIT_AS, (size + 4 * MEMORY_BYTES,) * 2)
    warnings.simplefilter("error", RuntimeWarning)
    end = time.monotonic() + ROUND_SECONDS
    while time.monotonic() < end:
        case = draw_case(corpus, rng)
        record(folder, "current", case)
        signal.setitimer(signal.ITIMER_PROF, INPUT_CPU_SECONDS)
        outcome = attempt(case, base, folder)
        if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 > MEMORY_BYTES:
            record(folder, f"memory-{seed}", case)
            return print("finding")
        print(outcome, flush=True)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--findings", type=Path, default=Path("fuzz-findings"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--replay", type=Path)
    parser.add_argument("--round", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    folder, seed = arguments.findings, arguments.seed
    if arguments.replay:
        base = read(nodes=MIXED_NODES, edges="a,b\nb,c")
        return run(json.loads(arguments.replay.read_text()), base)
    if arguments.round:
        return one_round(seed, folder)
    folder.mkdir(exist_ok=True)
    totals, end = Counter(), time.monotonic() + 60 * arguments.minutes
    while time.monotonic() < end:
        command = [sys.executable, "-m", __spec__.name, "--round", f"--seed={seed}"]
        child = subprocess.run(
            [*command, f"--findings={folder}"], stdout=subprocess.PIPE, text=True
        )
        outcomes = Counter(child.stdout.split())
        if child.returncode < 0:
            outcomes["finding"] += 1
            name = f"{signal.Signals(-child.returncode).name}-{seed}.json"
            (folder / "current.json").rename(folder / name)
        elif child.returncode:
            outcomes["failed rounds"] += 1
        totals += outcomes
        print(f"seed {seed}: {dict(outcomes)}; in all {dict(totals)}", flush=True)
        seed += 1
    (folder / "current.json").unlink(missing_ok=True)
    return sys.exit(totals["finding"] + totals["failed rounds"] > 0)


if __name__ == "__main__":
    main()
