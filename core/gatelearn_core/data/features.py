"""Lays columns of numbers and words side by side as a dataset's inputs, dense or sparse."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from gatelearn_core.data.inputs import as_inputs
from gatelearn_core.data.schema import Column
from gatelearn_core.data.sparse import Matrix, SparseRows
from gatelearn_core.data.truth_tables import bits
from gatelearn_core.limits import check_dataset_bytes

UNKNOWN_WORD = "\0"  # no category can be spelt so
_MOST_ONE_HOT_CELLS = 2**24  # of a table that is nearly all zeros, before it is held sparsely


def inputs_of(columns: Sequence[Column], values: Sequence[pl.Series]) -> Matrix:
    """The columns side by side, text one-hot coded, with NaN for what is missing."""
    numbers = [each for each in values if each.dtype != pl.String]
    complete = not any(each.null_count() for each in values)
    kind, itemsize = pl.Float64(), 8
    if complete and all(map(_fits_bytes, numbers)):
        kind, itemsize = pl.UInt8(), 1  # type: ignore[assignment]
    elif all(each.dtype == pl.Float32 for each in values):
        kind, itemsize = pl.Float32(), 4  # type: ignore[assignment]
    width = sum(len(each.features) for each in columns)
    if complete and width >= 16 * len(columns) and len(values[0]) * width > _MOST_ONE_HOT_CELLS:
        return _sparse_inputs(columns, values, kind, width)
    check_dataset_bytes(itemsize * len(values[0]) * width)
    features = []
    for column, series in zip(columns, values, strict=True):
        if column.categories:
            codes = _feature_numbers(column, series)
            features += [(codes == code).cast(kind) for code in range(len(column.features))]
        else:
            features.append(series if series.dtype == kind else series.cast(kind))
    return as_inputs(bits.side_by_side(features).to_numpy(order="c"))


def _feature_numbers(column: Column, words: pl.Series) -> pl.Series:
    """Which of the column's features each word sets. A number outside them sets none."""
    codes = words.cast(pl.Enum([*column.categories, UNKNOWN_WORD])).to_physical().cast(pl.Int32)
    return codes - (len(column.categories) - len(column.features))


def _sparse_inputs(
    columns: Sequence[Column], values: Sequence[pl.Series], kind: pl.DataType, width: int
) -> SparseRows:
    """Every row stores each of its numbers, even a zero, and the 1 of each of its words."""
    places, numbers, first = [], [], 0
    for column, series in zip(columns, values, strict=True):
        count, place = len(column.features), np.zeros(len(series), np.int32)
        if column.categories:
            place = _feature_numbers(column, series).to_numpy()
            series = pl.ones(len(series), kind, eager=True)
        places.append(np.where((place >= 0) & (place < count), first + place, -1))
        numbers.append(series.cast(kind).to_numpy())
        first += count
    stored = (places_by_row := np.column_stack(places)) >= 0
    starts = np.concatenate([[0], np.cumsum(stored.sum(axis=1))])
    return SparseRows.checked(
        np.column_stack(numbers)[stored], places_by_row[stored], starts, width
    )


def _fits_bytes(numbers: pl.Series) -> bool:
    return bool(numbers.cast(pl.UInt8, strict=False).eq_missing(numbers).all())
