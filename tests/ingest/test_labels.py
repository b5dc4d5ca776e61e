import json

import numpy as np
import pytest

from graphlabel.core.data.labels import Split
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import LabelsBody, merge_labels
from tests.support.exports import saved
from tests.support.ingesting import columns_of, labels_of, read, refusal, upload, warnings_of

EDGES = "source,target\na,b\nb,c\nc,d\n"


@pytest.mark.parametrize(
    "labels",
    [
        "id,label\nb,NA\na,cat\nc,\nd,NULL\n",
        "a,cat\nb,NA\nc,\\N\n",
        "c,\na,cat\nb,NA\n",
        "animal,kind\na,cat\nb,NA\n",
        "id,target\na,cat\nb,NA\n",
        ",animal,kind\n0,a,cat\n1,b,NA\n",
        ",kind\na,cat\nb,NA\n",
        "Class,Node ID,note\ncat,a,x\nNA,b,y\ncat,a,z\n",
        "a\tcat\ttrain\nb\tNA\ttrain\n",
        '{"a": "cat", "b": "NA", "c": null, "d": NaN}',
        '{"id": "a", "label": ["cat"]}\n{"id": "b", "label": ["NA"]}\n{"id": "c", "label": []}',
    ],
)
def test_spellings_of_the_same_labels(labels):
    ingested = read(edges=EDGES, labels=labels)
    assert labels_of(ingested) == {"a": "cat", "b": "NA"}
    assert ingested.dataset.nodes == 4


def test_typed_labels_print_plainly():
    rows = [{"id": "a", "label": 12.0}, {"id": "b", "label": True}, {"id": "c", "label": 0.5}]
    ingested = read(edges=EDGES, labels=json.dumps(rows))
    assert labels_of(ingested) == {"a": "12", "b": "true", "c": "0.5"}


@pytest.mark.parametrize(
    "labels",
    [
        saved(np.save, np.array([1.0, np.nan, 0.0])),
        saved(np.save, np.array([[0, 1], [0, 0], [1, 0]])),
        "1\nnan\n0\n",
        "label\n1\nNULL\n0\n",
    ],
)
def test_labels_without_ids_go_by_position(labels):
    assert labels_of(read(edges="0,1\n1,2\n", labels=labels)) == {"0": "1", "2": "0"}


def test_missing_labels_can_be_chosen():
    labels = "id,label\na,?\nb,NULL\n"
    assert "'?'" in warnings_of(read(edges=EDGES, labels=labels))["placeholder_labels"]
    assert labels_of(read({"missing_labels": ["?"]}, edges=EDGES, labels=labels)) == {"b": "NULL"}


@pytest.mark.parametrize(
    "parts",
    [
        {"labels": "id,label,split\na,x,\nb,x,Validation\nc,y,TEST\nd,,spare\n"},
        {"labels": "id,label,set\na,x,train\nb,x,val\nc,y,test\n"},
        {
            "labels": "id,label,train_mask,val_mask,test_mask\n"
            "a,x,1,0,0\nb,x,0,1,0\nc,y,0,0,1\nd,y,0,0,0"
        },
        {"nodes": "id,split\na,train\nb,val\nc,test\n", "labels": "id,label\na,x\nb,x\nc,y\n"},
    ],
)
def test_splits(parts):
    labels = read(edges=EDGES, **parts).dataset.labels
    assert [np.flatnonzero(labels.in_split(split)).tolist() for split in Split] == [[0], [1], [2]]


def test_a_download_comes_back_with_its_text_and_its_marks():
    download = (
        "node_id,label,source,rank,score\n"
        "'=a,'=1+1,given,,\n-5,-1,pseudo,1,0.9\n''b,'tis,predicted,2,0.8\n'=a,-1,pseudo,3,0.1\n"
    )
    for part in ("labels", "nodes"):
        text = download if part == "labels" else download.rsplit("\n", 2)[0]
        ingested = read(edges=json.dumps([["=a", "-5"], ["-5", "'b"]]), **{part: text})
        dataset = ingested.dataset
        assert labels_of(ingested) == {"=a": "=1+1", "-5": "-1", "'b": "'tis"}
        made = np.array(dataset.node_ids)[dataset.labels.machine_made]
        assert set(made) == {"-5", "'b"}
        assert not dataset.views


def test_a_display_name_is_not_a_label():
    nodes = "Id,Label,class\na,Ann,x\nb,Bo,x\nc,Cy,y\nd,Di,y\n"
    ingested = read(edges=EDGES, nodes=nodes)
    assert ingested.dataset.labels.classes == ("x", "y")
    assert "'Label'" in warnings_of(ingested)["unique_label_column"]
    assert not ingested.dataset.views
    assert ingested.attributes.to_pydict() == {"Label": ["Ann", "Bo", "Cy", "Di"]}
    assert len(read({"label_column": "label"}, nodes=nodes).dataset.labels.classes) == 4


def test_a_labels_file_beats_a_databases_own_labels():
    ingested = read(edges=EDGES, nodes=":ID,:LABEL\na,Person\nb,Person\n", labels="a,x\nb,y\n")
    assert labels_of(ingested) == {"a": "x", "b": "y"}
    assert columns_of(ingested)[":LABEL"] == "ignored"


@pytest.mark.parametrize(
    ("labels", "code", "named"),
    [
        ("id,label\na,cat\nb,cat \nc,dog\n", "similar_labels", "'cat', 'cat '"),
        ("id,label\na,1\nb,1.0\n", "similar_labels", "'1', '1.0'"),
        ("id,label\na,cat\nb,Cat\n", "similar_labels", "'Cat', 'cat'"),
        ("id,label\na,cat\nb,cat\nc,dog\n", "single_label_classes", "'dog'"),
        ("id,label,split\na,cat,train\nb,dog,test\n", "untrained_classes", "'dog'"),
        ("id,label\na,cat\nzz,dog\n", "unmatched_ids", "'zz'"),
        ("id,label\na,cat\nA,dog\n", "similar_ids", "'A'"),
        ("id,label\na,cat\n", "unreachable_nodes", "2 nodes in 1 component"),
        ("id,label\na,\n", "no_labels", "label_column"),
    ],
)
def test_warnings(labels, code, named):
    assert named in warnings_of(read(edges=f"{EDGES}y,z\n", labels=labels))[code]


@pytest.mark.parametrize(
    ("parts", "code", "named"),
    [
        ({"labels": "id,label\na,cat\nb,cat\na,dog\n"}, "conflicting_labels", "row 4"),
        ({"nodes": "id,label\na,cat\nb,cat\na,dog\n"}, "conflicting_labels", "'a'"),
        ({"nodes": "id,label\na,x\nb,x", "labels": "a,y"}, "conflicting_labels", "'x' and 'y'"),
        ({"labels": "id,label,split\na,x,train\na,x,test\n"}, "conflicting_splits", "row 3"),
        ({"labels": "id,label,split\na,cat,holdout\n"}, "invalid_split", "'holdout'"),
        ({"labels": "id,label\nx,cat\ny,dog\n"}, "labels_match_nothing", "id_column"),
        ({"labels": "id,kind,size\na,cat,1\n"}, "unknown_columns", "label_column"),
        ({"labels": '[{"id": ["a", "b"], "label": "x"}]'}, "several_values", "row 1"),
        ({"labels": '[{"id": "a", "label": "x\\u0000"}]'}, "nul_character", "'label'"),
        ({"labels": "label\nx\n\ny\n"}, "missing_id", "empty rows"),
    ],
)
def test_refusals_name_the_cause(parts, code, named):
    error = refusal(edges=EDGES, **parts)
    assert error.code == code
    assert named in error.detail


@pytest.fixture
def parent():
    labels = "id,label,split,source\na,cat,val,\nb,dog,test,\nc,eel,,pseudo\n"
    return read(edges=EDGES, labels=labels).dataset


def test_changes_merge_by_id(parent):
    rows = [
        {"id": "a", "label": "ant"},
        {"id": "b", "split": "train"},
        {"id": "c", "label": ""},
        {"id": "d", "label": 7},
    ]
    labels = merge_labels(parent, LabelsBody(labels=rows)).labels
    assert labels.names() == ["ant", "dog", None, "7"]
    assert labels.classes == ("7", "ant", "dog")
    assert labels.splits.tolist() == [Split.VAL, Split.TRAIN, Split.TRAIN, Split.TRAIN]
    assert parent.labels.names() == ["cat", "dog", "eel", None]


def test_a_models_label_never_replaces_a_real_one(parent):
    download = "node_id,label,split,source\na,x,train,pseudo\nb,,,pseudo\nc,cat,,given\nd,x,,pseudo"
    labels = merge_labels(parent, upload("labels", download)).labels
    assert labels.names() == ["cat", "dog", "cat", "x"]
    assert labels.splits.tolist() == [Split.VAL, Split.TEST, Split.TRAIN, Split.TRAIN]
    assert labels.machine_made.tolist() == [False, False, False, True]


def test_a_change_to_an_unknown_node_is_refused(parent):
    with pytest.raises(InvalidInputError, match=r"row 3.*no node 'zz'"):
        merge_labels(parent, upload("labels", "id,label\na,cat\nzz,cat\n"))


def test_the_scores_of_suggestions_are_not_classes():
    assert refusal(labels="node_id,score\na,0.2513\nb,0.1234\n").code == "unknown_columns"
    assert labels_of(read(labels="node_id,score\na,1\nb,5\n")) == {"a": "1", "b": "5"}


def test_the_row_numbers_that_pandas_writes_are_not_the_ids_beside_them():
    edges = "source,target\n" + "".join(f"{node},{node + 1}\n" for node in range(9))
    beside_ids = read(edges=edges, labels=",paper,label\n1,6,x\n2,7,y\n3,8,x\n")
    assert labels_of(beside_ids) == {"6": "x", "7": "y", "8": "x"}
    beside_years = read(edges=edges, labels=",year,label\n1,2020,x\n2,2021,y\n3,2022,x\n")
    assert labels_of(beside_years) == {"1": "x", "2": "y", "3": "x"}
