"""A pretrained sentence encoder at one revision. It stays loaded for the next job."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Self
from weakref import WeakSet

import numpy as np

from graphlabel.core.arrays import Floats
from graphlabel.core.errors import GraphLabelError
from graphlabel.core.text.footprint import LIBRARY_BYTES
from graphlabel.core.text.model_files import ModelFiles, find_model

if TYPE_CHECKING:
    from graphlabel.core.engine.sentence_model import SentenceModel

_loaded: "WeakSet[SentenceModel]" = WeakSet()
_loading = threading.Lock()


class EncoderUnavailableError(GraphLabelError):
    def __init__(self, detail: str) -> None:
        super().__init__("text_encoder_unavailable", detail)


@dataclass(frozen=True)
class TextEncoder:
    name: str
    revision: str
    model: "SentenceModel"
    threads: int

    @classmethod
    def load(
        cls, name: str, revision: str | None = None, device: str = "cpu", threads: int = 1
    ) -> Self:
        """`name` is a folder, or a model on the hub. Without a `revision`, any one will do."""
        try:
            files = find_model(name, revision)
            with _loading:
                return cls(name, files.revision, _load_once(files, device), threads)
        except MemoryError:
            raise
        except Exception as error:  # The hub, the disk and the model's own files can each fail.
            wanted = f"{name!r} at revision {revision}" if revision else repr(name)
            cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
            detail = f"The text encoder {wanted} could not be loaded: {cause}."
            raise EncoderUnavailableError(detail) from error

    def encode(
        self, texts: Sequence[str], progress: Callable[[float], None] = lambda _: None
    ) -> Floats:
        """A float32 unit row for each text, and zeros for an empty one."""
        positions = {"": -1}
        rows = [positions.setdefault(self._readable(text), len(positions) - 1) for text in texts]
        distinct = list(positions)[1:]
        encoded = self.encode_distinct(distinct, progress)
        if len(distinct) == len(rows):
            return encoded
        return np.vstack([encoded, np.zeros(self.model.dimensions, np.float32)])[rows]

    def encode_distinct(self, texts: Sequence[str], progress: Callable[[float], None]) -> Floats:
        """For texts that are already readable, and not empty."""
        characters, characters_done = sum(map(len, texts)), 0

        def count(more: int) -> None:
            nonlocal characters_done
            characters_done += more
            progress(characters_done / characters)

        return self.model.encode(texts, self.threads, count)

    def _readable(self, text: str) -> str:
        """The start of a text, without the lone surrogates that a tokenizer refuses."""
        start = text.lstrip()[: self.model.most_characters]
        return start.encode(errors="replace").decode().rstrip()


def memory_of_loaded_encoders() -> int:
    """The bytes that this process keeps between jobs on purpose."""
    with _loading:
        weights = sum(model.weight_bytes for model in _loaded)
    # Weights in half precision were read in full precision, and the allocator may keep both.
    return LIBRARY_BYTES + 3 * weights if weights else 0


@lru_cache(maxsize=2)
def _load_once(files: ModelFiles, device: str) -> "SentenceModel":
    # Imported here because it takes seconds, which a job without text should not wait.
    from graphlabel.core.engine.sentence_model import SentenceModel

    _loaded.add(model := SentenceModel(files.folder, device))
    return model
