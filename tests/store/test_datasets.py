import pytest

from graphlabel.core.data.labels import Labels
from graphlabel.core.errors import InvalidInputError
from graphlabel.store import ConflictError, NewDataset, NotFoundError
from tests.support.ingesting import cells_of, read
from tests.support.stored import (
    SPEC,
    assert_same_dataset,
    count,
    ring,
    stored_folders,
    succeeded_job,
    upload,
)

NEW_LABELS = Labels.from_names(["a", "b", "c", "a", None, None])


def test_a_dataset_comes_back_as_it_went_in(store):
    new = upload()
    record = store.datasets.get(store.datasets.create(new).id)

    assert_same_dataset(store.datasets.load(record), new.dataset)
    assert (record.name, record.shape, record.report) == ("ring", ring().shape(), new.report)
    assert list(record.warnings) == new.warnings
    assert store.datasets.encoding(record) == new.encoding
    assert store.datasets.attributes(record, [5, 0]).to_pydict() == {"size": [50, 0]}


def test_attributes_are_found_across_row_groups_or_are_absent(embedded_store):
    datasets = embedded_store.datasets
    large = datasets.create(upload(ring(40_000)))

    assert datasets.attributes(large, [39_999, 1])["size"].to_pylist() == [399_990, 10]
    assert datasets.attributes(large, []).num_rows == 0
    assert datasets.attributes(datasets.create(NewDataset(ring())), [0]) is None


def test_a_relabelled_dataset_shares_the_graph_and_outlives_its_parent(store):
    parent = store.datasets.create(upload())
    child = store.datasets.relabel(parent, NEW_LABELS)
    assert (child.parent_id, child.classes) == (parent.id, ("a", "b", "c"))
    assert (child.shape.nodes, child.shape.train, child.shape.test) == (6, 4, 0)

    store.datasets.delete(parent.id)
    assert stored_folders(store) == {f"graphs/{parent.id}", f"labels/{child.id}"}
    assert store.datasets.load(child).labels.names() == NEW_LABELS.names()

    store.datasets.delete(child.id)
    with pytest.raises(NotFoundError):
        store.datasets.relabel(child, NEW_LABELS)
    assert stored_folders(store) == set()


def test_a_dataset_stays_while_a_job_needs_it(store):
    done = succeeded_job(store)
    with pytest.raises(ConflictError, match="needed by 1"):
        store.datasets.delete(done.dataset_id)
    waiting = store.jobs.submit(done.dataset_id, SPEC)
    with pytest.raises(ConflictError):
        store.datasets.delete(done.dataset_id, with_jobs=True)

    store.jobs.cancel(waiting.id)
    store.datasets.delete(done.dataset_id, with_jobs=True)

    assert stored_folders(store) == set()
    for table in ("datasets", "jobs", "label_rows", "stage_scores", "class_scores", "scraps"):
        assert count(store, table) == 0


def test_pages_neither_skip_nor_repeat_when_the_list_changes(store):
    ids = [store.datasets.create(upload()).id for _ in range(4)]
    first = store.datasets.list(limit=2)
    store.datasets.create(upload())
    store.datasets.delete(ids[3])
    second = store.datasets.list(limit=2, cursor=first.next_cursor)

    assert [record.id for record in first.items + second.items] == ids[::-1]
    assert second.next_cursor is None
    for cursor in ("", "-1", "x", "²", "9" * 30):
        with pytest.raises(InvalidInputError, match="cursor"):
            store.datasets.list(cursor=cursor)


def test_any_text_is_a_name_or_an_unknown_id(store):
    name = "a\0b\uffff0'; --"
    assert store.datasets.create(NewDataset(ring(), name=name)).name == name
    for unknown in ("", "\0", "\ud800", "../x"):
        with pytest.raises(NotFoundError):
            store.datasets.get(unknown)


def test_typed_columns_and_edge_rows_come_back_and_are_shared_when_relabelled(store):
    sent = read(
        nodes="id,kilos,sound,note\na,4.5,meow,Sleeps ALL día\nb,,woof,\nc,2,,Barks all day\n",
        edges="source,target,weight,day,via\nb,a,2,2024-01-30,web\nb,c,1,,\n",
    ).dataset
    parent = store.datasets.create(NewDataset(sent))
    child = store.datasets.relabel(parent, Labels.from_names(["x", "y", None]))
    loaded = store.datasets.load(child)

    view, sent_view = loaded.views["features"], sent.views["features"]
    assert (cells_of(view.columns), view.words) == (cells_of(sent_view.columns), sent_view.words)
    rows, sent_rows = loaded.edge_rows["edges"], sent.edge_rows["edges"]
    assert (rows.sources.tolist(), rows.targets.tolist()) == ([1, 1], [0, 2])
    assert (rows.weights.tolist(), rows.directed, rows.columns[0].kind) == ([2, 1], True, "date")
    assert cells_of(rows.columns) == cells_of(sent_rows.columns)
    assert child.shape == loaded.shape()
    assert store.datasets.matrices(child)["features"].columns == ()
