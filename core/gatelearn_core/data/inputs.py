"""Brings the caller's numbers into the form that the compiled loops read, copying only at need."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_dataset_bytes
from gatelearn_core.wording import brief, counted

Inputs = NDArray[np.uint8] | NDArray[np.float32] | NDArray[np.float64]
Array = TypeVar("Array", bound=NDArray[Any])

INPUT_TYPES = frozenset(map(np.dtype, (np.uint8, np.float32, np.float64)))
EXACT_UP_TO = 2**53  # beyond it, a float cannot hold every integer
ROUNDED = "an integer that a float cannot hold; subtract a constant from its column"


def has_columns(source: Any) -> bool:
    """Whether this is a data frame, a mapping of columns or a list of records."""
    if isinstance(source, np.ndarray):
        return source.dtype.names is not None
    if isinstance(source, list | tuple):
        return bool(source) and isinstance(source[0], Mapping)
    return (
        isinstance(source, Mapping) or inspect.getattr_static(source, "columns", None) is not None
    )


def as_array(values: Any, what: str) -> NDArray[Any]:
    """Any array or nested list as a numpy array, which may hold text or objects."""
    if type(values) is np.ndarray:
        return values
    if hasattr(values, "toarray"):  # scipy's sparse matrices
        check_dataset_bytes(8 * math.prod(values.shape))
        values = values.toarray()
    elif hasattr(values, "mask") and hasattr(values, "filled"):  # asarray would drop the mask
        floats = values.dtype.kind in "biuf" and not rounded_cells(values.compressed()).any()
        values = values.astype(float if floats else object).filled(np.nan)
    elif isinstance(values, Iterator):
        values = list(values)
    try:
        array = np.asarray(values)
    except ValueError:
        sizes = [len(row) if hasattr(row, "__len__") else 1 for row in values]
        row = next((row for row, size in enumerate(sizes) if size != sizes[0]), None)
        if row is None:
            raise InputError(f"the {what} have lists for cells; give rows of values") from None
        raise InputError(
            f"row {row} of the {what} has {sizes[row]} value(s), but row 0 has {sizes[0]}; "
            "make all rows equally long"
        ) from None
    # Beside text, numpy would make text of the numbers and of NaN.
    return np.asarray(values, object) if array.dtype.kind == "U" else array


def as_exact_array(values: Any, what: str) -> NDArray[Any]:
    """The same, but of objects where numpy would round long integers to sit beside floats."""
    array = as_array(values, what)
    may_mix = isinstance(values, list | tuple) or hasattr(values, "isna")
    if not may_mix or array.dtype.char != "d" or _sum_of_squares(array) < 2.0**106:
        return array
    if (abs(array) >= EXACT_UP_TO).any():
        cells = np.asarray(values.astype(object) if hasattr(values, "isna") else values, object)
        if any(map(is_rounded, cells.flat)):
            return cells
    return array


def is_rounded(value: object) -> bool:
    """Whether this is an integer that changes when it is made a float."""
    if not isinstance(value, int | np.integer) or abs(whole := int(value)) <= EXACT_UP_TO:
        return False
    return whole.bit_length() > 1023 or int(float(whole)) != whole


def rounded_cells(array: NDArray[Any]) -> NDArray[np.bool_]:
    """Which cells of an array of numbers are such integers."""
    if array.itemsize < 8 or (array.dtype.kind == "f" and array.itemsize == 8):
        return np.zeros(array.shape, bool)
    with np.errstate(all="ignore"):
        floats = array.astype(np.float64)
        # The largest integers round up to a float that their type cannot hold.
        overflows = array.dtype.kind != "f" and floats >= float(np.iinfo(array.dtype).max)
        changed: NDArray[np.bool_] = (floats.astype(array.dtype) != array) | overflows
    return changed & (abs(floats) >= EXACT_UP_TO)


def check_rows(array: NDArray[Any]) -> None:
    """Refuse what is not at least one row of at least one input."""
    if array.ndim and not len(array):
        raise InputError("there are no rows; give at least one")
    if array.ndim != 2 or not array.shape[1]:
        raise InputError(
            f"the inputs have the shape {array.shape}; give rows of values, as in [[0, 1], [1, 1]]"
        )


def as_inputs(array: NDArray[Any], exact: bool = False) -> Inputs:
    """Numbers as contiguous, aligned bytes or floats: the same array where it already is so.

    With `exact`, integers that a float cannot hold are refused.
    """
    if array.dtype in INPUT_TYPES:
        flags = array.flags
        if flags.c_contiguous and flags.aligned:
            return array
        check_dataset_bytes(array.nbytes)
        return array.copy()
    if array.dtype.kind == "b":
        return as_inputs(array.view(np.uint8))
    if array.dtype.kind in "iu":
        check_dataset_bytes(array.size)
        bits = int(np.bitwise_or.reduce(array, axis=None))  # no number is larger, or it is negative
        if 0 <= bits < 256:
            return array.astype(np.uint8, order="C")
        if exact:
            exact = (bits if bits > 0 else max(int(array.max()), -int(array.min()))) > EXACT_UP_TO
    check_dataset_bytes(8 * array.size)
    if exact and (rounded := rounded_cells(array)).any():
        row, column = divmod(int(rounded.argmax()), array.shape[1])
        raise InputError(f"row {row}, column {column} (from 0) is {array[row, column]}, {ROUNDED}")
    with np.errstate(over="ignore"):
        return array.astype(np.float64, order="C")


def check_finite(inputs: Inputs) -> None:
    """Refuse NaN and infinity, by row and column."""
    # A sum of squares reads memory once and allocates nothing. Only its overflow needs a look.
    if inputs.itemsize == 1 or math.isfinite(_sum_of_squares(inputs)):
        return
    finite = np.isfinite(inputs)
    row, column = divmod(int(finite.argmin()), inputs.shape[1])
    if not finite[row, column]:
        value = inputs.item(row, column)
        remedy = ', or train with missing="drop" or "mean"' if math.isnan(value) else ""
        raise InputError(
            f"row {row}, column {column} (from 0) is {brief(value)}; give a finite number{remedy}"
        )


def _sum_of_squares(inputs: NDArray[Any]) -> float:
    # BLAS shares a longer product among threads, and on a busy machine waits milliseconds for them.
    piece = 8192
    if inputs.size <= piece:
        return float(np.vdot(inputs, inputs))
    rest, pieces = np.split(inputs.reshape(-1), [inputs.size % piece])
    pieces = pieces.reshape(-1, piece)
    with np.errstate(all="ignore"):
        return float(np.vecdot(pieces, pieces).sum() + np.vdot(rest, rest))


def is_binary(array: NDArray[Any]) -> bool:
    """Whether every number is 0 or 1. Other data shows itself in the first block."""
    flat = array.reshape(-1)
    start, size = 0, 256
    while start < len(flat):
        block = flat[start : start + size]
        if np.count_nonzero(block > 1 if flat.itemsize == 1 else block != (block == 1)):
            return False
        start, size = start + size, 2**17
    return True


def read_only(array: Array) -> Array:
    """A view that cannot be written. The array itself stays as it is."""
    view = array.view()
    view.setflags(write=False)
    return view


def column_means(inputs: Inputs, known: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Each column's mean over its known cells, or 0 where it has none."""
    # Dividing first keeps a sum of huge numbers finite.
    shares = inputs / np.maximum(known.sum(axis=0), 1)
    means: NDArray[np.float64] = np.nan_to_num(shares.sum(axis=0, where=known))
    return means


def check_one_each(column: NDArray[Any], rows: int, what: str) -> None:
    if column.ndim not in (1, 2) or len(column) != rows or not column.size:
        found = f"{len(column):,} {what}" if column.ndim == 1 else f"{what} of shape {column.shape}"
        raise InputError(f"there are {counted(rows, 'row')} but {found}; give one for each row")
