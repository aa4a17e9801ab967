"""Rows that store only some of their cells. All the others are zero."""

from __future__ import annotations

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.inputs import Inputs, as_inputs, read_only
from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_dataset_bytes, check_limit
from gatelearn_core.wording import brief

BYTES_A_NAME = 64  # each feature and output gets one sooner or later


def is_scipy_matrix(source: Any) -> bool:
    return hasattr(type(source), "tocsr")


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Row i has the `values` from `starts[i]` to `starts[i + 1]`, which belong in its `columns`.

    As in scipy, a row's columns may come in any order, and a repeated one adds up. Sorting them
    would take longer than training, so only `tidy` does.

    It answers like an array where that costs nothing: `shape`, `dtype`, `nbytes`, `len` and slices.
    """

    values: Inputs
    columns: NDArray[np.int32]
    starts: NDArray[np.int64]
    width: int

    @classmethod
    def checked(cls, values: Any, columns: Any, starts: Any, width: int) -> SparseRows:
        """The compiled loops trust the positions, so they get a checked copy of their own."""
        check_dataset_bytes(max(BYTES_A_NAME * width, 12 * len(values) + 8 * len(starts)))
        starts, count = np.array(starts, np.int64), len(values)
        fits = len(columns) == count == starts[-1] and starts[0] == 0 and 0 < width < 2**31
        fits = fits and np.diff(starts).min(initial=0) >= 0
        if fits and count:
            fits = 0 <= columns.min() <= columns.max() < width
        if not fits:
            raise InputError("the sparse matrix has no columns or wrong indices; build it again")
        if values.dtype.kind not in "biuf":
            raise InputError(f"the sparse matrix holds {values.dtype}; give real numbers")
        values = as_inputs(values[:, None], exact=True)[:, 0]
        columns = read_only(np.array(columns, np.int32))
        rows = cls(read_only(values), columns, read_only(starts), width)
        rows._check_finite()
        return rows

    @classmethod
    def of(cls, matrix: Any) -> SparseRows:
        """From any of scipy's sparse matrices or arrays, which stays as it is."""
        matrix = (matrix.reshape(1, -1) if matrix.ndim == 1 else matrix).tocsr()
        return cls.checked(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1])

    @classmethod
    def of_cells(cls, rows: Any, columns: Any, values: Any, shape: tuple[int, int]) -> SparseRows:
        """From the row, column and value of each cell. The rows must be in order."""
        starts = np.searchsorted(rows, np.arange(shape[0] + 1))
        return cls.checked(values, columns, starts, shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.values.dtype

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.columns.nbytes + self.starts.nbytes

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, rows: slice) -> SparseRows:
        first, end, _ = rows.indices(len(self))
        starts = self.starts[first : end + 1]
        cells = slice(starts[0], starts[-1])
        return SparseRows(self.values[cells], self.columns[cells], starts - starts[0], self.width)

    def row_of_each_value(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def tidy(self) -> SparseRows:
        """The same rows, each with its columns rising and none repeated."""
        places = self.row_of_each_value() * self.width + self.columns
        if (places[1:] > places[:-1]).all():
            return self
        places, which = np.unique(places, return_inverse=True)
        values: Any = np.bincount(which, self.values)
        values = values.astype(self.dtype) if len(values) == len(self.values) else values
        rows, columns = np.divmod(places, self.width)
        return self.of_cells(rows, columns, values, self.shape)

    def shifted(self, by: int, width: int) -> SparseRows:
        """With each cell so many columns further right, and without those that then lie outside."""
        columns = self.columns + np.int32(by)
        inside = columns < width
        starts = np.concatenate([[0], np.cumsum(inside)])[self.starts]
        return SparseRows(self.values[inside], columns[inside], starts, width)

    def dense(self) -> Inputs:
        tidy = self.tidy()
        size = len(self) * self.width * tidy.values.itemsize
        remedy = "this needs every cell, so use fewer rows or columns"
        check_limit("max_dataset_bytes", size, "bytes for a sparse dataset's cells", remedy)
        cells = np.zeros(self.shape, tidy.dtype)
        cells[tidy.row_of_each_value(), tidy.columns] = tidy.values
        return cells

    def _check_finite(self) -> None:
        if self.values.itemsize > 1 and not (finite := np.isfinite(self.values)).all():
            at = int(finite.argmin())
            place = (
                f"row {np.searchsorted(self.starts, at, 'right') - 1}, column {self.columns[at]}"
            )
            value = brief(self.values.item(at))
            raise InputError(f"{place} (from 0) is {value}; give a finite number")


Matrix = Inputs | SparseRows


def as_dense(matrix: Matrix) -> Inputs:
    return matrix.dense() if isinstance(matrix, SparseRows) else matrix


def same_cells(one: Matrix, other: Matrix) -> bool:
    if isinstance(one, SparseRows) and isinstance(other, SparseRows):
        parts = attrgetter("width", "starts", "columns", "values")
        return all(map(np.array_equal, parts(one.tidy()), parts(other.tidy())))
    return one.shape == other.shape and np.array_equal(as_dense(one), as_dense(other))


def row_of(matrix: Matrix, index: int) -> Inputs:
    """All the cells of one row."""
    row: Inputs = as_dense(matrix[index : index + 1])[0]
    return row
