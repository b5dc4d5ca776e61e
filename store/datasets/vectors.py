"""The vectors of a dataset's text columns, kept for later jobs and for `predict`."""

from contextlib import suppress
from dataclasses import dataclass

from graphlabel.core.arrays import Floats
from graphlabel.store.errors import NotFoundError, StorageFullError, UnavailableError
from graphlabel.store.files.folder import Folder, new_id

_FINISHED = "vectors"


@dataclass(frozen=True)
class StoredVectors:
    """They lie in the graph's folder, so relabelled datasets share them and they go with it."""

    graph: Folder

    def get(self, key: str) -> Floats | None:
        try:
            return self._folder(key).read_matrix(_FINISHED)
        except NotFoundError:
            return None

    def __setitem__(self, key: str, vectors: Floats) -> None:
        """A file takes its name only when it is whole, as workers may race here or be killed."""
        folder, draft = self._folder(key), new_id()
        files, finished = folder.files, f"{_FINISHED}.npy"
        # The job has its vectors, so it need not fail because they cannot be kept.
        with suppress(UnavailableError, StorageFullError):
            try:
                folder.write_matrix(draft, vectors)
                if finished not in files.names_in(folder.path):
                    files.rename(f"{folder.path}/{draft}.npy", f"{folder.path}/{finished}")
            finally:
                files.remove(f"{folder.path}/{draft}.npy")
            for name in set(files.names_in(folder.path)) - {finished}:
                files.remove(f"{folder.path}/{name}")

    def _folder(self, key: str) -> Folder:
        return Folder(self.graph.files, f"{self.graph.path}/vectors/{key}")
