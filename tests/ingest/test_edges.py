import json

import numpy as np
import pytest

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import Options, read_files
from tests.support.exports import saved
from tests.support.ingesting import edges_of, read, refusal, upload, warnings_of

PATH = {("1", "2"): 1, ("2", "3"): 1}
NAMED_PATH = {("ann", "bo"): 1, ("bo", "cy"): 1}


ONE_PATH = [
    "1,2\n2,3",
    "  1   2\n  2\t3  \n",
    "From,To\n1,2\n2,3\n",
    "person,friend\n1,2\n2,3\n",
    "source, target\n1, 2\n2, 3\n",
    "source ,target \n1,2\n2,3\n",
    "source,target,\n1,2,\n2,3,\n,,\n",
    "source,target\n1,2,\n2,3,\n",
    "source,target\n1,2\n   \n2,3\n",
    "source,target\n1,2\nsource,target\n2,3\n",
    "source,target\n1,2\n#3,4\n# see, below\n2,3\n",
    "sep=;\nsource;target\n1;2\n2;3\n",
    "Friends,\n,\nsource,target\n1,2\n2,3\n",
    "Exported by,Ann\nRows,2\n\nsource,target\n1,2\n2,3\n",
    "Edge list\nsource target\n1 2\n2 3\n",
    "Our edge list\n1,2\n2,3\n",
    "% sym unweighted\n% 2 3 3\n1 2 \n2 3 \n",
    "# Directed graph\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n",
    '"","from","to"\n"1",1,2\n"2",2,3\n',
    '"from" "to"\n"1" 1 2\n"2" 2 3\n',
    ",0,1\n0,1,2\n1,2,3\n",
    '"","V1","V2"\n"1",1,2\n"2",2,3\n',
    "0,1,2\n1,2,1.0\n2,3,1.0\n",
    saved(np.savetxt, [[1, 2], [2, 3]]),
    ",a,b\n0,1,2\n1,2,3\n",
    "Source,Target,Type,Id,Label,timeset,Weight\n1,2,Undirected,0,,,1\n2,3,Undirected,1,,,1\n",
    "source,target,distance\n1,2,40\n2,3,50\n",
    "1 2 knows\n2 3 likes\n",
    "1 2 {}\n2 3 {'since': 2020, 'kind': 'a b'}\n",
    "[[1, 2], [2.0, 3]]",
    '{"1": [2], "2": [3]}',
    '{"source": [1, 2], "target": [2, 3]}',
    '{"columns": ["source", "target"], "index": [0, 1], "data": [[1, 2], [2, 3]]}',
    ";1;2;3\n1;0;1;0\n2;1;0;1\n3;0;1;0\n",
    "```csv\nsource,target\n1,2\n2,3\n```\n",
]


@pytest.mark.parametrize("text", ONE_PATH)
def test_spellings_of_one_path(text):
    ingested = read(edges=text)
    assert edges_of(ingested) == PATH
    assert ingested.dataset.node_ids == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"edges": "ann,bo\nbo,cy\n"}, NAMED_PATH),
        ({"edges": "person,friend\nann,bo\nbo,cy\n"}, NAMED_PATH),
        ({"edges": f"{'a' * 400}1,b\nb,d"}, {(f"{'a' * 400}1", "b"): 1, ("b", "d"): 1}),
        ({"edges": "a,b\nc,d\n"}, {("a", "b"): 1, ("c", "d"): 1}),
        ({"edges": "node1,node2\nnode3,node4\n"}, {("node1", "node2"): 1, ("node3", "node4"): 1}),
        ({"edges": "source,target\nsource,sink\n"}, {("sink", "source"): 1}),
        ({"edges": "#py,#go\n#go,#c\n"}, {("#go", "#py"): 1, ("#c", "#go"): 1}),
        ({"edges": "Ann Lee,Bo Yi\nBo Yi,Cy Wu"}, {("Ann Lee", "Bo Yi"): 1, ("Bo Yi", "Cy Wu"): 1}),
        (
            {"edges": "di,ed\nann,bo\nbo,cy\n", "labels": "id,label\ndi,cat\n"},
            NAMED_PATH | {("di", "ed"): 1},
        ),
    ],
)
def test_a_header_is_told_from_data(parts, expected):
    assert edges_of(read(**parts)) == expected


def test_a_guessed_header_is_a_warning_that_the_option_settles():
    text = "person,friend\nann,bo\nbo,cy\n"
    assert "header" in warnings_of(read(edges=text))["header_guessed"]
    assert ("friend", "person") in edges_of(read({"header": False}, edges=text))


def test_ids_are_text():
    assert read(edges="007,7\n7,NA\n0,8369").dataset.node_ids == ["0", "7", "NA", "007", "8369"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1 2 2.5\n", {}),
        ("1 2 {'weight': np.float64(2.5)}\n", {}),
        ("u,v,Weight\n1,2,2.5\n", {}),
        ("source;target;weight\n1;2;2,5\n", {}),
        ('source,target,weight\n1,2,"2,5"\n', {}),
        ("# source target weight\n1 2 2.5\n", {}),
        ("source,target,weight\n1,2,1\n1,2,1.5\n2,1,2\n", {}),
        ("source,target,weight\n1,2,1\n1,2,2.5\n", {"repeated_edges": "max"}),
        ("w,a,b\n2.5,1,2\n", {"weight_column": "w"}),
        ("x,2.5,1,2\n", {"source_column": 2, "target_column": -1, "weight_column": 1}),
    ],
)
def test_weights(text, options):
    assert edges_of(read(options, edges=text)) == {("1", "2"): 2.5}


@pytest.mark.parametrize("odd", ["7", "007", "12345678901"])
def test_a_long_list_of_numbered_nodes_keeps_its_spelling(odd):
    rows = "".join(f"{node},0\n" for node in range(1, 11_000))
    ids = read(edges=f"{rows}{odd},1\n").dataset.node_ids
    assert set(ids) == {odd, *map(str, range(11_000))}


def test_times_in_place_of_weights_are_a_warning():
    text = "1 2 1082040961\n2 3 1082155839\n"
    assert "ignore_columns" in warnings_of(read(edges=text))["suspicious_weights"]
    assert edges_of(read({"ignore_columns": [2]}, edges=text)) == PATH


def test_merging_and_dropping_are_reported():
    ingested = read(edges="source,target,weight\n1,2,1\n1,2,1\n2,1,1\n3,3,1\n1,3,0\n2,3,\n")
    assert edges_of(ingested) == {("1", "2"): 2, ("2", "3"): 1}
    assert warnings_of(ingested).keys() >= {
        "repeated_edges_merged",
        "reciprocal_edges_merged",
        "self_loops_dropped",
        "zero_weights_dropped",
        "missing_values",
    }


def test_an_edge_to_an_unknown_node_leaves_the_other_weights_their_own():
    ingested = read(edges="source,target,weight\na,z,9\na,b,2\nb,c,3", nodes="id,x\na,1\nb,2\nc,6")
    assert edges_of(ingested) == {("a", "z"): 9, ("a", "b"): 2, ("b", "c"): 3}
    assert "'z'" in warnings_of(ingested)["missing_features"]


@pytest.mark.parametrize("array", [[[1, 2], [2, 3], [1, 1]], [[1, 2, 1], [2, 3, 1]]])
def test_arrays_of_pairs_either_way_up(array):
    assert edges_of(read(edges=saved(np.save, np.array(array)))) == PATH


def test_each_file_is_a_relation_with_options_of_its_own():
    files = [upload("edges", "a,b,km\n1,2,4\n", name) for name in ("road.csv", "rail.v2.tsv.gz")]
    options = {
        "source_column": "a",
        "target_column": "b",
        "files": {"road.csv": {"weight_column": "km"}},
    }
    relations = read_files(files, Options(**options)).dataset.relations
    assert {name: matrix[0, 1] for name, matrix in relations.items()} == {"road": 4, "rail.v2": 1}


@pytest.mark.parametrize(
    ("edges", "code", "named"),
    [
        ("source,target,weight\n1,2,1\n\n2,3,-inf\n", "invalid_weight", "row 4, column 'weight'"),
        ("source,target,weight\n1,2,heavy\n", "invalid_weight", "'heavy'"),
        ("source,target,weight\n1,2,inf\n", "invalid_weight", "row 2"),
        ("source,target,weight\n1,2,1e39\n", "invalid_weight", "row 2"),
        ("source,target,weight\n1,2,3e38\n1,2,3e38\n", "invalid_weight", "edges.dat"),
        (saved(np.save, -np.eye(4)), "invalid_weight", "row 0"),
        ("# note\nsource,target\n1,2\n2,3,4\n3,4\n", "ragged_row", "row 4"),
        ("source,target\n1,2\n3\n3,4\n", "ragged_row", "row 3"),
        ("source,target\n1,2,5\n2,3,5\n", "ragged_row", "row 2"),
        ("1\n2,3\n3,4\n", "ragged_row", "row 1"),
        ("ann,bo,cy,di\nbo,cy\ncy,di\n", "ragged_row", "row 1"),
        ('source,target\n1,"2\n2,3\n', "unclosed_quote", "row 2"),
        ("source,target\n1,\n", "missing_id", "row 2, column 'target'"),
        ("source,target\n1,2\n1,a\0\n", "nul_character", "row 3"),
        (json.dumps([["a", "b\0"]]), "nul_character", "row 1"),
        ("target,weight\n1,2\n", "unknown_columns", "source_column"),
        ("a,b,c\n1,2,3\n", "unknown_columns", "source_column"),
        ("0 1 2 3 4 5 6\n1 2 3 4 5 6 0\n", "unknown_columns", "a row for each edge"),
        (":START_ID(Person),:END_ID(Film)\n1,1\n", "ambiguous_ids", "prefix"),
        ("source;target;weight\n1;2;1.234\n", "ambiguous_number", "decimal"),
        ("# a\nb 1\n# b\nc 1\n# c\nd 2\n", "unknown_format", "LGL"),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n", "unknown_format", "Markdown"),
        ("", "empty_file", "edges.dat"),
        ("# nothing\n", "empty_file", "edges.dat"),
        ("source,target\n", "empty_dataset", "edges.dat"),
    ],
)
def test_refusals_name_the_cause(edges, code, named):
    error = refusal(edges=edges)
    assert error.code == code
    assert named in error.detail


def test_tabs_separate_names_that_hold_commas():
    ingested = read(edges="Smith, J\tLee, K\nLee, K\tWu, A\n")
    assert edges_of(ingested) == {("Lee, K", "Smith, J"): 1, ("Lee, K", "Wu, A"): 1}


def test_the_sizes_in_a_matrix_market_file_without_its_banner_are_not_an_edge():
    with pytest.raises(InvalidInputError, match="banner"):
        read_files([upload("edges", "3 3 2\n1 2 1\n2 3 1\n", "cites.mtx")], Options())
