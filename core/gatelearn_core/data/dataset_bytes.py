"""A dataset as bytes: the form in which it is hashed, stored and uploaded.

A header, the schema as JSON, then the inputs, the targets and, where there are any, the cares and
the filled cells. Arrays run row by row, little-endian, and those of 0 and 1 take a bit a cell.
Format 2 ends with the origins of the rows. A dataset that format 1 can hold is still written in it,
since its bytes are its hash.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.inputs import check_finite
from gatelearn_core.data.origins import Origins
from gatelearn_core.data.schema import Schema
from gatelearn_core.errors import InputError
from gatelearn_core.formats import DATASET
from gatelearn_core.limits import check_dataset_bytes

CHUNK_BYTES = 8_000_000

_MAGIC = b"GLDS"
# magic, version, bytes an input (0 for a bit), has cares, has filled cells, rows, schema bytes
_HEADER = struct.Struct("<4sBB??QI")
_ORIGINS = struct.Struct("<?Q")  # whether they are lines, and how many jumps follow
_TYPES = {0: "u1", 1: "u1", 4: "<f4", 8: "<f8"}
_BLOCK_BYTES = 2**20
_BYTES_A_NAME = 64  # each feature and output gets one sooner or later


def encode(dataset: Dataset) -> Iterator[bytes]:
    """The same dataset always gives the same chunks, each of at most CHUNK_BYTES."""
    pending: list[bytes] = []
    size = 0
    for piece in _pieces(dataset):
        if size + len(piece) > CHUNK_BYTES:
            yield b"".join(pending)
            pending, size = [], 0
        pending.append(piece)
        size += len(piece)
    yield b"".join(pending)


def _pieces(dataset: Dataset) -> Iterator[bytes]:
    schema = dataset.schema.to_json()
    itemsize = 0 if dataset.is_binary else dataset.inputs.itemsize
    cares, filled = dataset.cares if dataset.has_dont_cares else None, dataset.filled
    present = (cares is not None, filled is not None)
    version = 1 if dataset.schema.fits_first_format and not dataset.origins else DATASET.version
    yield _HEADER.pack(_MAGIC, version, itemsize, *present, len(dataset.inputs), len(schema))
    yield from _cut(schema)
    for array, size in ((dataset.inputs, itemsize), (dataset.targets, 0), (cares, 0), (filled, 0)):
        for block in _blocks(array, size) if array is not None else ():
            cells = block.astype(_TYPES[size], copy=False) if size else np.packbits(block != 0)
            yield cells.tobytes()
    if version > 1:
        jumps = dataset.origins.jumps() if dataset.origins else np.empty(0)
        yield _ORIGINS.pack(dataset.lines is not None, len(jumps))
        yield from _cut(jumps.astype("<i8").tobytes())


def _cut(data: bytes) -> Iterator[bytes]:
    return (data[start : start + _BLOCK_BYTES] for start in range(0, len(data), _BLOCK_BYTES))


def _blocks(array: NDArray[Any], itemsize: int) -> Iterator[NDArray[Any]]:
    flat = array.reshape(-1)
    cells = _BLOCK_BYTES // (itemsize or 1)
    return (flat[start : start + cells] for start in range(0, len(flat), cells))


def decode(chunks: Iterable[bytes]) -> Dataset:
    """The dataset in these bytes, however they are cut. They are not trusted."""
    stream = _Stream(chunks)
    magic, version, itemsize, has_cares, has_filled, rows, schema_bytes = _HEADER.unpack(
        stream.read(_HEADER.size)
    )
    if magic != _MAGIC:
        raise _damaged("it does not start like one")
    DATASET.check(version)
    if itemsize not in _TYPES or not rows:
        raise _damaged("its header is wrong")
    check_dataset_bytes(max(schema_bytes, rows * 2))
    schema = Schema.from_json(stream.read(schema_bytes))
    by_features, by_outputs = (rows, schema.feature_count), (rows, schema.output_count)
    check_dataset_bytes(rows * (schema.feature_count * (itemsize or 1) + schema.output_count))
    check_dataset_bytes(_BYTES_A_NAME * (schema.feature_count + schema.output_count))
    inputs = stream.array(by_features, itemsize)
    targets = stream.array(by_outputs, 0).view(bool)
    cares = stream.array(by_outputs, 0).view(bool) if has_cares else None
    filled = stream.array(by_features, 0).view(bool) if has_filled else None
    origins = _origins(stream, rows) if version > 1 else None
    if not stream.ended():
        raise _damaged("it goes on past its end")
    check_finite(inputs)
    if schema.labels.kind == "classes" and (np.count_nonzero(targets, axis=1) != 1).any():
        raise _damaged("a row is not of exactly one class")
    dataset = Dataset.assembled(schema, inputs, targets, cares, filled, origins=origins)
    if not itemsize:
        dataset.is_binary = True
    return dataset


def _origins(stream: _Stream, rows: int) -> Origins | None:
    are_lines, count = _ORIGINS.unpack(stream.read(_ORIGINS.size))
    if not count:
        return None
    check_dataset_bytes(8 * rows)
    jumps = np.frombuffer(stream.read(16 * min(count, rows)), "<i8").reshape(-1, 2)
    starts = jumps[:, 0]
    if starts[0] or jumps.min() < 0 or (np.diff(starts, append=rows) < 1).any():
        raise _damaged("its row numbers are wrong")
    return Origins.from_jumps(jumps, rows, are_lines)


def _damaged(cause: str) -> InputError:
    return InputError(f"this is not a whole encoded dataset ({cause}); send it again")


class _Stream:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._left = memoryview(b"")

    def ended(self) -> bool:
        self._left = self._left or memoryview(next(self._chunks, b""))
        return not self._left

    def read(self, size: int) -> bytes:
        read = bytearray()
        while len(read) < size:
            if self.ended():
                raise _damaged("it ends early")
            wanted = size - len(read)
            read += self._left[:wanted]
            self._left = self._left[wanted:]
        return bytes(read)

    def array(self, shape: tuple[int, int], itemsize: int) -> NDArray[Any]:
        array = np.empty(shape, np.dtype(_TYPES[itemsize]).type)
        for block in _blocks(array, itemsize):
            size = block.nbytes if itemsize else (len(block) + 7) // 8
            cells = np.frombuffer(self.read(size), _TYPES[itemsize])
            block[:] = cells if itemsize else np.unpackbits(cells, count=len(block))
        return array
