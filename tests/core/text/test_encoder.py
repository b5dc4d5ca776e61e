import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from graphlabel.core.text.choice import DEFAULT_ENCODER
from graphlabel.core.text.encoder import EncoderUnavailableError, TextEncoder
from graphlabel.core.text.model_files import find_model
from tests.support.texts import TEXTS

ODD_TEXTS = ["?", "Wo ist der Bahnhof? 東京へ行きます", "12 " * 400, " ".join(TEXTS * 40)]


def test_vectors_are_those_of_sentence_transformers_in_any_batch(device):
    from sentence_transformers import SentenceTransformer

    texts = TEXTS + ODD_TEXTS
    plain = SentenceTransformer(str(find_model(DEFAULT_ENCODER).folder), device="cpu")
    expected = plain.encode(texts, normalize_embeddings=True)
    encoder = TextEncoder.load(DEFAULT_ENCODER, device=device, threads=2)
    for vectors in (encoder.encode(texts), np.vstack([encoder.encode([each]) for each in texts])):
        assert vectors.dtype == np.float32
        np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
        assert (vectors * expected).sum(1).min() > 0.999


def test_empty_cells_are_zeros_and_repeats_are_equal(encoder):
    vectors = encoder.encode(["", "a cat", " \n", "a dog", "a cat ", "half of \ud83d a pair"])
    assert vectors.any(1).tolist() == [False, True, False, True, True, True]
    assert (vectors[1] == vectors[4]).all()
    assert encoder.encode([]).shape == (0, 384)
    assert not encoder.encode([""]).any()


def test_only_the_start_of_a_long_cell_counts(encoder):
    start = "a long story " * 300
    first, second = encoder.encode([start + "cats " * 10**6, start + "dogs " * 10**6])
    assert (first == second).all()


def test_progress_rises_to_one_and_can_stop_the_work(encoder):
    texts = [f"{text} {number}" for text in TEXTS for number in range(10)]
    heard = []
    encoder.encode(texts, heard.append)
    assert len(heard) > 1
    assert (heard, heard[-1]) == (sorted(heard), 1)
    with pytest.raises(ZeroDivisionError):
        encoder.encode(texts, lambda _: 1 / 0)


def test_a_prefix_that_the_model_declares_is_used(encoder, model_folder):
    path = model_folder / "config_sentence_transformers.json"
    path.write_text(json.dumps({"prompts": {"query": "query: ", "passage": "passage: "}}))
    (prefixed,) = TextEncoder.load(str(model_folder)).encode(["a cat"])
    by_hand, bare = encoder.encode(["query: a cat", "a cat"]) @ prefixed
    assert by_hand > 0.999 > bare


def test_a_folder_s_revision_follows_its_content(model_folder):
    revision = find_model(str(model_folder)).revision
    moved = model_folder.rename(model_folder.with_name("moved"))
    (moved / "README.md").write_text("Notes do not count.")
    assert find_model(str(moved)).revision == revision
    (moved / "sentence_bert_config.json").write_text('{"max_seq_length": 64}')
    assert find_model(str(moved)).revision != revision


def test_pickled_weights_are_refused(model_folder):
    (model_folder / "model.safetensors").rename(model_folder / "pytorch_model.bin")
    with pytest.raises(EncoderUnavailableError, match="pickles are never read"):
        TextEncoder.load(str(model_folder))


def test_a_model_s_own_code_is_not_run(model_folder):
    (model_folder / "own.py").write_text(f"open({str(model_folder / 'ran')!r}, 'w')")
    modules = json.loads((model_folder / "modules.json").read_text())
    modules[-1]["type"] = "own.Layer"
    (model_folder / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(EncoderUnavailableError):
        TextEncoder.load(str(model_folder))
    assert not (model_folder / "ran").exists()


WITH_A_SILENT_HUB = """
from graphlabel.core.text import choice, model_files
from graphlabel.core.text.encoder import EncoderUnavailableError, TextEncoder

model_files._HUB_PATIENCE_SECONDS = 0.2
print(model_files.find_model(choice.DEFAULT_ENCODER).revision)
try:
    TextEncoder.load("not/on-disk")
except EncoderUnavailableError as error:
    print(error.code)
"""


def test_only_a_model_that_is_not_on_disk_needs_the_hub():
    revision = find_model(DEFAULT_ENCODER).revision
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}", "no_proxy": "*"}
        command = [sys.executable, "-c", WITH_A_SILENT_HUB]
        printed = subprocess.check_output(command, env=os.environ | hub, text=True)
    assert printed.split() == [revision, "text_encoder_unavailable"]
