"""A table as it was read: columns of numbers or text, not yet coded."""

from __future__ import annotations

import operator
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gatelearn_core.data.inputs import as_array, check_rows
from gatelearn_core.data.labels import positions_among
from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_dataset_bytes
from gatelearn_core.wording import brief, suggestion

# However short a column is, it has a price, which a very wide file must not multiply freely.
_BYTES_A_COLUMN = 2**13
_TOTAL = r"(?i)\s*(?:(?:grand )?total[se]?|sum|summe|gesamt|somme|totaal)\s*:?\s*"


@dataclass(frozen=True)
class Table:
    """Columns, with the `header` above them if there is one. A column without a name has "".

    `lines` gives each row's place in its file, for messages. In a `typed` table, text was meant as
    text. A sparse table has a `first_index`: its columns are numbered inputs, then the label.
    """

    columns: Sequence[pl.Series]
    header: Sequence[str] | None = None
    _: KW_ONLY
    lines: NDArray[Any] | None = None
    typed: bool = False
    first_index: int | None = None
    respelt: str | None = None  # the decimal mark, if numbers had to be rewritten
    notes: tuple[str, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)  # of the reader

    @staticmethod
    def check_size(rows: int, columns: int, text_bytes: int = 0) -> None:
        """Refuse a table that is past the limit, before it is made."""
        check_dataset_bytes(columns * (8 * rows + _BYTES_A_COLUMN) + text_bytes)

    @classmethod
    def of(cls, source: Any) -> Table:
        """The table in a data frame, a mapping of columns, a list of records or a list of rows."""
        if isinstance(source, Table):
            return source
        named = _named_columns(source)
        if named is None:
            array = as_array(source, "rows")
            check_rows(array)
            named = list(enumerate(array.T))
        names = [name for name, _ in named]
        columns = [series_of(values) for _, values in named]
        if not columns:
            raise InputError("the table has no columns; give at least one")
        if len(set(map(len, columns))) > 1:
            raise InputError("the columns differ in length; give each a value for every row")
        numbered = names == list(range(len(names)))
        return cls(columns, None if numbered else [str(name) for name in names], typed=True)

    @property
    def height(self) -> int:
        return len(self.columns[0])

    @cached_property
    def names(self) -> list[str]:
        """A name of its own for each column."""
        names, seen = [], Counter[str]()
        for position in range(len(self.columns)):
            name = self._given_name(position) or f"x{position}"
            names.append(f"{name}.{seen[name]}" if seen[name] else name)
            seen[name] += 1
        return names

    def without_total(self) -> Table:
        """The table without a last row that calls itself the total of the others."""
        first = next((each for each in self.columns if each.null_count() < len(each)), None)
        if self.typed or first is None or first.dtype != pl.String or self.lines is None:
            return self
        if not re.fullmatch(_TOTAL, first[-1] or "") or (first == first[-1]).sum() > 1:
            return self
        columns = [column.head(-1) for column in self.columns]
        notes = (*self.notes, f"left out the total in row {self.lines[-1]}")
        return replace(self, columns=columns, lines=self.lines[:-1], notes=notes)

    def is_unnamed(self, position: int) -> bool:
        return not self._given_name(position)

    def _given_name(self, position: int) -> str:
        name = self.header[position].strip() if self.header else ""
        # pandas writes the first in place of no name, and the second for its index.
        return "" if re.fullmatch(r"Unnamed: [\d.]+|__index_level_\d+__", name) else name

    def position_of(self, key: str | int, option: str) -> int:
        """Where the column of that name or number is."""
        width = len(self.columns)
        number: Any = key
        if isinstance(key, str):
            if (found := positions_among(self.names, [key])[0]) is not None:
                return found
            if not re.fullmatch(r"-?[0-9]{1,9}", key):
                remedy = f"there is no header, so give a position from 0 to {width - 1}"
                raise InputError(
                    f"{option} names {brief(key)}, but no column has that name; "
                    f"{suggestion(key, self.names) if self.header else remedy}",
                    field=option,
                )
            number = int(key)
        if isinstance(number, bool) or not isinstance(number, int | np.integer):
            raise InputError(f"{option} is {brief(key)}; give a name or a position", field=option)
        if not -width <= number < width:
            raise InputError(
                f"{option} is {brief(key)}, but there are {width} columns; "
                f"give a position from 0 to {width - 1}",
                field=option,
            )
        return operator.index(number) % width

    def key(self, position: int) -> str:
        """The column as an option would name it."""
        return str(position) if self.is_unnamed(position) else brief(self.names[position])

    def column(self, position: int) -> str:
        return f"column {self.key(position)}{' (from 0)' * self.is_unnamed(position)}"

    def cell(self, row: int, position: int) -> str:
        place = f"{row} (from 0)" if self.lines is None else self.lines[row]
        return f"row {place}, {self.column(position)}"


def _named_columns(source: Any) -> list[tuple[Any, Any]] | None:
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, np.ndarray):
        return [(name, source[name]) for name in source.dtype.names or ()] or None
    if hasattr(source, "items"):  # pandas and mappings
        return list(source.items())
    if isinstance(source, list | tuple) and source and isinstance(source[0], Mapping):
        if not all(isinstance(record, Mapping) for record in source):
            raise InputError("only some of the rows are records; give all in the same form")
        names = dict.fromkeys(name for record in source for name in record)
        return [(name, [record.get(name) for record in source]) for name in names]
    if isinstance(source, pl.DataFrame) or hasattr(source, "__arrow_c_stream__"):
        return [(column.name, column) for column in pl.DataFrame(source)]
    return None


def series_of(values: Any) -> pl.Series:
    """One column as numbers or as text, whatever held it."""
    if isinstance(values, pl.Series):
        kind = values.dtype
        if kind.is_numeric() or kind in (pl.Boolean, pl.String):
            return values.cast(pl.Float64) if kind.is_decimal() else values
        if kind in (pl.Categorical, pl.Enum):
            return values.cast(pl.String)
        values = values.to_list()
    if isinstance(values, list | tuple):
        array = np.fromiter(values, object, len(values))
    else:
        array = np.atleast_1d(as_array(values, "values"))
    if array.ndim != 1:
        raise InputError("a column holds rows of values; give one value for each row")
    if array.dtype.kind in "biu":
        return pl.Series(array.astype(array.dtype.type, copy=False))
    if array.dtype.kind == "f":
        return pl.Series(array.astype("f4" if array.itemsize == 4 else "f8", copy=False))
    if hasattr(values, "isna"):  # pandas has several ways to say that a value is missing
        array = array.astype(object)
        array[np.asarray(values.isna())] = None
    cells = array.tolist()
    kinds = set(map(type, cells)) - {type(None)}
    try:
        if kinds == {bool} or (kinds == {int} and all(abs(cell or 0) < 2**63 for cell in cells)):
            return pl.Series(cells)
        if all(issubclass(kind, int | float | np.integer | np.floating) for kind in kinds):
            return pl.Series(array.astype(np.float64))
        return pl.Series([_text(cell) for cell in cells], dtype=pl.String)
    except (ValueError, OverflowError, TypeError):
        raise InputError("a cell is neither printable text nor a number; correct it") from None


def _text(cell: object) -> str | None:
    if isinstance(cell, bytes):
        return cell.decode()
    return None if cell is None else str(cell)
