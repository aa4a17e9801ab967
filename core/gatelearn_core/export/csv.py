"""Writes CSV in which text stays text when a spreadsheet opens it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

_FORMULA = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"
_ROWS_A_CHUNK = 100_000


def write_csv(header: Sequence[str], blocks: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """UTF-8 chunks of one CSV file.

    A block holds some rows, as one list or array for each column. None is an empty cell. Text that
    a spreadsheet would run as a formula gets a leading apostrophe.
    """
    yield _lines(pl.DataFrame([_cells(str(at), [name]) for at, name in enumerate(header)]))
    for block in blocks:
        frame = pl.DataFrame([_cells(str(at), column) for at, column in enumerate(block)])
        yield from map(_lines, frame.iter_slices(_ROWS_A_CHUNK))


def _cells(name: str, column: Any) -> pl.Series:
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        return pl.Series(name, column)
    values = column.tolist() if isinstance(column, np.ndarray) else list(column)
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) > 1 or not kinds <= {bool, int, float, str}:
        values = [None if value is None else str(value) for value in values]
    return pl.Series(name, values)


def _lines(frame: pl.DataFrame) -> bytes:
    text = pl.col(pl.String)
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    guarded = pl.when(runs).then(text.str.replace("^", "'")).otherwise(text)
    return frame.with_columns(guarded).write_csv(include_header=False).encode()
