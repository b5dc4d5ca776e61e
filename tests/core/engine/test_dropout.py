import numpy as np
import pytest
import torch
from scipy import sparse

from graphlabel.core.engine.dropout import NO_DROPOUT, Dropout

ROWS, WIDTH, RUNS, EPOCHS = 1500, 32, 4, 5


def drop_values(ops, mask):
    return ops.dropout(torch.ones(ROWS, RUNS, WIDTH, device=ops.device), mask)


def drop_activations(ops, mask):
    bias = torch.ones(RUNS, WIDTH, device=ops.device)
    return ops.activate(torch.zeros(ROWS, RUNS, WIDTH, device=ops.device), bias, mask)


def drop_stored_entries(ops, mask):
    ones = ops.sparse_matrix(sparse.csr_array(np.ones((ROWS, WIDTH), np.float32)))
    return ones.project(torch.eye(WIDTH, device=ops.device).repeat(RUNS, 1, 1), mask)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.75])
@pytest.mark.parametrize("drop", [drop_values, drop_activations, drop_stored_entries])
def test_masks_have_their_rate_and_are_independent(ops, drop, rate):
    # Keys that differ in one bit are the hardest for the hash to tell apart.
    dropout = Dropout(ops.tensor(np.arange(RUNS, dtype=np.int32)))
    draws = torch.cat([drop(ops, dropout(rate)) for _ in range(EPOCHS)], 1)
    values = draws.transpose(0, 1).flatten(1).cpu().numpy()
    kept, chance = values != 0, 4.5 / np.sqrt(ROWS * WIDTH)

    np.testing.assert_allclose(values[kept], 1 / (1 - rate), 1e-6)
    np.testing.assert_allclose(kept.mean(1), 1 - rate, atol=chance / 2)
    beside_and_below = np.roll(kept[0], 1), np.roll(kept[0], WIDTH)
    correlations = np.corrcoef(np.vstack([kept, *beside_and_below]))
    np.testing.assert_allclose(correlations, np.eye(len(correlations)), atol=chance)


def test_nothing_is_dropped_in_evaluation_or_at_rate_zero():
    assert NO_DROPOUT(0.5) is None
    assert Dropout(torch.zeros(1, dtype=torch.int32))(0) is None
