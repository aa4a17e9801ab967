"""A table as it was read: columns of numbers or text, not yet coded."""

from __future__ import annotations

import operator
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gatelearn_core.data.inputs import (
    EXACT_UP_TO,
    as_exact_array,
    check_rows,
    is_rounded,
    read_only,
    rounded_cells,
)
from gatelearn_core.data.labels import positions_among
from gatelearn_core.data.origins import Origins
from gatelearn_core.data.schema import Bus, DecimalMark, spans_of
from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_dataset_bytes
from gatelearn_core.wording import brief, suggestion

# However short a column is, it has a price, which a very wide file must not multiply freely.
_BYTES_A_COLUMN = 2**13
_TOTAL = r"(?i)\s*(?:(?:grand )?total[se]?|sum|summe|gesamt|somme|totaal)\s*:?\s*"


@dataclass(frozen=True)
class Table:
    """Columns, with the `header` above them if there is one. A column without a name has "".

    `lines` gives each row's place in its file. In a `typed` table, text was meant as text. A sparse
    table has a `first_index`: its columns are numbered inputs, then the label.
    """

    columns: Sequence[pl.Series]
    header: Sequence[str] | None = None
    _: KW_ONLY
    lines: NDArray[Any] | None = None
    taken: NDArray[Any] | None = None  # each row's position before rows were dropped or copied
    typed: bool = False
    first_index: int | None = None
    index_is_stated: bool = False
    respelt: str | None = None  # the decimal mark, if numbers had to be rewritten
    decimal: DecimalMark | None = None  # the same, if the file or the user settled it
    point_is_guessed: bool = False  # each point may as well stand between thousands, as in 1.250
    missing_words: tuple[str, ...] | None = None  # if not the usual ones; their cells are null
    categorical: Collection[int] = ()  # the columns that the file declares to be categories
    bars: Sequence[int] = ()  # in a typed truth table, the columns that follow a bar
    gaps: Sequence[int] = ()  # and those that follow a wide space, or are headed "Outputs"
    buses: tuple[Bus, ...] = ()
    faults: Mapping[int, str] = field(default_factory=dict)  # why a column cannot be used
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
            array = as_exact_array(source, "rows")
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
        given = list(map(self._given_name, range(len(self.columns))))
        names, seen = list(given), Counter[str]()
        # A name that is made up must not push aside one that was given.
        for position in sorted(range(len(given)), key=lambda at: not given[at]):
            name = given[position] or f"x{position}"
            names[position] = f"{name}.{seen[name]}" if seen[name] else name
            seen[name] += 1
        return names

    def input_name(self, position: int) -> str:
        """Row names must never pass for an input that happens to be called x0."""
        return f"row names {position}" if position in self.row_names else self.names[position]

    @cached_property
    def blank_columns(self) -> frozenset[int]:
        """Those with neither a name nor a value."""
        return frozenset(
            position
            for position, series in enumerate(self.columns)
            if 0 < series.null_count() == len(series) and self.is_unnamed(position)
        )

    @cached_property
    def row_names(self) -> list[int]:
        """The columns at the left that have no name. Each save by pandas may add one."""
        filled = (at for at in range(len(self.columns)) if at not in self.blank_columns)
        return list(takewhile(self.is_unnamed, filled)) if self.header else []

    @cached_property
    def spans(self) -> list[range]:
        """For each column of the file, the columns that it became."""
        return spans_of(self.buses, len(self.columns))

    def span_of(self, position: int) -> int:
        return bisect_right(self.spans, position, key=lambda span: span.start) - 1

    def take(self, rows: NDArray[Any]) -> Table:
        """These rows, which still know where they stood."""
        return replace(
            self,
            columns=[series.gather(rows) for series in self.columns],
            lines=None if self.lines is None else self.lines[rows],
            taken=rows if self.taken is None else self.taken[rows],
        )

    def origins_of(self, kept: NDArray[np.bool_]) -> Origins | None:
        """Those of the `kept` rows, or None where a row's position says it all."""
        numbers = self.taken if self.lines is None else self.lines
        if numbers is None:
            return None if kept.all() else Origins(read_only(np.flatnonzero(kept)), False)
        numbers = np.asarray(numbers if kept.all() else numbers[kept], np.int64)
        return Origins(read_only(numbers), self.lines is not None)

    def check_sound(self, positions: Iterable[int]) -> None:
        """Refuse a column that its reader could not read."""
        for position in positions if self.faults else ():
            if fault := self.faults.get(self.spans[self.span_of(position)].start):
                raise InputError(f"in {self.column(position)}, {fault}")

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

    def positions_of(self, key: str | int, option: str) -> Sequence[int]:
        """The same, but a bus's name or its position in the file stands for all its bits."""
        if self.buses and key not in self.names:
            if (found := positions_among([bus.name for bus in self.buses], [key])[0]) is not None:
                return self.spans[self.span_of(self.buses[found].position)]
            if re.fullmatch(r"-?[0-9]{1,9}", str(key)):
                with suppress(IndexError):
                    return self.spans[int(key)]
        return [self.position_of(key, option)]

    def key(self, position: int) -> str:
        """The column as an option would name it."""
        return brief(self._key(position))

    def keys(self, positions: Iterable[int]) -> str:
        """The columns as the value of an option, to be pasted."""
        keys = list(dict.fromkeys(map(self._key, positions)))
        return repr(keys if keys[1:] else keys[0])

    def _key(self, position: int) -> str | int:
        if self.is_unnamed(position):
            return self.span_of(position) if self.buses else position
        return self.names[position]

    def column(self, position: int) -> str:
        return f"column {self.key(position)}{' (from 0)' * self.is_unnamed(position)}"

    def cell(self, row: int, position: int) -> str:
        if self.lines is not None:
            return f"row {self.lines[row]}, {self.column(position)}"
        place = row if self.taken is None else self.taken[row]
        return f"row {place} (from 0), {self.column(position)}"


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
        if kind.is_decimal():  # as text, a long integer can be checked before it is rounded
            rounded = values.cast(pl.Float64)
            return values.cast(pl.String) if (rounded.abs() >= EXACT_UP_TO).any() else rounded
        if kind.is_numeric() or kind in (pl.Boolean, pl.String):
            return values
        if kind in (pl.Categorical, pl.Enum):
            return values.cast(pl.String)
        values = values.to_list()
    if isinstance(values, list | tuple):
        array = np.fromiter(values, object, len(values))
    else:
        array = np.atleast_1d(as_exact_array(values, "values"))
    if array.ndim != 1:
        raise InputError("a column holds rows of values; give one value for each row")
    if array.dtype.kind in "biu":
        return pl.Series(array.astype(array.dtype.type, copy=False))
    if array.dtype.kind == "f" and not (array.itemsize > 8 and rounded_cells(array).any()):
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
            floats = array.astype(np.float64)
            if not any(is_rounded(int(cell)) for cell in array[_is_large(floats)]):
                return pl.Series(floats)
        return pl.Series([_text(cell) for cell in cells], dtype=pl.String)
    except (ValueError, OverflowError, TypeError):
        raise InputError("a cell is neither printable text nor a number; correct it") from None


def _is_large(floats: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.isfinite(floats) & (abs(floats) >= EXACT_UP_TO)


def _text(cell: object) -> str | None:
    if isinstance(cell, bytes):
        return cell.decode()
    return None if cell is None else str(cell)
