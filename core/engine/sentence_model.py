"""A sentence-transformers model, run in batches that waste little on padding."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device
from transformers.utils import logging

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.engine.gpu.shortage import (
    DeviceMemoryError,
    in_smaller_parts,
    is_out_of_device_memory,
)

# On a CPU, a batch's activations should stay in the core's cache.
_TOKENS_IN_A_BATCH = {"cpu": 512, "cuda": 32_768}
TEXTS_SORTED_TOGETHER = 8192
_MOST_TOKENS = 512
# Twice what a token usually covers, so that the cut seldom takes what the model would read.
_CHARACTERS_FOR_A_TOKEN = 10
_PROMPT_NAMES = ("classification", "Classification", "query")
_PROBES = (
    "Yes",
    "My card was declined twice, and nobody has answered my e-mail of 3 May.",
    "Wie spät ist es? ¿Dónde está la estación? 東京 SELECT * FROM t WHERE x < 0.5;",
)
_LEAST_AGREEMENT = 0.9997

# oneDNN, and torch around it, keep a kernel for each of 1,024 shapes: 300 MB on texts of all
# lengths. Batches come sorted, so a few are as fast.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")


class SentenceModel:
    """Threads may share one."""

    def __init__(self, folder: Path, device: str) -> None:
        self._device = torch.device(device)
        self._tokenizing = threading.Lock()
        try:
            self._prepare(folder, device)
        except RuntimeError as error:
            if is_out_of_device_memory(error):
                raise DeviceMemoryError(str(error)) from None
            raise

    def _prepare(self, folder: Path, device: str) -> None:
        self._model = _load(folder, device)
        prompts = self._model.prompts
        names = (self._model.default_prompt_name, *_PROMPT_NAMES)
        self._prompt = next((prompts[name] for name in names if name and prompts.get(name)), None)
        exact = self._forward(_PROBES)
        self.dimensions: int = exact.shape[1]
        if half := _fast_half_precision(self._device):
            self._model.to(half)
            # Vectors from different machines are mixed, so a model must bear the rounding.
            if not (self._forward(_PROBES) * exact).sum(1).min() >= _LEAST_AGREEMENT:
                self._model = _load(folder, device)

    @property
    def weight_bytes(self) -> int:
        return sum(weights.nbytes for weights in self._model.parameters())

    @property
    def most_characters(self) -> int:
        """A text may be cut to this length before it is given to `encode`."""
        return _CHARACTERS_FOR_A_TOKEN * int(self._model.max_seq_length)

    def encode(self, texts: Sequence[str], threads: int, done: Callable[[int], None]) -> Floats:
        """Unit rows. `done` hears the characters of each batch, and may raise to stop the rest."""
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        is_done = np.zeros(len(texts), bool)

        def encode_batch(rows: Ints) -> Ints:
            vectors[rows] = self._forward([texts[row] for row in rows])
            return rows

        def encode_the_rest(rows: Ints, lengths: Ints, most_tokens: int) -> None:
            left = ~is_done[rows]
            batches = _batches(rows[left], lengths[left], most_tokens)
            for batch in pool.map(encode_batch, batches):
                is_done[batch] = True
                done(sum(len(texts[row]) for row in batch))

        # Two threads keep a GPU busy: one tokenises while the other waits for it.
        with _batch_workers(threads if self._device.type == "cpu" else 2) as pool:
            for start in range(0, len(texts), TEXTS_SORTED_TOGETHER):
                lengths = self._count_tokens(texts[start : start + TEXTS_SORTED_TOGETHER])
                in_smaller_parts(
                    partial(encode_the_rest, start + np.arange(len(lengths)), lengths),
                    _TOKENS_IN_A_BATCH[self._device.type],
                    "fewer texts were encoded at once",
                )
        return vectors

    def _count_tokens(self, texts: Sequence[str]) -> Ints:
        with self._tokenizing:
            tokens = self._model.tokenizer(
                list(texts),
                truncation=True,
                max_length=self._model.max_seq_length,
                return_attention_mask=False,
                return_token_type_ids=False,
            )
        return np.array([len(ids) for ids in tokens["input_ids"]])

    def _forward(self, texts: Sequence[str]) -> Floats:
        with self._tokenizing:
            features = self._model.preprocess(list(texts), prompt=self._prompt)
        with torch.inference_mode():
            pooled = self._model(batch_to_device(features, self._device))["sentence_embedding"]
            return torch.nn.functional.normalize(pooled.float()).cpu().numpy()


def _load(folder: Path, device: str) -> SentenceTransformer:
    # Its bar for loading weights would break into a service's log.
    logging.disable_progress_bar()
    model = SentenceTransformer(
        str(folder),
        device=device,
        local_files_only=True,
        trust_remote_code=False,
        model_kwargs={"use_safetensors": True, "dtype": torch.float32},
    )
    model.max_seq_length = min(model.max_seq_length or _MOST_TOKENS, _MOST_TOKENS)
    return model.eval()


def _fast_half_precision(device: torch.device) -> torch.dtype | None:
    if device.type == "cuda":
        return torch.float16
    # Without these instructions bfloat16 is emulated, which is slower than float32.
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else None


@contextmanager
def _batch_workers(count: int) -> Iterator[ThreadPoolExecutor]:
    """Each takes whole batches on one core, so that no core spins while it waits for another."""
    torch_threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(torch_threads)


def _batches(rows: Ints, lengths: Ints, most_tokens: int) -> Iterator[Ints]:
    """Rows of like length, the longest first, with at most `most_tokens` once they are padded."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        size = max(1, most_tokens // max(1, int(lengths[order[0]])))
        yield rows[order[:size]]
        order = order[size:]
