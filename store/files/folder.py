"""The formats of stored files: JSON, NumPy, Arrow and Parquet. Nothing is pickled."""

import json
import re
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from graphlabel.core.arrays import Floats, Ints
from graphlabel.store.errors import SetupError
from graphlabel.store.files.storage import Files

FORMAT = 1
"""The layout of a folder, kept in its manifest. Raise it when a reader would misread a folder."""
BATCH_ROWS = 16_384
_BYTES_WORTH_A_SEEK = 2**18


def new_id() -> str:
    """An id that also names folders. It begins with the time, which tells an orphan's age."""
    return f"{int(time.time()):09x}{secrets.token_hex(8)}"


def is_older_than(name: str, seconds: float) -> bool:
    """Judged by the id that a folder is named after. False if the name is not one of ours."""
    match = re.fullmatch(r"([0-9a-f]{9})[0-9a-f]{16}(\.[0-9]+)?", name)
    return match is not None and int(match[1], 16) + 1 + seconds < time.time()


@dataclass(frozen=True)
class Folder:
    """Files that are written together and deleted together."""

    files: Files
    path: str

    def remove(self) -> None:
        self.files.remove(self.path)

    def write_manifest(self, **content: Any) -> None:
        self.write_json("manifest", {"format": FORMAT, **content})

    def manifest(self) -> dict[str, Any]:
        content: dict[str, Any] = self.read_json("manifest")
        if content["format"] > FORMAT:
            raise SetupError(
                "newer_format", f"A newer graphlabel wrote {self.path}. Upgrade this one."
            )
        return content

    def write_json(self, name: str, content: Any) -> None:
        with self.files.write(f"{self.path}/{name}.json") as file:
            file.write(json.dumps(content).encode())

    def read_json(self, name: str) -> Any:
        with self.files.read(f"{self.path}/{name}.json") as file:
            return json.load(file)

    def write_arrays(self, name: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        with self.files.write(f"{self.path}/{name}.npz") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def read_arrays(self, name: str) -> dict[str, NDArray[Any]]:
        with self.files.read(f"{self.path}/{name}.npz", whole=True) as file, np.load(file) as npz:
            return dict(npz)

    def array_length(self, name: str, array: str) -> int:
        """The length of one array that `write_arrays` wrote, from its header alone."""
        with (
            self.files.read(f"{self.path}/{name}.npz") as file,
            ZipFile(file) as archive,
            archive.open(f"{array}.npy") as member,
        ):
            np.lib.format.read_magic(member)
            return int(np.lib.format.read_array_header_1_0(member)[0][0])

    def write_matrix(self, name: str, matrix: Floats) -> None:
        with self.files.write(f"{self.path}/{name}.npy") as file:
            np.lib.format.write_array(file, np.ascontiguousarray(matrix, np.float32), (1, 0))

    def read_matrix(self, name: str) -> Floats:
        with self.files.read(f"{self.path}/{name}.npy", whole=True) as file:
            return np.lib.format.read_array(file)

    def read_matrix_rows(self, name: str, rows: Ints) -> Floats:
        """Some rows, in rising order, without reading the stretches between them."""
        with self.files.read(f"{self.path}/{name}.npy") as file:
            np.lib.format.read_magic(file)
            (_, width), _, dtype = np.lib.format.read_array_header_1_0(file)
            start, row_bytes = file.tell(), width * dtype.itemsize
            parts = []
            blocks = rows.astype(np.int64) * row_bytes // _BYTES_WORTH_A_SEEK
            for near in np.split(rows, np.flatnonzero(np.diff(blocks)) + 1):
                first, last = int(near[0]), int(near[-1])
                file.seek(start + first * row_bytes)
                span = np.frombuffer(file.read((last - first + 1) * row_bytes), dtype)
                parts.append(span.reshape(-1, width)[near - first])
            return np.concatenate(parts)

    def write_table(self, name: str, table: pa.Table) -> None:
        """Uncompressed Arrow, so that scanning a million rows is a copy and not a decoding."""
        path = f"{self.path}/{name}.arrow"
        with self.files.write(path) as file, pa.ipc.new_file(file, table.schema) as writer:
            writer.write_table(table.combine_chunks(), max_chunksize=BATCH_ROWS)

    @contextmanager
    def open_table(self, name: str) -> Iterator[pa.ipc.RecordBatchFileReader]:
        """Batch i holds the rows from i * BATCH_ROWS on."""
        with self.files.read(f"{self.path}/{name}.arrow") as file:
            yield pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))

    def read_table(self, name: str) -> pa.Table:
        with self.open_table(name) as reader:
            return reader.read_all()

    def read_table_rows(self, name: str, rows: Sequence[int] | Ints) -> pa.Table:
        batches, places = _batches_holding(rows)
        with self.open_table(name) as reader:
            return pa.Table.from_batches(map(reader.get_batch, batches), reader.schema).take(places)

    def write_parquet(self, name: str, table: pa.Table) -> None:
        with self.files.write(f"{self.path}/{name}.parquet") as file:
            parquet.write_table(table, file, row_group_size=BATCH_ROWS, compression="zstd")

    def read_parquet(self, name: str) -> pa.Table:
        with self.files.read(f"{self.path}/{name}.parquet", whole=True) as file:
            return parquet.ParquetFile(file).read(use_threads=False)

    def read_parquet_rows(self, name: str, rows: Sequence[int] | Ints) -> pa.Table:
        groups, places = _batches_holding(rows)
        with self.files.read(f"{self.path}/{name}.parquet") as file:
            return parquet.ParquetFile(file).read_row_groups(groups, use_threads=False).take(places)

    def read_parquet_group(self, name: str, group: int) -> pa.Table:
        """Group i holds the rows from i * BATCH_ROWS on."""
        with self.files.read(f"{self.path}/{name}.parquet") as file:
            return parquet.ParquetFile(file).read_row_group(group, use_threads=False)


def _batches_holding(rows: Sequence[int] | Ints) -> tuple[list[int], Ints]:
    """The batches to read for some rows, and where each row is once those are joined."""
    batch_of_row, offsets = np.divmod(np.asarray(rows, np.int64), BATCH_ROWS)
    batches, places = np.unique(batch_of_row, return_inverse=True)
    return batches.tolist(), places * BATCH_ROWS + offsets
