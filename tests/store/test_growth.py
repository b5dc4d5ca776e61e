"""Batches and grown graphs, below HTTP, with every graph large enough to be worth a patch."""

from functools import partial

import anyio
import numpy as np
import pytest

from graphlabel import ingest
from graphlabel.api.growth import building
from graphlabel.api.growth.intake import Intake
from graphlabel.api.schemas.datasets import stored_report
from graphlabel.api.uploads.bodies import ReceivedUpload
from graphlabel.api.uploads.parsing import SavedFile
from graphlabel.core.data.labels import Labels
from graphlabel.core.text.vectors import with_vectors
from graphlabel.store import NewDataset
from graphlabel.store.cleanup.orphans import remove_orphans
from tests.support.growing import InProcess
from tests.support.ingesting import cells_of, read
from tests.support.stored import SPEC

NODES = 60


class LengthEncoder:
    """In place of a sentence encoder. It notes what it is asked."""

    revision = "1"

    def __init__(self):
        self.asked = []

    def encode(self, texts, _progress):
        self.asked += texts
        return np.array([[len(text), 1] for text in texts], np.float32)


def rows(numbers, text="row {} of the first upload"):
    return "id,text,kind\n" + "".join(f"n{n},{text.format(n)},k{n % 2}\n" for n in numbers)


class Project:
    def __init__(self, store, folder, dataset=None, name="tickets"):
        self.store, self.folder = store, folder
        if dataset is None:
            first = read(nodes=rows(range(NODES)), edges="source,target,days\nn0,n1,3\nn2,n1,4\n")
            report = stored_report(first.report)
            new = NewDataset(first.dataset, None, (), report, first.encoding, first.attributes)
            dataset = store.datasets.create(new)
        self.start, self.record = dataset, store.projects.create(name, dataset, SPEC)

    def add(self, **parts):
        files = [SavedFile(part, f"{part}.csv", self.folder / part) for part in parts]
        for file in files:
            file.path.write_text(parts[file.part])
        intake = Intake(self.store, InProcess())
        received = ReceivedUpload(ingest.Limits(), 1000, files=files)
        anyio.run(partial(intake.add, self.record, received, "ann", None))

    def round(self):
        """The dataset that a round would train on."""
        graph = building.build_graph(self.store, self.record, ingest.Limits())
        labels = Labels.from_names([None] * graph.shape.nodes)
        return self.store.datasets.relabel(graph.as_dataset(self.start), labels)

    def encoded(self, record):
        """The texts that a job on it has to encode."""
        datasets, encoder = self.store.datasets, LengthEncoder()
        views, _ = with_vectors(datasets.load(record).views, encoder, datasets.vectors(record))
        (column,) = views["features"].texts
        assert column.vectors[:, 0].tolist() == list(map(len, column.texts))
        return encoder.asked


@pytest.fixture(autouse=True)
def _no_graph_is_small(monkeypatch):
    monkeypatch.setattr(building, "SMALL_GRAPH", 0)


def test_rounds_share_a_whole_graph_until_it_has_grown_by_a_tenth(store, tmp_path):
    project, datasets = Project(store, tmp_path), store.datasets
    assert project.round().graph_id == project.start.graph_id
    project.add(nodes="id,text,kind\nn60,zebra crossing,k9\nn1,zebra again,k0\n")
    first = project.round()
    project.add(nodes=rows([61]), edges="source,target,days\nn61,n0,9\nn1,n2,5\n")
    second = project.round()
    assert project.round().graph_id == second.graph_id != first.graph_id
    assert {each.graph_id.split("+")[0] for each in (first, second)} == {project.start.graph_id}

    project.add(nodes=rows(range(62, 70)))
    third = project.round()
    assert "+" not in third.graph_id
    for record, nodes in ((first, 61), (second, 62), (third, 70)):
        loaded = datasets.load(record)
        assert (loaded.shape(), loaded.node_ids) == (record.shape, [f"n{n}" for n in range(nodes)])
        cells = cells_of(loaded.views["features"].columns)
        assert (cells["text"][1], cells["kind"][59:61]) == ("zebra again", ["k1", "k9"])
        assert datasets.attributes(record, [60, 1])["kind"].to_pylist() == ["k9", "k0"]
        assert "zebra" in str(datasets.encoding(record))
        matrices = datasets.matrices(record)["features"].values, loaded.views["features"].values
        assert (matrices[0] != matrices[1]).sum() == 0
    edges = datasets.load(second).edge_rows["edges"]
    assert (edges.sources.tolist(), cells_of(edges.columns)) == (
        [0, 2, 61, 1],
        {"days": [3, 4, 9, 5]},
    )
    assert store.projects.nodes.of(project.record).find(["n69", "n60"]).tolist() == [69, 60]


@pytest.mark.parametrize("has_early_job", [True, False])
def test_no_text_is_encoded_twice(embedded_store, tmp_path, has_early_job):
    project = Project(embedded_store, tmp_path)
    if has_early_job:
        assert len(project.encoded(project.round())) == NODES
    project.add(nodes=rows([60, 5], "second text {}"))
    assert len(project.encoded(first := project.round())) == (2 if has_early_job else NODES + 1)

    project.add(nodes=rows([61], "third text {}"))
    project.round()  # Its job never runs.
    project.add(nodes=rows([7, 8]))
    project.add(nodes=rows([60], "fourth text {}"))
    assert project.encoded(project.round()) == ["fourth text 60", "third text 61"]
    project.add(edges="source,target\nn4,n5\n")
    assert project.encoded(project.round()) == project.encoded(first) == []
    project.add(nodes=rows(range(62, 80)))
    assert len(project.encoded(project.round())) == 18
    assert project.encoded(project.start) == (
        [] if has_early_job else ["row 5 of the first upload"]
    )


def test_a_project_can_start_from_a_round_of_another(embedded_store, tmp_path):
    first = Project(embedded_store, tmp_path)
    first.add(nodes=rows([60]))
    second = Project(embedded_store, tmp_path, first.round(), "fork")
    second.add(nodes=rows([61]))
    grown = second.round()
    assert embedded_store.datasets.node_ids(grown)[-3:] == ["n59", "n60", "n61"]
    assert embedded_store.datasets.attributes(grown, [60, 61])["kind"].to_pylist() == ["k0", "k1"]


def test_files_stay_for_as_long_as_something_needs_them(store, tmp_path):
    def folders():
        remove_orphans(store, -10)
        return [len(store.files.names_in(area)) for area in ("graphs", "batches")]

    project = Project(store, tmp_path)
    rounds = []
    for node in (60, 61):
        project.add(nodes=rows([node]))
        rounds.append(project.round())
    store.datasets.delete(rounds[1].id)
    assert folders() == [3, 2]
    assert store.projects.nodes.of(project.record).ids([61]) == ["n61"]

    store.projects.delete(project.record)
    store.datasets.delete(project.start.id)
    assert (len(store.files.names_in("graphs")), store.files.names_in("batches")) == (2, [])
    assert (folders(), store.datasets.load(rounds[0]).nodes) == ([2, 0], 61)
    store.datasets.delete(rounds[0].id)
    assert store.files.names_in("graphs") == []
