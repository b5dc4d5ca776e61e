"""Tags, in the forms that Python has them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from graphlabel import InvalidInputError, ingest
from graphlabel.client.inputs.uploads import upload_of

IDS = ["a", "b", "c", "d"]
LISTS = [["x", "y"], ["y"], [], None]
MARKS = {"x": [1, 0, 0, None], "y": [1, 1, 0, None]}


def read(labels, **options):
    given = {"nodes": IDS, "features": np.eye(4), "labels": labels}
    with upload_of(given, options) as (files, how):
        uploads = [ingest.Upload(*file) for file in files]
        labels = ingest.read_files(uploads, ingest.Options(**how), ingest.Limits()).dataset.labels
    return labels.names(), labels.separator


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (dict(zip(IDS, LISTS, strict=True)), {}),
        ({"a": {"y", "x"}, "b": np.array(["y"]), "c": set()}, {}),
        ({"a": ["x", "y"], "b": "y", "c": []}, {}),
        ({"a": ("x", "y"), "b": ("y",), "c": ()}, {"multi_label": True}),
        ({"a": "y | x", "b": "y", "c": []}, {"label_separator": "|"}),
        (list(zip(IDS, LISTS, strict=True)), {}),
        ([("a", "x"), ("b", "y"), ("a", "y"), ("c", [])], {"multi_label": True}),
        (LISTS, {}),
        (pd.Series(LISTS, IDS), {}),
        (pd.DataFrame({"id": IDS, "label": LISTS}), {}),
        (pd.DataFrame(MARKS), {}),
        (pd.DataFrame(MARKS, IDS), {}),
        (pd.DataFrame({"ticket": IDS, **MARKS}), {}),
        (pd.DataFrame(MARKS, IDS).dropna().astype(bool), {}),
        (pa.table({"id": IDS, **MARKS, "split": ["train"] * 3 + [None]}), {}),
    ],
)
def test_each_form_gives_the_same_tags(labels, options):
    assert read(labels, **options) == (["x|y", "y", "", None], "|")


def test_lists_of_one_are_tags_too():
    assert read({"a": ["x"], "b": ["y"]}) == (["x", "y", None, None], "|")


def test_where_nobody_wrote_a_zero_an_empty_cell_is_one():
    marks = pd.DataFrame({"x": [1, None, None], "y": [1, 1, None]}, IDS[:3])
    assert read(marks) == (["x|y", "y", None, None], "|")


def test_a_half_filled_row_is_refused():
    with pytest.raises(InvalidInputError, match="Row 1 of `labels`"):
        read(pd.DataFrame({"x": [1, None], "y": [0, 1]}, IDS[:2]))


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ({"a": "x|y", "b": "y,z"}, ["x|y", "y,z"]),
        ({"a": (0, 1), "b": (1, 0)}, ["(0, 1)", "(1, 0)"]),
        (pd.DataFrame({"id": IDS[:2], "spam": [0, 1]}), ["0", "1"]),
        (pd.DataFrame({"id": IDS[:2], "label": [0, 1], "checked": [1, 1]}), ["0", "1"]),
    ],
)
def test_classes_stay_classes(labels, names):
    assert read(labels) == ([*names, None, None], None)
