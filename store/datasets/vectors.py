"""The vectors of a dataset's text columns, kept for later jobs and for `predict`.

A grown graph inherits the vectors of the graph that it grew from. A row of NaN stands for a text
that is still to be encoded. The key of a related table's vectors changes with its texts, so a
grown graph has those of another or none.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from graphlabel.core.arrays import Bools, Floats
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.text.vectors import TABLE_KEYS
from graphlabel.store.datasets.graph import StoredGraph
from graphlabel.store.errors import NotFoundError, StorageFullError, UnavailableError
from graphlabel.store.files.folder import Folder, new_id

_FINISHED = "vectors"
_ORIGIN = "grown-from"


@dataclass(frozen=True)
class StoredVectors:
    """They lie in the graph's folder, so relabelled datasets share them and they go with it."""

    graph: StoredGraph

    def get(self, key: str) -> Floats | None:
        if key.startswith(TABLE_KEYS):
            return self._of_table(key)
        if (vectors := _stored(self.graph, key)) is not None:
            return vectors
        vectors = self._inherited(key)
        if vectors is not None and not np.isnan(vectors[:, 0]).any():
            # No job will store these, and the graph that they came from may be deleted.
            self[key] = vectors
        return vectors

    def __setitem__(self, key: str, vectors: Floats) -> None:
        # The job has its vectors, so it need not fail because they cannot be kept.
        with suppress(UnavailableError, StorageFullError):
            whole, patch = self.graph.whole, self.graph.patch
            if patch is None or key.startswith(TABLE_KEYS):
                _write(_folder(self.graph.own, key), vectors)
                return
            patched = self.graph.patched_nodes()
            if f"{_FINISHED}.npy" not in whole.files.names_in(_folder(whole, key).path):
                old = vectors[: len(self.graph.nodes().whole.ids)].copy()
                old[patched[patched < len(old)]] = np.nan
                _write(_folder(whole, key), old)
            _write(_folder(patch, key), vectors[patched])

    def _of_table(self, key: str) -> Floats | None:
        kept = [self.graph.own, self.graph.whole]
        origin = _read_origin(self.graph)
        for folder in dict.fromkeys(kept + ([origin[0].own, origin[0].whole] if origin else [])):
            if (vectors := _read(folder, key)) is not None:
                if folder not in kept:
                    self[key] = vectors
                return vectors
        return None

    def _inherited(self, key: str) -> Floats | None:
        """From the nearest ancestor that has them."""
        graph, is_new = self.graph, None
        while origin := _read_origin(graph):
            graph, differs = origin
            if is_new is None:
                is_new = differs
            is_new[: len(differs)] |= differs
            if (vectors := _stored(graph, key)) is not None:
                return _grown(vectors, is_new)
        # An ancestor may have been deleted, but never the graph that a patch lies on.
        if self.graph.patch and is_new is not None:
            is_new[self.graph.patched_nodes()] = True
            if (vectors := _read(self.graph.whole, key)) is not None:
                return _grown(vectors, is_new)
        return None


def write_origin(graph: StoredGraph, grown: Dataset, origin_id: str) -> None:
    """Note which graph this one grew from, and which of its nodes have other texts than there."""
    views, nodes = grown.views, grown.nodes
    if not grown.related and not any(view.texts for view in views.values()):
        return
    differs = np.zeros(nodes, bool)
    earlier = StoredGraph.of(graph.whole.files, origin_id).views(with_columns=True)
    for name, view in views.items():
        for before, after in zip(earlier[name].texts, view.texts, strict=True):
            known = len(before.texts)
            differs[:known] |= np.fromiter(map(str.__ne__, before.texts, after.texts), bool, known)
            differs[known:] = True
    changed = np.flatnonzero(differs).tolist()
    graph.own.write_json(_ORIGIN, {"graph_id": origin_id, "nodes": nodes, "changed": changed})


def _read_origin(graph: StoredGraph) -> tuple[StoredGraph, Bools] | None:
    try:
        origin = graph.own.read_json(_ORIGIN)
    except NotFoundError:
        return None
    differs = np.zeros(origin["nodes"], bool)
    differs[origin["changed"]] = True
    return StoredGraph.of(graph.whole.files, origin["graph_id"]), differs


def _stored(graph: StoredGraph, key: str) -> Floats | None:
    own = _read(graph.own, key)
    if own is None or graph.patch is None:
        return own
    old, patched = _read(graph.whole, key), graph.patched_nodes()
    if old is None:
        return None
    vectors = _grown(old, np.zeros(max(len(old), patched.max(initial=-1) + 1), bool))
    vectors[patched] = own
    return vectors


def _grown(vectors: Floats, is_new: Bools) -> Floats:
    if len(is_new) > len(vectors):
        vectors = np.pad(vectors, ((0, len(is_new) - len(vectors)), (0, 0)))
    vectors[is_new] = np.nan
    return vectors


def _read(graph: Folder, key: str) -> Floats | None:
    try:
        return _folder(graph, key).read_matrix(_FINISHED)
    except NotFoundError:
        return None


def _write(folder: Folder, vectors: Floats) -> None:
    """A file takes its name only when it is whole, as workers may race here or be killed."""
    files, finished, draft = folder.files, f"{_FINISHED}.npy", new_id()
    if finished not in files.names_in(folder.path):
        try:
            folder.write_matrix(draft, vectors)
            if finished not in files.names_in(folder.path):
                files.rename(f"{folder.path}/{draft}.npy", f"{folder.path}/{finished}")
        finally:
            files.remove(f"{folder.path}/{draft}.npy")
    for name in set(files.names_in(folder.path)) - {finished}:
        files.remove(f"{folder.path}/{name}")


def _folder(graph: Folder, key: str) -> Folder:
    return Folder(graph.files, f"{graph.path}/vectors/{key}")
