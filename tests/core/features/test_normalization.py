import numpy as np
import pytest
from scipy import sparse

from graphlabel.core.arrays import to_dense
from graphlabel.core.data.dataset import View
from graphlabel.core.features.normalization import Scaler, normalize


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("mode", "values", "expected"),
    [
        ("none", [[1, 5], [3, 5]], [[1, 5], [3, 5]]),
        ("rows", [[1, -3], [0, 0]], [[0.25, -0.75], [0, 0]]),
        ("auto", [[1, 0.1], [3, 0.1]], [[-1, 0], [1, 0]]),
        ("auto", [[-3e38], [3e38]], [[-1], [1]]),
        ("auto", [[1, 1], [0, 1]], [[1, 1], [0, 1]]),
        ("auto", [[7, 0, 0], [0, 2, 0]], [[7, 0, 0], [0, 2, 0]]),
    ],
)
def test_the_values_and_not_their_storage_decide(kind, mode, values, expected):
    found = normalize(View(kind(np.array(values, np.float32))), mode)
    assert found.dtype == np.float32
    np.testing.assert_allclose(to_dense(found), expected, atol=1e-6)


def test_missing_rows_do_not_count_and_new_rows_are_scaled_alike():
    view = View(np.array([[2], [0], [4]], np.float32), missing=np.array([1]))
    scaler = Scaler.fit(view, "auto")
    assert scaler.apply(view).tolist() == [[-1], [0], [1]]
    assert scaler.apply(View(np.array([[5]], np.float32))).tolist() == [[2]]
