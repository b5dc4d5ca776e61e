"""Finding an encoder's files: in a folder, in the hub's cache on disk, or else on the hub."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path

# Settings, vocabularies and weights. No code and no pickle is among them.
_NEEDED = [
    "modules.json",
    "config.json",
    "*/config.json",
    "config_sentence_transformers.json",
    "*sentence_*_config.json",
    "*tokenizer*.json",
    "*special_tokens_map.json",
    "*added_tokens.json",
    "*vocab.*",
    "*merges.txt",
    "*.model",
    "*.safetensors",
    "*.safetensors.index.json",
]
_NOT_NEEDED = ["onnx/*", "openvino/*", ".*"]
_HUB_PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    revision: str
    """The commit on the hub, or a hash of a folder's content."""


def find_model(name: str, revision: str | None = None) -> ModelFiles:
    """What is on disk is used as it is. The hub is asked only for what is not."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        found = ModelFiles(folder.resolve(), _content_hash(folder.resolve()))
    elif name.startswith(("/", ".", "~")):
        raise FileNotFoundError("There is no such folder.")
    else:
        snapshot = _snapshot(name, revision)
        found = ModelFiles(snapshot, snapshot.name)
    if revision not in (None, found.revision):
        raise ValueError("The folder's content has changed.")
    if _lacks_safetensors(found.folder):
        raise ValueError("Its weights are not in safetensors files, and pickles are never read.")
    return found


def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import model_info, snapshot_download

    def snapshot(*, offline: bool) -> Path:
        return Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=_NEEDED,
                ignore_patterns=_NOT_NEEDED,
                local_files_only=offline,
            )
        )

    # A download that was cut short counts as not found, and is taken up again below.
    with suppress(FileNotFoundError):
        if not _lacks_safetensors(on_disk := snapshot(offline=True)):
            return on_disk
    # The download itself would wait for ever on a network that drops packets.
    model_info(name, revision=revision, timeout=_HUB_PATIENCE_SECONDS)
    return snapshot(offline=False)


def _lacks_safetensors(folder: Path) -> bool:
    """A pickle with safetensors beside it does no harm, as those are read in its place."""
    with_pickles = {path.parent for path in folder.rglob("pytorch_model*.bin")}
    with_safetensors = {path.parent for path in folder.rglob("model*.safetensors")}
    return not with_safetensors or not with_pickles <= with_safetensors


def _content_hash(folder: Path) -> str:
    def is_needed(name: str) -> bool:
        matches = (any(fnmatch(name, each) for each in group) for group in (_NEEDED, _NOT_NEEDED))
        return tuple(matches) == (True, False)

    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    stats = {name: (folder / name).stat() for name in sorted(filter(is_needed, names))}
    stamps = tuple((name, stat.st_size, stat.st_ctime_ns) for name, stat in stats.items())
    return _hash_files(folder, stamps)


@lru_cache(maxsize=16)
def _hash_files(folder: Path, stamps: tuple[tuple[str, int, int], ...]) -> str:
    """The sizes and times are there so that files are read again only when they change."""
    digest = hashlib.sha256()
    for name, _, _ in stamps:
        with (folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"
