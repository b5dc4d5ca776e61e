"""A project on related tables grows into what an upload of all its rows would have made."""

import json
from collections import Counter
from functools import partial

import anyio
import pytest

from graphlabel import ingest
from graphlabel.api.growth import building
from graphlabel.api.growth.intake import Intake
from graphlabel.api.uploads.bodies import ReceivedUpload
from graphlabel.api.uploads.preparation import new_dataset
from graphlabel.core.data.columns import CategoryColumn, NumberColumn
from graphlabel.core.data.labels import Labels
from graphlabel.store.cleanup.orphans import remove_orphans
from tests.support.growing import InProcess
from tests.support.record_shop import read_shop, shop, track
from tests.support.stored import SPEC

FIRST = {
    "album": [{"id": 50, "title": "The late album", "format": "tape"}],
    "entry": [{"playlist_code": "new", "track_id": 1}],
    "play": [{"id": 101, "track_id": 2, "volume": 9}, {"id": 999, "track_id": 902, "volume": 1}],
}
SECOND = {
    "track": [track(901, 50, studio_id="s9"), track(3, 2)],
    "album": [{"id": 1, "title": "Renamed at last", "format": "cd"}],
}
THIRD = {
    "playlist": [{"id": 3, "code": "new", "name": "Fresh"}],
    "track": [track(902, 1, studio_id="s9")],
    "play": [{"id": 999, "track_id": 902, "volume": 2}],
}


class Shop:
    def __init__(self, store, folder):
        self.store, self.body, self.tables = store, folder / "body", shop()
        self.start = store.datasets.create(new_dataset(read_shop(self.tables), None))
        self.project = store.projects.create("shop", self.start, SPEC)

    def add(self, tables):
        self.body.write_text(json.dumps({"tables": tables}))
        received = ReceivedUpload(ingest.Limits(), 1000, document=self.body)
        anyio.run(partial(Intake(self.store, InProcess()).add, self.project, received, "ann", None))
        for name, rows in tables.items():
            sent = {row["id"] for row in rows if "id" in row}
            self.tables[name] = [r for r in self.tables[name] if r.get("id") not in sent] + rows

    def round(self):
        graph = building.build_graph(self.store, self.project, ingest.Limits())
        labels = Labels.from_names([None] * graph.shape.nodes)
        return self.store.datasets.relabel(graph.as_dataset(self.start), labels)


def cells(column):
    if isinstance(column, CategoryColumn):
        return [(*column.categories, None)[code] for code in column.codes]
    return column.values.tolist() if isinstance(column, NumberColumn) else column.texts


def rows_by_table(dataset):
    """Each row as its id, its cells and the ids that it names, whatever its position."""
    related = dataset.related
    ids = {name: list(table.ids) for name, table in related.tables.items()}
    ids[related.target] = list(dataset.node_ids)
    columns = {name: [cells(each) for each in t.columns] for name, t in related.tables.items()}
    columns[related.target] = []
    for link in related.links:
        columns[link.source].append([(*ids[link.target], None)[row] for row in link.rows])
    return {
        name: Counter(zip(*filter(None, [ids[name], *each]), strict=True))
        for name, each in columns.items()
    }


@pytest.mark.parametrize("as_patches", [True, False])
def test_rounds_hold_every_row_that_was_added(store, tmp_path, monkeypatch, as_patches):
    if as_patches:
        monkeypatch.setattr(building, "SMALL_GRAPH", 0)
    project = Shop(store, tmp_path)
    for tables in (FIRST, SECOND, THIRD):
        project.add(tables)
        record = project.round()
        assert ("+" in record.graph_id) == as_patches
        grown = store.datasets.load(record)
        assert rows_by_table(grown) == rows_by_table(read_shop(project.tables).dataset)
        assert store.graphs.batches_lacking(project.project.id, project.start.id, record) == []
    lookups = partial(store.datasets.lookups, record)
    known = ingest.KnownRows(grown, store.datasets.encoding(record), lookups)
    names = [known.name("album", row) for row in (0, 1, 8)]
    assert names == ["Renamed at last", "Live at the Hall 2", "The late album"]
    assert {each.name: each.rows for each in record.shape.related.tables}["play"] == 49


def test_adding_copies_nothing_and_deleting_leaves_nothing(store, tmp_path):
    project = Shop(store, tmp_path)
    project.add(FIRST)
    assert store.files.names_in("graphs") == [project.start.graph_id]
    record = project.round()
    assert remove_orphans(store, -10) == []
    store.projects.delete(project.project)
    for each in (record, project.start):
        store.datasets.delete(each.id)
    remove_orphans(store, -10)
    assert [store.files.names_in(area) for area in ("graphs", "batches", "labels")] == [[]] * 3
