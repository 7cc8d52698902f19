"""Whatever users have as rows, to the parts of a `Rows` message."""

import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from somd import frames, v1
from somd.options import fill

Rows: TypeAlias = Any
"""An array; a pandas, Polars or Arrow table; a file's path or `Files`; or a dataset or its name."""

Parts = Callable[[], Iterator[v1.Rows]]  # Called anew if a call is repeated.

CHUNK_BYTES = 1 << 20
_NAMES_IN_A_PART = 1000
_FEWEST_ROWS_IN_A_BLOCK = 256


class Files:
    """Files that make one table, with any options of `ReadOptions`, such as `delimiter=";"`."""

    def __init__(self, *paths: str | os.PathLike[str], **options: Any) -> None:
        if not paths:
            raise ValueError("there are no files to send")
        self.paths = [Path(path) for path in paths]
        self.options = fill(v1.ReadOptions(), options)


def is_file(rows: Rows) -> bool:
    """As for `som`, a name is a file's if there is such a file."""
    return isinstance(rows, os.PathLike) or (isinstance(rows, str) and Path(rows).is_file())


def is_read_once(rows: Rows) -> bool:
    """Whether they come from a pipe or a device, which a second reading finds partly used up."""
    paths = rows.paths if isinstance(rows, Files) else [Path(rows)] if is_file(rows) else []
    return any(path.exists() and not path.is_file() for path in paths)


def file_parts(name: str, content: bytes) -> Parts:
    """For a file that is held in memory."""

    def parts() -> Iterator[v1.Rows]:
        starts = range(0, len(content), CHUNK_BYTES)
        return _file(v1.FilePart(name=name), (content[at : at + CHUNK_BYTES] for at in starts))

    return parts


def parts_of(rows: Rows, roles: v1.RoleChoices) -> Parts:
    """The parts lack `roles` and `more`."""
    if callable(rows):
        parts: Parts = rows
        return parts
    if is_file(rows):
        rows = Files(rows)
    if isinstance(rows, Files):
        return partial(_files, rows)
    if isinstance(rows, str | v1.Dataset):
        return lambda: iter([v1.Rows(dataset=rows if isinstance(rows, str) else rows.name)])
    if frames.is_frame(rows):
        return partial(_columns, frames.columns_of(rows, {roles.id, *roles.labels}))
    return partial(_matrix, _as_matrix(rows))


def _files(files: Files) -> Iterator[v1.Rows]:
    for path in files.paths:
        with path.open("rb") as stream:
            head = v1.FilePart(name=str(path), options=files.options)
            yield from _file(head, iter(partial(stream.read, CHUNK_BYTES), b""))


def _file(head: v1.FilePart, chunks: Iterator[bytes]) -> Iterator[v1.Rows]:
    yield v1.Rows(file=head)
    for data in chunks:
        yield v1.Rows(file={"data": data, "crc32": zlib.crc32(data)})


def _as_matrix(rows: Rows) -> NDArray[Any]:
    matrix = np.asarray(rows)
    if matrix.ndim != 2:
        raise ValueError(
            f"rows are a 2-D array, a table, a file or a dataset, not a {type(rows).__name__} of "
            f"shape {matrix.shape}; one row is [row]"
        )
    if matrix.dtype.kind not in "biufO":
        raise ValueError(f"an array of rows holds real numbers, not {matrix.dtype}")
    if np.ma.is_masked(rows):
        return np.where(rows.mask, np.nan, matrix)
    return matrix


def _wire_type(arrays: Sequence[NDArray[Any]]) -> str:
    """float32 only where it loses nothing."""
    return "<f4" if all(np.can_cast(array.dtype, np.float32) for array in arrays) else "<f8"


def _numbers(block: NDArray[Any]) -> Iterator[v1.Rows]:
    field = "float32" if block.itemsize == 4 else "float64"
    values = block.reshape(-1)
    step = CHUNK_BYTES // block.itemsize
    for start in range(0, len(values), step):
        part = v1.Rows()
        setattr(part.packed, field, values[start : start + step].tobytes())
        yield part


def _blocks(count: int, width: int) -> Iterator[slice]:
    """Rows are converted a block at a time, so that the table is never copied whole."""
    step = max(_FEWEST_ROWS_IN_A_BLOCK, CHUNK_BYTES // (4 * max(width, 1)))
    return (slice(start, start + step) for start in range(0, count, step))


def _matrix(matrix: NDArray[Any]) -> Iterator[v1.Rows]:
    yield v1.Rows(packed={"column_count": matrix.shape[1]})
    wire_type = _wire_type([matrix])
    for rows in _blocks(*matrix.shape):
        yield from _numbers(np.ascontiguousarray(matrix[rows], wire_type))


def _columns(columns: list[frames.Column]) -> Iterator[v1.Rows]:
    names = [column.name for column in columns if not isinstance(column.values, list)]
    arrays = [column.values for column in columns if not isinstance(column.values, list)]
    yield v1.Rows(packed={"column_count": len(names)})
    for start in range(0, len(names), _NAMES_IN_A_PART):
        yield v1.Rows(packed={"column_names": names[start : start + _NAMES_IN_A_PART]})
    wire_type = _wire_type(arrays)
    for rows in _blocks(len(arrays[0]) if arrays else 0, len(arrays)):
        yield from _numbers(np.stack([array[rows] for array in arrays], axis=1, dtype=wire_type))
    yield from chain.from_iterable(
        _texts(number, column.name, column.values)
        for number, column in enumerate(columns, 1)
        if isinstance(column.values, list)
    )


def _texts(number: int, name: str, cells: list[str]) -> Iterator[v1.Rows]:
    most_bytes = 4 * max(map(len, cells), default=0) + 4
    step = max(1, 2 * CHUNK_BYTES // most_bytes)
    for start in range(0, len(cells), step):
        part = v1.Rows()
        part.packed.texts.add(number=number, name=name, cells=cells[start : start + step])
        yield part
