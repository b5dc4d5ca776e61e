import numpy as np
import pyarrow as pa
import pytest

from graphlabel.store import NewDataset
from graphlabel.store.datasets.nodes import AddedNodes
from tests.support.stored import ring


def stored_nodes(store, ids):
    attributes = pa.table({"name": [f"of {each}" for each in ids], "kind": ["old"] * len(ids)})
    record = store.datasets.create(NewDataset(ring(len(ids), ids), attributes=attributes))
    return store.datasets.nodes(record)


def cells(*rows):
    return pa.table(dict(zip(("position", "column", "text"), zip(*rows, strict=True), strict=True)))


@pytest.mark.parametrize("count", [6, 40_000])
def test_ids_are_found_by_a_scan_and_by_a_search_alike(embedded_store, count):
    starts = np.random.default_rng(0).choice(list("aZé0\uffff😀"), count)
    ids = [f"{start}{number}" for number, start in enumerate(starts)]
    nodes = stored_nodes(embedded_store, ids)
    wanted = [ids.index(min(ids)), ids.index(max(ids)), count - 1, 3, 3]
    strangers = ["", "a", "\U0010ffff", "\ud800"]
    for _ in ("unsorted", "sorted"):
        assert nodes.find([ids[each] for each in wanted] + strangers).tolist() == wanted + [-1] * 4
        nodes.whole.sort()
    assert nodes.ids(wanted) == [ids[each] for each in wanted]
    assert nodes.attributes(wanted)["name"].to_pylist() == [f"of {ids[each]}" for each in wanted]
    assert (nodes.find([]).tolist(), nodes.ids([]), len(nodes.attributes([]))) == ([], [], 0)


def test_added_nodes_follow_and_the_latest_attribute_stands(embedded_store):
    first = AddedNodes(pa.array(["x", "y"]), cells((4, "name", "x1"), (1, "name", "b1")))
    second = AddedNodes(pa.array(["z"]), cells((4, "name", "x2"), (6, "kind", "new")))
    third = AddedNodes(cells=cells((0, "name", None), (0, "kind", "changed")))
    nodes = stored_nodes(embedded_store, list("abcd")).with_added([first, second, third])
    assert nodes.count == 7
    assert nodes.find(["z", "a", "w", "x"]).tolist() == [6, 0, -1, 4]
    assert nodes.ids([6, 0, 4]) == ["z", "a", "x"]
    assert nodes.attributes([6, 5, 4, 2, 1, 0]).to_pydict() == {
        "name": [None, None, "x2", "of c", "b1", None],
        "kind": ["new", None, None, "old", "old", "changed"],
    }
