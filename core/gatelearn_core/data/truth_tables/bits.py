"""How people write false, true and "it does not matter"."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import polars as pl

from gatelearn_core.data.cells import MISSING, texts_in, wrong_cell
from gatelearn_core.data.table import Table

DASHES = frozenset("-–")
DONT_CARES = DASHES | {"x", "d", "dc", "*", "φ", "ø"}

_PAIRS = [("0", "1"), ("-1", "1"), ("f", "t"), ("false", "true"), ("l", "h"), ("low", "high")]
# These may be outputs, but a table of them is more often a survey than a circuit.
_ANSWERS = [("no", "yes"), ("n", "y"), ("off", "on")]
_BIT_OF = {word: bit for pair in _PAIRS + _ANSWERS for bit, word in enumerate(pair)}
_SPELT_OUT = re.compile(r"\+?(-?\d+)(?:\.0*)?(?:e[-+]?0+)?")
_MOST_SPELLINGS = 20


def plain(cell: object) -> str:
    """A cell in lower case, with 1 for +1, 1.0 and 1e+00."""
    word = str(cell).strip().casefold()
    return match[1] if (match := _SPELT_OUT.fullmatch(word)) else word.removeprefix("+")


def is_logic(series: pl.Series) -> bool:
    """Whether the column holds nothing but false, true and don't-cares."""
    if not are_logic(series.head(20)):
        return False
    words = _words(series.unique().head(_MOST_SPELLINGS))
    values = words - DONT_CARES
    are_initials = "d" in words and len(values) == 1 and values.isdisjoint("01")  # light and dark
    return are_logic(words) and not are_initials


def are_logic(cells: Iterable[object]) -> bool:
    """Whether these may be some of the cells of such a column."""
    words = _words(cells)
    values = words - DONT_CARES
    return any(values <= set(pair) for pair in _PAIRS) if values else len(words) < 2


def _words(cells: Iterable[object]) -> set[str]:
    return {plain(cell) for cell in set(cells) if cell is not None} - MISSING


def spellings(series: pl.Series, beside: Sequence[pl.Series] = ()) -> tuple[str, str]:
    """False and true as a logic column writes them, or else as the columns beside it do."""
    cells = [cell for each in (*beside, series) for cell in each.unique().drop_nulls()]
    spelt = {plain(cell): str(cell) for cell in cells}
    own = _words(series.unique())
    pair = max(_PAIRS, key=lambda pair: (len(own & set(pair)), len(spelt.keys() & set(pair))))
    capitals = any(spelt.get(word, "").isupper() for word in pair)
    false, true = (spelt.get(word, word.upper() if capitals else word) for word in pair)
    return false, true


def bits_in(table: Table, position: int) -> pl.Series:
    """An output's column as 0 and 1, with null where a cell is missing."""
    text = texts_in(table, position)
    meanings = {word: _BIT_OF.get(plain(word)) for word in text.unique().drop_nulls()}
    bits = text.replace_strict(meanings, default=None, return_dtype=pl.UInt8)
    if bits.null_count() > text.null_count():
        what = "no value of an output; write 0, 1 or X"
        raise wrong_cell(table, position, bits.is_null() & text.is_not_null(), what)
    return bits


def distinct_rows(columns: Iterable[pl.Series]) -> int:
    return side_by_side(columns).n_unique()


def side_by_side(columns: Iterable[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame({str(position): each for position, each in enumerate(columns)})


def lists_every_combination(columns: Sequence[pl.Series]) -> bool:
    """Whether columns of two values each hold every combination of them once."""
    rows = len(columns[0]) if columns else 0
    return (
        rows == 2 ** min(len(columns), 62)
        and all(each.n_unique() == 2 for each in columns)
        and distinct_rows(columns) == rows
    )
