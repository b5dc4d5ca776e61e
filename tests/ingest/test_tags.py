"""Tags give the same dataset however they are written, and classes stay classes."""

import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import (
    DatasetBody,
    LabelsBody,
    Limits,
    Options,
    ReviewerLabelsBody,
    merge_labels,
    read_files,
    read_json,
    read_sent_labels,
)
from tests.support.ingesting import (
    columns_of,
    features_of,
    labels_of,
    read,
    refusal,
    upload,
    warnings_of,
)

EDGES = "source,target\na,b\nb,c\nc,d\n"
LISTS = {"a": ["ui", "bug"], "b": ["ui"], "c": [], "d": None}
ROWS = [{"id": id_, "label": tags} for id_, tags in LISTS.items()]
JOINED = {"a": "bug|ui", "b": "ui", "c": ""}
BAR, ROW_FOR_EACH = {"label_separator": "|"}, {"multi_label": True}


def parquet(rows):
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), sink)
    return sink.getvalue()


def npy(rows):
    sink = io.BytesIO()
    np.save(sink, np.array(rows))
    return sink.getvalue()


def graphml(labels):
    nodes = "".join(f'<node id="{k}"><data key="l">{v}</data></node>' for k, v in labels.items())
    key = '<key id="l" for="node" attr.name="label" attr.type="string"/>'
    return f'<graphml>{key}<graph>{nodes}<edge source="a" target="b"/></graph></graphml>'


@pytest.mark.parametrize("part", ["labels", "nodes"])
@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("id,label\na,ui|bug\nb,ui\nc,[]\nd,\n", BAR),
        ("id,tags\na, ui | bug |ui\nb,ui|\nc,|\nd,NULL\n", BAR),
        ("id,label\na,ui\nb,ui\na,bug\na,ui\na,\nc,[]\nd,\n", ROW_FOR_EACH),
        ("id,label\na,ui|bug\na,ui\nb,ui\nc,[]\n", BAR | ROW_FOR_EACH),
        ("id,label\na,\"['ui', 'bug']\"\nb,['ui']\nc,[]\nd,\n", ROW_FOR_EACH),
        ("id,label\na,['ui' 'bug']\nb,['ui']\nc,[]\nd,\n", ROW_FOR_EACH),
        ('id,label\na,"{ui,bug}"\nb,{ui}\nc,{}\nd,\n', ROW_FOR_EACH),
        ('id,label\na,"c(""ui"", ""bug"")"\nb,ui\nc,character(0)\nd,\n', ROW_FOR_EACH),
        ('node_id,label,labels\na,bug|ui,"[""bug"",""ui""]"\nb,ui,\nc,,[]\nd,,\n', {}),
        ('Node ID,Label,Labels\na,,"[""bug"",""ui""]"\nb,ui,\nc,,[]\n', {}),
        ('id,label\na,"[ui, bug]"\nb,[ui]\nc,[]\nd,\n', ROW_FOR_EACH),
        (json.dumps(ROWS), {}),
        ("\n".join(map(json.dumps, ROWS)), {}),
        ("\n".join(map(json.dumps, [ROWS[0], {"id": "b", "label": "ui"}, *ROWS[2:]])), {}),
        (parquet(ROWS), {}),
    ],
    ids=lambda value: "parquet" if isinstance(value, bytes) else None,
)
def test_each_way_of_writing_tags_gives_the_same_labels(part, content, options):
    ingested = read(options, edges=EDGES, **{part: content})
    assert labels_of(ingested) == JOINED
    assert ingested.dataset.labels.separator == "|"
    assert not ingested.dataset.views


def test_graph_files_and_json_bodies_hold_tags():
    node_link = json.dumps({"nodes": ROWS, "links": [{"source": "a", "target": "b"}]})
    assert labels_of(read(graph=node_link)) == JOINED
    assert labels_of(read(BAR, graph=graphml({"a": "ui|bug", "b": "ui", "c": "[]"}))) == JOINED
    assert labels_of(read(edges=EDGES, labels=json.dumps(LISTS))) == JOINED
    long = [{"id": "a", "label": "ui"}, {"id": "a", "label": "bug"}, *ROWS[1:]]
    for body in (
        {"nodes": ROWS},
        {"nodes": [{"id": id_, "labels": tags} for id_, tags in LISTS.items()]},
        {"nodes": [{"id": "a", "label": "ui|bug"}, *ROWS[1:]], "options": BAR},
        {"nodes": [row | {"features": [1, 2]} for row in long], "options": ROW_FOR_EACH},
    ):
        assert labels_of(read_json(DatasetBody.model_validate(body))) == JOINED


def test_a_matrix_marks_tags_and_a_row_of_nan_is_not_labelled():
    ingested = read(labels=npy([[1, 0, 1], [0, 0, 0], [np.nan] * 3, [0, 1, 0]]))
    assert labels_of(ingested) == {"0": "0|2", "1": "", "3": "1"}
    marks = parquet([{"label": row} for row in ([1, 0, 1], [0, 0, 0], None, [0, 1, 0])])
    assert labels_of(read(labels=marks)) == labels_of(ingested)
    one_hot = npy([[1, 0], [0, 0], [0, 1]])
    assert labels_of(read(labels=one_hot)) == {"0": "0", "2": "1"}
    assert labels_of(read(ROW_FOR_EACH, labels=one_hot)) == {"0": "0", "1": "", "2": "1"}


def test_a_table_with_a_row_for_each_tag_describes_each_node_once():
    nodes = "id,size,label,split\na,1,ui,test\nb,2,ui,\na,1,bug,\n"
    ingested = read(ROW_FOR_EACH, nodes=nodes)
    assert features_of(ingested) == {"a": [1], "b": [2]}
    assert ingested.dataset.labels.splits.tolist() == [2, 0]
    error = refusal(ROW_FOR_EACH, nodes=nodes.replace("a,1,bug", "a,3,bug"))
    assert error.code == "repeated_id"
    assert "row 4, column 'size'" in error.detail


def test_a_models_tags_never_join_a_persons():
    labels = "id,label,source\na,ui,given\na,bug,pseudo\nb,ui,pseudo\nb,bug,pseudo\n"
    ingested = read(ROW_FOR_EACH, labels=labels)
    assert labels_of(ingested) == {"a": "ui", "b": "bug|ui"}
    assert ingested.dataset.labels.machine_made.tolist() == [False, True]


@pytest.mark.parametrize(
    ("part", "content", "options"),
    [
        ("labels", "a,x;y\nb,x;z\n", {"label_separator": ";"}),
        ("files", "id,tag\na,x\na,y\nb,x\nb,z\n", ROW_FOR_EACH),
        ("files", "ticket,topic\na,x\na,y\nb,x\nb,z\n", ROW_FOR_EACH),
        ("files", "id,topics\na,x|y\nb,x|z\n", BAR),
        ("files", json.dumps({"a": ["x", "y"], "b": ["x", "z"]}), ROW_FOR_EACH),
    ],
)
def test_the_options_help_to_make_out_a_file_of_tags(part, content, options):
    labels = read(options, edges=EDGES, **{part: content}).dataset.labels
    assert (labels.vocabulary(), len(labels.classes)) == (["x", "y", "z"], 2)


def test_edges_beside_rows_of_tags_stay_edges():
    files = {"one.csv": "u,v\na,b\na,c\nb,c\n", "two.csv": "u,topic\na,x\na,y\nb,x\n"}
    uploads = [upload("files", content, name) for name, content in files.items()]
    ingested = read_files(uploads, Options(**ROW_FOR_EACH))
    assert [file.part for file in ingested.report] == ["edges", "labels"]


@pytest.mark.parametrize(
    ("labels", "options"),
    [('[{"id": "a", "label": ["x|y", "z"]}]', {}), ("id,label\na,x|y\na,z\n", ROW_FOR_EACH)],
)
def test_a_tag_keeps_its_bar_unless_the_option_says_otherwise(labels, options):
    ingested = read(options, labels=labels)
    assert labels_of(ingested) == {"a": "x|y;z"}
    assert ingested.dataset.labels.vocabulary() == ["x|y", "z"]
    assert "label_separator" in warnings_of(ingested)["labels_look_like_tags"]


def test_a_tag_that_looks_like_a_list_is_the_same_tag_alone():
    labels = read(BAR, labels="id,label\na,{x}|[1]\nb,{x}\nc,[1]\nd,[]\n").dataset.labels
    assert labels.names() == ["[1]|{x}", "{x}", "[1]", ""]


def test_a_download_shows_its_separator():
    rows = [{"node_id": "a", "label": "a|b; c", "labels": ["a|b", "c"], "source": "given"}]
    labels = read(labels=parquet(rows)).dataset.labels
    assert (labels.separator, labels.vocabulary()) == ("; ", ["a|b", "c"])


def test_the_option_makes_a_dataset_of_tags_before_it_has_labels():
    assert read({"label_separator": ";"}, edges=EDGES).dataset.labels.separator == ";"


@pytest.mark.parametrize(
    ("classes", "advice"),
    [
        (["bug|ui", "ui", "docs"], 'label_separator to "|"'),
        (["bug; ui", "bug", "docs"], 'label_separator to ";"'),
        (["bug, ui", "ui, docs"], 'label_separator to ","'),
        (["['bug', 'ui']", "['ui']"], "multi_label to true"),
        (["('bug', 'ui')", "('ui',)"], "multi_label to true"),
        (["{bug,ui}", "{ui}"], "multi_label to true"),
        (["('red', 'big')", "('blue', 'big')"], None),
        (["Paris, TX", "Austin, TX", "Paris"], None),
        (["in|out", "other"], None),
        (["[0, 10]", "[10, 20]"], None),
    ],
)
def test_without_the_option_a_class_stays_whole(classes, advice):
    labels = "id,label\n" + "".join(f'n{row},"{name}"\n' for row, name in enumerate(classes))
    ingested = read(labels=labels)
    assert ingested.dataset.labels.classes == tuple(sorted(classes))
    assert not ingested.dataset.labels.multi_label
    warning = warnings_of(ingested).get("labels_look_like_tags")
    assert advice in warning if advice else warning is None
    assert "labels_look_like_tags" not in warnings_of(read({"multi_label": False}, labels=labels))


def test_a_files_lists_of_one_item_are_classes_unless_the_option_says_otherwise():
    labels = json.dumps(ROWS[1:])
    assert labels_of(read(labels=labels)) == {"b": "ui"}
    assert "labels_look_like_tags" in warnings_of(read(labels=labels))
    assert labels_of(read(ROW_FOR_EACH, labels=labels)) == {"b": "ui", "c": ""}


def test_a_column_of_classes_goes_before_a_column_of_lists():
    ingested = read(nodes=json.dumps([row | {"class": "x"} for row in ROWS]))
    assert columns_of(ingested) == {"id": "id", "label": "ignored", "class": "label"}


@pytest.mark.parametrize(
    ("labels", "options", "code", "named"),
    [
        ('[{"id": "a", "label": ["x|y", "z"]}]', BAR, "separator_in_tag", "'x|y'"),
        ('[{"id": "a", "label": [{"name": "x"}, {"name": "y"}]}]', {}, "invalid_tag", "row 1"),
        ("id,label\na,x\na,y\n", BAR, "conflicting_labels", "multi_label"),
        ('node_id,label,labels\na,x,"[""y""]"\n', {}, "conflicting_labels", "row 2"),
        (json.dumps(ROWS), {"multi_label": False}, "several_values", "row 1"),
        ("id,label\na,x\n", BAR | {"multi_label": False}, "invalid_option", "label_separator"),
        ('id,label\na,x\nb,"[""\\u0000""]"\n', BAR, "nul_character", "row 3"),
        (f"id,label\na,x|{'y' * 1001}\n", BAR, "limit_exceeded", "max_id_bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refuses_tags_that_are_unclear(labels, options, code, named):
    error = refusal(options, labels=labels)
    assert error.code == code
    assert named in error.detail


def test_limits_and_warnings_count_tags_and_not_lists():
    labels = "id,label,split\na,xx|yy,\nb,xx,\nc,yy|zz,\nd,xx|Xx,test\ne,[],\n"
    warnings = warnings_of(read(BAR, Limits(max_classes=4, max_id_bytes=2), labels=labels))
    assert "tags have only one train label: 'zz'." in warnings["single_label_classes"]
    assert "'Xx'" in warnings["untrained_classes"]
    assert warnings.keys() == {"single_label_classes", "untrained_classes", "similar_labels"}
    assert refusal(BAR, Limits(max_classes=3), labels=labels).code == "limit_exceeded"
    assert "label_separator" in refusal({}, Limits(max_classes=4), labels=labels).detail
    assert "one_tag_each" in warnings_of(read({"label_separator": ";"}, labels=labels))
    assert "mostly_untagged" in warnings_of(read(BAR, labels="id,label\na,x\nb,[]\nc,[]\n"))


def changed(dataset, changes, **options):
    sent = upload("labels", changes) if isinstance(changes, str) else LabelsBody(labels=changes)
    return merge_labels(dataset, sent, Options(**options)).labels.names()


def test_changes_are_read_and_joined_by_the_datasets_separator():
    dataset = read({"label_separator": ";"}, edges=EDGES, labels=json.dumps(ROWS)).dataset
    rows = [{"id": "a", "label": []}, {"id": "b", "label": "z; y"}, {"id": "c", "label": None}]
    assert changed(dataset, [*rows, {"id": "d", "labels": ["x|y"]}]) == ["", "y;z", None, "x|y"]
    assert changed(dataset, "id,label\nd,y/x\n", label_separator="/")[3] == "x;y"
    assert changed(dataset, "id,label\na,y\na,x\n", multi_label=True) == ["x;y", "ui", "", None]
    assert changed(dataset, [{"id": "a", "split": "val"}])[0] == "bug;ui"


def test_a_dataset_of_classes_takes_no_tags_but_one_without_labels_does():
    dataset = read(edges=EDGES, labels="id,label\na,x\n").dataset
    assert changed(dataset, [{"id": "b", "label": ["y"]}, {"id": "c", "label": "y|z"}])[1:3] == [
        "y",
        "y|z",
    ]
    for tags in ([], ["x", "y"]):
        with pytest.raises(InvalidInputError, match="each node has one class"):
            changed(dataset, [{"id": "b", "label": tags}])
    assert changed(read(edges=EDGES).dataset, ROWS) == ["bug|ui", "ui", "", None]


def test_sent_labels_are_stored_as_one_text_for_each_node():
    def stored(sent, **options):
        ids = pa.array(list(LISTS))
        rows = read_sent_labels(sent, ids, Options(**options), Limits(), False, ";").rows
        return [(row["node_id"], row["label"], row["split"]) for row in rows.to_pylist()]

    rows = [{"id": "a", "label": "ui;bug"}, {"id": "b", "labels": ["ui"]}, *ROWS[2:]]
    expected = [("a", "bug;ui", None), ("b", "ui", None), ("c", "", None), ("d", None, None)]
    assert stored(ReviewerLabelsBody(labels=rows)) == expected
    long = upload("labels", "id,label,split\na,ui,\nb,ui,\na,bug,val\nc,[],\nd,,\n")
    assert stored(long, multi_label=True) == [("a", "bug;ui", "val"), *expected[1:]]
