"""The compiled kernels against the portable operations, forward and backward."""

import contextlib

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from graphlabel.core import TrainingError
from graphlabel.core.engine.cpu import threads
from graphlabel.core.engine.cpu.dense import CompiledDenseMatrix
from graphlabel.core.engine.cpu.ops import CompiledOps
from graphlabel.core.engine.dropout import Mask, Masks
from graphlabel.core.engine.fixed_matrices import propagate
from graphlabel.core.engine.graph import receptive_field
from graphlabel.core.engine.ops import Ops

FORMS = CompiledOps(), Ops(torch.device("cpu"))
# Each side of every boundary between vector widths, and more than one tile.
WIDTHS = st.sampled_from([1, 2, 7, 8, 9, 16, 17, 32, 33, 48, 49, 64, 65, 80, 81, 170])
# For kernels that are slow to compile at each width.
FEW_WIDTHS = st.sampled_from([1, 7, 17, 32, 49, 64, 81])
RATES = st.sampled_from([0, 0.1, 0.5, 0.99])


def for_all_shapes(width=WIDTHS, **more):
    cases = given(
        seed=st.integers(0, 2**16),
        rows=st.sampled_from([1, 2, 3, 5, 9, 70, 300]),
        runs=st.integers(1, 4),
        width=width,
        **more,
    )
    seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)
    return lambda test: seeded(cases(test))


@contextlib.contextmanager
def sharing_every_call():
    with pytest.MonkeyPatch.context() as patch, threads.using_threads(2):
        patch.setattr(threads, "_WORK_WORTH_A_THREAD", 1)
        yield


def uneven_matrix(seed, rows, columns, density=0.1):
    """With empty rows and columns, and a full one of each."""
    random = np.random.default_rng(seed)
    stored = random.random((rows, columns)) < density
    stored[random.integers(rows)] = stored[:, random.integers(columns)] = True
    stored[random.random(rows) < 0.2] = stored[:, random.random(columns) < 0.2] = False
    return sparse.csr_array(stored * random.uniform(-1, 1, stored.shape), dtype=np.float32)


def constant(ops, matrix, dense):
    return ops.dense_matrix(matrix.toarray()) if dense else ops.sparse_matrix(matrix)


def mask_for(seed, runs, rate):
    keys = np.random.default_rng(seed).integers(-(2**31), 2**31, runs, np.int32)
    return Mask(torch.tensor(keys), rate) if rate else None


def assert_forms_agree(seed, function, *shapes):
    """And sharing a call between threads must not change one bit."""

    def output_and_gradients(ops):
        generator = torch.Generator().manual_seed(seed)
        inputs = [torch.randn(shape, generator=generator, requires_grad=True) for shape in shapes]
        output = function(ops, *inputs)
        direction = torch.randn(output.shape, generator=generator)
        return output, *torch.autograd.grad(output, inputs, direction)

    compiled, portable = map(output_and_gradients, FORMS)
    for found, expected in zip(compiled, portable, strict=True):
        tolerance = 2e-5 * max(1, expected.abs().max().item())
        torch.testing.assert_close(found, expected, atol=tolerance, rtol=0)
    with sharing_every_call():
        # Short of denormals, which training threads flush to zero.
        torch.testing.assert_close(output_and_gradients(FORMS[0]), compiled, atol=1e-30, rtol=0)


@for_all_shapes(FEW_WIDTHS, columns=st.sampled_from([1, 4, 90]), rate=RATES, dense=st.booleans())
def test_projection(seed, rows, runs, width, columns, rate, dense):
    matrix = uneven_matrix(seed, rows, columns)

    def project(ops, weights):
        return constant(ops, matrix, dense).project(weights, mask_for(seed, runs, rate))

    assert_forms_agree(seed, project, (runs, columns, width))


@for_all_shapes(
    width=FEW_WIDTHS,
    classes=st.sampled_from([2, 8, 19]),
    rates=st.tuples(RATES, RATES, RATES),
    dense=st.booleans(),
)
def test_perceptron(seed, rows, runs, width, classes, rates, dense):
    matrix = uneven_matrix(seed, rows, 40)
    masks = Masks(*(mask_for(seed + number, runs, rate) for number, rate in enumerate(rates)))
    shapes = {
        "hidden": (runs, 40, width),
        "hidden_bias": (runs, width),
        "output": (runs, width, classes),
        "output_bias": (runs, classes),
    }

    def perceptron(ops, *weights):
        features, named = constant(ops, matrix, dense), dict(zip(shapes, weights, strict=True))
        output = ops.perceptron(features, named, masks)
        detached = {name: values.detach() for name, values in named.items()}
        assert torch.equal(ops.perceptron(features, detached, masks), output)
        return output

    assert_forms_agree(seed, perceptron, *shapes.values())


def test_a_sum_over_many_rows():
    assert_forms_agree(0, lambda ops, values: ops.sum_rows(values), (5000, 3, 7))


@for_all_shapes(hops=st.integers(1, 4), teleport=st.sampled_from([0, 0.1, 1]), whole=st.booleans())
def test_propagation(seed, rows, runs, width, hops, teleport, whole):
    half = uneven_matrix(seed, rows, rows, density=0.01)
    matrix, asked = sparse.csr_array(half + half.T), None if whole else np.arange(0, rows, 4)

    def spread(ops, values):
        field = receptive_field(matrix, asked, hops, ops)
        return propagate(field.steps, values if whole else values[field.nodes], teleport)

    assert_forms_agree(seed, spread, (rows, runs, width))


@for_all_shapes(rate=RATES)
def test_activation(seed, rows, runs, width, rate):
    def activate(ops, values, bias):
        return ops.activate(values, bias, mask_for(seed, runs, rate))

    assert_forms_agree(seed, activate, (rows, runs, width), (runs, width))


@for_all_shapes(rate=RATES, shared=st.booleans())
def test_dropout(seed, rows, runs, width, rate, shared):
    def drop(ops, values):
        return ops.dropout(values, mask_for(seed, runs, rate))

    assert_forms_agree(seed, drop, (rows, 1 if shared else runs, width))


@for_all_shapes(outputs=WIDTHS)
def test_transform(seed, rows, runs, width, outputs):
    shapes = (rows, runs, width), (runs, width, outputs)
    assert_forms_agree(seed, lambda ops, *inputs: ops.transform(*inputs), *shapes)


@for_all_shapes(scale=st.sampled_from([1, 1000]))
def test_softmax_and_cross_entropy(seed, rows, runs, width, scale):
    random = np.random.default_rng(seed)
    targets = torch.tensor(random.integers(width, size=(rows, runs)))
    shares = torch.tensor(random.integers(3, size=(rows, runs)) / rows).float()
    for function in (
        lambda ops, logits: ops.softmax(scale * logits) / scale,
        lambda ops, logits: ops.cross_entropy(scale * logits, targets, shares) / scale,
    ):
        assert_forms_agree(seed, function, (rows, runs, width))


def test_a_matrix_past_32_bit_positions_is_refused():
    huge = CompiledDenseMatrix(torch.zeros(1).expand(2**21, 2**10), FORMS[0])
    with pytest.raises(TrainingError, match="2,147,483,648 values"):
        huge.project(torch.zeros(1, 2**10, 1), mask_for(0, 1, 0.5))


@pytest.mark.parametrize("teleport", [0, 0.1])
def test_all_steps_in_one_call_give_the_bits_of_a_call_for_each(teleport, monkeypatch):
    half = uneven_matrix(0, 200, 200, density=0.01)
    values = torch.randn(200, 9, 10, generator=torch.Generator().manual_seed(0))

    def spread():
        field = receptive_field(sparse.csr_array(half + half.T), np.arange(3), 4, CompiledOps())
        return propagate(field.steps, values[field.nodes], teleport)

    in_one_call = spread()
    monkeypatch.setattr("graphlabel.core.engine.cpu.sparse._ENTRIES_FOR_ONE_CALL", -1)
    assert torch.equal(spread(), in_one_call)
