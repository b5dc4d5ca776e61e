"""A card that cannot run torch's kernels, or that runs out of memory."""

import numpy as np
import pytest
import torch

from graphlabel.core import InvalidInputError, label
from graphlabel.core.engine.devices import device_memory, ops_for, run_on
from graphlabel.core.engine.diffusion import Diffusion
from graphlabel.core.engine.gpu.shortage import is_out_of_device_memory
from graphlabel.core.features.neighbors.search import nearest
from graphlabel.core.features.products import product
from graphlabel.core.text.encoder import TextEncoder
from tests.support.graphs import awkward_adjacency, planted_dataset, random_features
from tests.support.pretend_card import MEMORY
from tests.support.texts import TEXTS, ticket_dataset

SPEC = {"method": "supervised", "model": {"name": "gcn", "hidden": 64, "epochs": 3}, "runs": 8}
VALUES = random_features(60, 64, 1).toarray()
FULL = [
    "CUDA error: out of memory\nCUDA kernel errors might be asynchronously reported",
    "CUDA driver error: out of memory",
    "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
    "CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`",
    "cusolver error: CUSOLVER_STATUS_INTERNAL_ERROR, when calling `cusolverDnCreate(handle)`",
    "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED",
    "CUDA error: insufficient resources when calling `cusparseSpMM(handle, opA, opB)`",
]
NO_KERNELS = "CUDA error: no kernel image is available for execution on the device"


def remedy(warnings):
    (warning,) = warnings
    assert warning.code == "gpu_memory_short"
    return warning.detail


@pytest.mark.parametrize("message", FULL)
def test_each_form_of_a_full_card_is_recognised(message):
    assert is_out_of_device_memory(RuntimeError(message))


@pytest.mark.parametrize("error", [RuntimeError(NO_KERNELS), MemoryError(), ValueError(FULL[0])])
def test_other_errors_are_not(error):
    assert not is_out_of_device_memory(error)


def test_an_old_card_leaves_auto_to_the_cpu_and_is_named_if_it_was_asked_for(pretend_card, caplog):
    assert (device_memory("auto"), device_memory("cpu")) == (MEMORY, None)
    pretend_card.largest_tensor, pretend_card.error_when_full = 0, lambda: RuntimeError(NO_KERNELS)
    result = label(planted_dataset(60), SPEC)
    (warning,) = result.warnings
    assert (result.device, warning.code, device_memory("auto")) == ("cpu", "gpu_unusable", None)
    assert NO_KERNELS in warning.detail
    assert NO_KERNELS in caplog.text
    with pytest.raises(InvalidInputError, match=r"no kernel image.*driver 580.*7\.5") as raised:
        ops_for("cuda")
    assert raised.value.code == "device_unavailable"


@pytest.mark.parametrize("error", [torch.OutOfMemoryError, RuntimeError])
def test_fewer_runs_train_at_once_with_the_same_answers(pretend_card, error):
    roomy = label(planted_dataset(60), SPEC, device="cuda")
    pretend_card.largest_tensor, pretend_card.error_when_full = 40_000, lambda: error(FULL[2])
    cramped = label(planted_dataset(60), SPEC, device="cuda")
    assert cramped.device == "cuda"
    assert "fewer runs" in remedy(cramped.warnings)
    np.testing.assert_allclose(cramped.probabilities, roomy.probabilities, atol=1e-4)


@pytest.mark.parametrize("largest", [0, 10_000])
def test_a_job_whose_one_run_does_not_fit_runs_on_the_cpu(pretend_card, largest):
    pretend_card.largest_tensor = largest
    result, on_cpu = (label(planted_dataset(60), SPEC, device=each) for each in ("cuda", "cpu"))
    assert (result.device, [each.code for each in result.warnings]) == ("cpu", ["gpu_too_small"])
    np.testing.assert_array_equal(result.probabilities, on_cpu.probabilities)


@pytest.mark.parametrize(
    ("work", "largest", "words"),
    [
        (lambda ops: Diffusion(awkward_adjacency(), ops, 1)(VALUES, 3, 0.1), 4000, "fewer columns"),
        (lambda ops: nearest(None, VALUES[:, :4], 3)[0], 4000, "fewer rows"),
        (lambda ops: product(VALUES, VALUES.T), 4000, "ran on the CPU"),
    ],
)
def test_other_work_is_cut_up_or_left_to_the_host(pretend_card, work, largest, words):
    pretend_card.largest_tensor = largest
    found, warnings = run_on("cuda", work)
    assert words in remedy(warnings)
    np.testing.assert_allclose(found, run_on("cpu", work)[0], atol=1e-5)


def test_fewer_texts_are_encoded_at_once_and_each_is_counted_once(
    pretend_card, tiny_encoder, monkeypatch
):
    monkeypatch.setattr("graphlabel.core.engine.sentence_model._TOKENS_IN_A_BATCH", {"cuda": 128})
    encoder, heard = TextEncoder.load(tiny_encoder, device="cuda:0"), []
    expected = encoder.encode(TEXTS)
    pretend_card.largest_tensor = 3000
    found, warnings = run_on("cuda", lambda ops: encoder.encode(TEXTS, heard.append))
    assert "fewer texts" in remedy(warnings)
    assert max(heard) == 1
    np.testing.assert_allclose(found, expected, atol=5e-3)


def test_an_encoder_that_does_not_fit_is_not_given_up(pretend_card, tiny_encoder):
    pretend_card.largest_tensor = 100
    result = label(
        ticket_dataset(), {"text_encoder": tiny_encoder, "effort": "fast"}, device="cuda"
    )
    assert (result.device, result.text_encoder.encoded_cells) == ("cpu", 12)
    assert result.warnings[-1].code == "gpu_too_small"
