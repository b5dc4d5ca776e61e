"""Damaged, oversized and dangerous files end in a clear refusal."""

import gzip
import pickle
import zipfile
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from graphlabel.ingest import LimitExceededError, Limits
from tests.support.exports import export, saved
from tests.support.ingesting import read, refusal

EDGES = b"source,target\n" + b"".join(b"%d,%d\n" % (node, node + 1) for node in range(200))


def csr(**changes):
    parts = {"data": [1.0, 1.0], "indices": [0, 1], "indptr": [0, 1, 2], "shape": [2, 2]}
    return saved(np.savez, **{"format": "csr"} | parts | changes)


def market(body, kind="coordinate real general"):
    return f"%%MatrixMarket matrix {kind}\n{body}"


def zipped(file, name, content):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)


@pytest.mark.parametrize(
    ("limit", "parts"),
    [
        ({"max_bytes": 1000}, {"edges": gzip.compress(EDGES)}),
        ({"max_nodes": 200}, {"edges": EDGES}),
        ({"max_edges": 199}, {"edges": EDGES}),
        ({"max_columns": 2}, {"nodes": "id,x,y\na,1,2\n"}),
        ({"max_text_columns": 1}, {"nodes": "id,x,y,z\na,p,q,1\n"}),
        ({"max_dimensions": 2}, {"features": saved(np.save, np.eye(3))}),
        ({"max_values": 8}, {"features": saved(np.save, np.eye(3))}),
        ({"max_classes": 1}, {"labels": "id,label\na,x\nb,y\n"}),
        ({"max_files": 1}, {"edges": EDGES, "labels": "0,x"}),
        ({"max_id_bytes": 2}, {"edges": EDGES}),
        ({"max_document_bytes": 5}, {"edges": "[[1, 2]]"}),
        ({"max_document_cells": 3}, {"nodes": '[{"id": 1, "x": 1}, {"id": 2, "y": 1}]'}),
    ],
    ids=lambda value: "-".join(value),
)
def test_each_limit_is_named_when_it_is_passed(limit, parts):
    error = refusal(limits=Limits(**limit), **parts)
    assert isinstance(error, LimitExceededError)
    assert next(iter(limit)) in error.detail
    assert read(**parts).dataset.nodes


SMALL_FILES_OF_HUGE_THINGS = {
    "gzip": lambda: gzip.compress(b"1,2\n" * 10_000_000),
    "npz": lambda: saved(zipped, "x.npy", bytes(40_000_000)),
    "parquet": lambda: saved(
        partial(
            pq.write_table,
            pa.table([pa.DictionaryArray.from_arrays([0] * 9999, ["x" * 9999])], ["a"]),
        )
    ),
    "npy": lambda: saved(np.save, np.eye(3)).replace(
        b"(3, 3), }" + b" " * 9, b"(3, 9999999999), }"
    ),
    "sparse rows": lambda: csr(shape=[9_000_000, 2]),
    "sparse columns": lambda: csr(shape=[2, 2**40]),
    "market rows": lambda: market("9000000 9000000 1\n1 1 1\n"),
    "market array": lambda: market("90000 90000\n1\n", "array real general"),
    "empty lines": lambda: "id" + ",1" * 9000 + "\n" * 200_000,
    "xml default": lambda: (
        f'<graphml><key id="k"><default>{"x" * 99_999}</default></key>'
        + '<node id="a"/>' * 9999
        + "</graphml>"
    ),
    "columns of text": lambda: "1" + " a" * 3000,
    "json": lambda: "[" * 100_000,
    "xml": lambda: "<graphml>" + "<graph>" * 100_000,
    "gml": lambda: "graph [ " * 100_000,
}


@pytest.mark.parametrize("name", SMALL_FILES_OF_HUGE_THINGS)
def test_a_small_file_cannot_ask_for_much(name):
    assert refusal(features=SMALL_FILES_OF_HUGE_THINGS[name]()).code == "limit_exceeded"


DAMAGED = {
    "truncated gzip": gzip.compress(EDGES)[:-20],
    "truncated npy": saved(np.save, np.eye(9))[:-8],
    "truncated npz": csr()[:-30],
    "truncated parquet": export("parquet", 0)[1]["features"][:-9],
    "truncated matlab": export("matlab", 0)[1]["graph"][:-9],
    "truncated json": '{"a": [1, 2], "b": [',
    "truncated market": market("3 3 2\n1 1 1\n"),
    "index past the shape": csr(indices=[0, 99]),
    "negative index": csr(indices=[0, -1]),
    "falling pointers": csr(indptr=[0, 9, 0]),
    "market index past the shape": market("2 2 1\n3 1 1\n"),
    "lone surrogate": '{"\\ud800": [1]}',
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_named(name):
    error = refusal(features=DAMAGED[name])
    assert error.code == "unreadable_file"
    assert "features.dat" in error.detail


class Trap:
    def __reduce__(self):
        return pytest.fail, ("An upload was unpickled.",)


@pytest.mark.parametrize(
    "content",
    [
        pickle.dumps(Trap()),
        saved(np.save, np.array([Trap()])),
        saved(np.savez, x=np.array([Trap()])),
        saved(zipped, "archive/data.pkl", pickle.dumps(Trap())),
    ],
    ids=["pickle", "npy", "npz", "torch"],
)
def test_nothing_is_unpickled(content):
    assert "pickle" in refusal(features=content).detail


def test_xml_entities_are_not_expanded():
    graph = '<!DOCTYPE graphml [<!ENTITY a "text">]><graphml><node id="&a;"/></graphml>'
    assert refusal(graph=graph).code == "xml_entities"
