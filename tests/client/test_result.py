import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graphlabel import ApiError, InvalidInputError
from tests.support.chains import EDGES, FEATURES, GIVEN, IDS, TRUTH, labels_of


def test_labels_as_a_frame(result):
    frame = result.to_pandas(probabilities=True)

    assert dict(zip(frame.node_id, frame.label, strict=True)) == TRUTH
    assert list(result.to_pandas()) == [
        "node_id",
        "label",
        "confidence",
        "source",
        "given_label",
        "given_split",
    ]
    assert frame.filter(like="probabilities.").sum(axis=1).tolist() == pytest.approx([1] * 6)


def test_rows_are_a_sequence_of_records(result):
    rows = result.labels(probabilities=True)

    assert (len(rows), rows[-1].node_id, rows[0].source) == (6, "é 1", "given")
    assert rows[1].probabilities.keys() == {"NA", "01"}
    assert [row.node_id for row in rows[::-2]] == IDS[::-2]
    assert len(rows[9:]) == 0
    assert repr(rows).splitlines()[1].split()[:2] == ["007", "NA"]
    with pytest.raises(IndexError):
        rows[6]


def test_the_expanded_set_can_be_sent_back(client, result):
    expanded = result.expanded()

    again = client.upload(edges=EDGES, labels=expanded.to_pandas())

    assert labels_of(expanded[:2]) == GIVEN
    assert [row.rank for row in expanded[:3]] == [None, None, 1]
    assert again.labeled.train == len(expanded)
    assert again.labeled.pseudo == len(expanded) - result.dataset.labeled.train
    assert result.dataset.labeled.pseudo == 0


def test_a_saved_file_is_the_download(service, result, tmp_path):
    result.save(tmp_path / "rows.CSV", "expanded")
    download = service.client.get(f"/v1/jobs/{result.job.id}/expanded?format=csv")
    assert (tmp_path / "rows.CSV").read_bytes() == download.content


def test_labels_are_added_corrected_and_removed(client, result):
    changes = {"7": "NA", "NA": "NA", "007": None, "=1+1": "02"}
    dataset = result.add_labels(changes, splits={"NA": "test"})

    again = client.label(dataset, spec=result.job.spec)

    assert (dataset.parent_id, dataset.classes) == (result.dataset.id, ["02", "NA"])
    assert labels_of(row for row in again.labels() if row.source == "given") == {
        "7": "NA",
        "=1+1": "02",
    }
    scores = {(row.stage, row.split): row.accuracy for row in again.metrics.stages}
    assert scores["final", "test"] == 1


def test_suspects_and_suggestions(client, result):
    result = client.label(result.dataset, effort="fast")

    assert labels_of(result.suspects()) == GIVEN
    assert {row.node_id for row in result.suggestions()} <= TRUTH.keys() - GIVEN.keys()
    assert len(result.suggestions()) > 0


NEW_EDGES = [("008", "7", None), ("NaN", "null", 2)]
NEW_FEATURES = np.array([[1, 0], [0, 1]])


@pytest.mark.parametrize(
    "new",
    [
        {"nodes": ["008", "NaN"], "features": NEW_FEATURES, "edges": NEW_EDGES},
        {
            "nodes": np.array(["008", "NaN"]),
            "features": {"features": sparse.csr_array(NEW_FEATURES)},
            "edges": {"edges": pd.DataFrame(NEW_EDGES, columns=["source", "target", "weight"])},
        },
        {
            "nodes": [{"id": "008", "features": NEW_FEATURES[0]}, {"id": "NaN"}],
            "edges": NEW_EDGES,
        },
    ],
)
def test_new_nodes_are_labelled(result, new):
    rows = result.predict(**new, probabilities=True)

    assert labels_of(rows) == {"008": "NA", "NaN": "01"}
    assert rows[0].probabilities["NA"] == rows[0].confidence
    assert list(rows.to_pandas())[:6] == list(result.to_pandas(probabilities=True))[:6]


def test_new_nodes_as_a_frame_of_raw_columns(client):
    nodes = pd.DataFrame(FEATURES, index=IDS, columns=["x", "y"])
    result = client.label(features=nodes, labels=GIVEN, method="label_propagation", neighbors=2)

    new = pd.DataFrame(NEW_FEATURES, index=["008", "009"], columns=["x", "y"])

    assert labels_of(result.predict(new)) == {"008": "NA", "009": "01"}


def test_a_prediction_carries_its_warnings_and_refusals(result):
    bare = result.predict("new")

    assert bare.warnings[0].detail in repr(bare)
    with pytest.raises(ApiError, match="already has"):
        result.predict("007")
    with pytest.raises(InvalidInputError, match="a row for each"):
        result.predict(["a", "b"], features=[[1, 0]])


def test_rows_can_be_added_as_labels(result):
    for rows in result.labels(), list(result.labels(probabilities=True)):
        dataset = result.add_labels(rows)
        assert (dataset.classes, dataset.labeled.train) == (result.dataset.classes, 6)


def test_the_row_numbers_of_a_filtered_frame_are_not_nodes(client):
    edges = pd.DataFrame([("a", "b"), ("b", "c"), ("c", "d")])[1:]
    assert client.upload(edges=edges).nodes == 3
