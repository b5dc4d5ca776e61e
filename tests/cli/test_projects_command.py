import json

import pytest

from graphlabel import Client


@pytest.fixture
def projects(graphlabel, service, request):
    """Runs a command on a new project of 0 - 1 and 2 - 3, where 0 is a cat and 2 a dog."""
    name = request.node.name[:100]

    def run(command, *arguments, status=0):
        finished = graphlabel("projects", command, name, *arguments, server=service.url)
        assert finished.exit_code == status, finished.output
        return finished.output.splitlines()

    with Client(service.url) as client:
        dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
    run("create", "--dataset", dataset.id, "--spec", '{"method": "label_propagation"}')
    return run


def test_reviewers_label_disagree_and_settle(projects, tmp_path):
    (tmp_path / "bo.csv").write_text("id,label\n1,dog\n")

    assert len(projects("queue", "--reviewer", "ann")) == 2
    assert projects("label", "1=cat", "--reviewer", "ann") == ["Stored 1 of ann's labels."]
    assert projects("release", "--reviewer", "ann") == ["Released 1."]
    projects("label", "--labels", tmp_path / "bo.csv", "--reviewer", "bo")
    assert projects("conflicts") == ["1  ann: cat  bo: dog"]
    projects("label", "--labels", tmp_path / "bo.csv", "--resolves")
    projects("label", "3=\x1b[2J", "--reviewer", "bo")

    assert projects("conflicts") == []
    assert projects("history", "--node", "3")[0].endswith(r"  bo  3  \x1b[2J")
    assert [json.loads(line)["labels"] for line in projects("reviewers", "--json")] == [2, 1, 1]


@pytest.mark.parametrize("labels", [(), ("1",), ("1=a=b",), ("1=cat", "1=dog"), ("9=cat",)])
def test_unclear_labels_are_refused(graphlabel, service, labels):
    with Client(service.url) as client:
        dataset = client.upload(edges=[(0, 1)])
        project = client.create_project(dataset.id, dataset)

        assert (
            graphlabel("projects", "label", dataset.id, *labels, server=service.url).exit_code == 2
        )
        assert list(project.history()) == []


def test_rounds_are_trained_compared_and_undone(projects, tmp_path):
    projects("train", "--quiet")
    projects("label", "1=dog")
    projects("train", "--quiet")
    projects("rename-class", "dog", "hound")
    projects("download", "--changed-since", "1", "-o", tmp_path / "changed.jsonl")

    changed = json.loads((tmp_path / "changed.jsonl").read_text())
    assert (changed["node_id"], changed["label"]) == ("1", "hound")
    assert projects("set-current", "1") == ["Round 1 is current."]
    first, second = projects("rounds")
    assert (first[:4], second[-25:]) == ("*  1", "3 train labels  1 changed")
    assert "new labels  0, and 5 start a round" in projects("configure", "--retrain-after", "5")
    assert "classes     cat, hound" in projects("show")


def test_deleting_asks_first(projects):
    projects("label", "1=dog")

    assert "and its 1 labels for good?" in projects("delete", status=1)[0]
    projects("delete", "--yes")
    assert "project_not_found" in projects("show", status=2)[0]


def test_rows_are_added_from_files_or_only_checked(projects, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\nrex,3\n")
    (tmp_path / "rows.csv").write_text("id,label\nrex,dog\n")
    files = "--edges", tmp_path / "edges.csv", "--nodes", tmp_path / "rows.csv"
    counts = "new nodes: 1, replaced rows: 0, edges: 1, labels: 1. That makes 5 nodes."

    assert projects("add", *files, "--dry-run") == [f"Would store {counts}"]
    assert projects("add", *files, "--reviewer", "feed") == [f"Stored {counts}"]
    assert projects("history")[0].endswith("  feed  rex  dog")
    (tmp_path / "rows.csv").write_text("id,colour\nfido,brown\n")
    assert "no column 'colour'" in " ".join(projects("add", *files, status=2))


def test_one_new_node_is_asked_about(projects):
    assert "no_current_job" in " ".join(projects("predict", "--neighbor", "3", status=2))
    projects("train", "--quiet")

    assert projects("predict", "--neighbor", "3")[0].startswith("dog  confidence 1.00  novelty ")
    row = json.loads(projects("predict", "--neighbor", "1", "--json")[0])
    assert (row["label"], row["probabilities"]["dog"]) == ("cat", 0)
    assert "'colour'" in " ".join(projects("predict", "colour=a=b", status=2))
    assert "not COLUMN=VALUE" in " ".join(projects("predict", "brown", status=2))
