"""Tags from Python values."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data

from graphlabel import core
from graphlabel.core.data.labels import Split
from graphlabel.core.data.tags import join_tags

PATH = [[0, 1], [1, 2], [2, 3]]
MARKS = [[1, 0, 1], [0, 0, 1], [0, 0, 0]]
WITH_BLANK = np.array([*MARKS, [np.nan] * 3])


@pytest.mark.parametrize(
    ("labels", "separator"),
    [
        ([[2, 0, 2], (2,), set(), None], None),
        ({0: np.array(["0", " 2"]), 1: "2", 2: []}, None),
        (pd.Series([["0", "2"], ["2"], [], np.nan]), None),
        (["2|0", "2|", [], ""], "|"),
        (WITH_BLANK, None),
        ([*MARKS, None], None),
        (torch.tensor(WITH_BLANK), None),
        (sparse.csr_matrix(WITH_BLANK), None),
        (pd.DataFrame(WITH_BLANK[:, ::-1], columns=[2, 1, 0]).astype("Int8"), None),
    ],
)
def test_each_form_gives_the_same_tags(labels, separator):
    found = core.from_arrays(edges=PATH, labels=labels, label_separator=separator).labels
    assert (found.names(), found.separator) == (["0|2", "2", "", None], "|")


def test_one_hot_rows_are_tags_only_if_the_caller_says_so():
    with pytest.raises(core.InvalidInputError, match="label_separator"):
        core.from_arrays(edges=PATH, labels=np.eye(4))
    dataset = core.from_arrays(edges=PATH, labels=np.eye(4), label_separator=";")
    assert (dataset.labels.names(), dataset.labels.separator) == (["0", "1", "2", "3"], ";")


@pytest.mark.parametrize("labels", [np.full((4, 2), 0.5), [[1, np.nan]] * 4, [[["a"]]] * 4])
def test_refuses_what_marks_no_tags(labels):
    with pytest.raises(core.InvalidInputError) as caught:
        core.from_arrays(edges=PATH, labels=labels)
    assert caught.value.code == "invalid_labels"


def test_a_pyg_graph_marks_tags_in_y():
    mask = torch.tensor([True, False, True])
    data = Data(x=torch.eye(3), y=torch.tensor(MARKS), train_mask=mask)
    assert core.from_pyg(data).labels.names() == ["0|2", None, ""]


def test_the_train_tags_leave_out_those_of_other_splits():
    lists = [["a", "b"], ["b", "c"], [], None]
    labels = core.from_arrays(edges=PATH, labels=lists, splits={1: "test"}).labels
    assert (labels.train_classes(), labels.vocabulary()) == (["a", "b"], ["a", "b", "c"])
    matrix = labels.tag_matrix(["b", "a"], labels.in_split(Split.TRAIN))
    assert matrix.toarray().tolist() == [[1, 1], [0, 0], [0, 0], [0, 0]]


@pytest.mark.parametrize(("tags", "separator"), [(["a|b"], "|"), (["a:", "b"], "::")])
def test_refuses_a_list_that_could_not_be_split_again(tags, separator):
    with pytest.raises(core.InvalidInputError, match="separates tags"):
        join_tags(tags, separator)
