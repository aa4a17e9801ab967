"""Finds the columns that only count or name a table's rows.

A neuron would learn the rows by heart from them, or the order in which they were sorted. But
measurements may all differ too, so numbers need a second sign: their name, or their place.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from gatelearn_core.data.table import Table

_ID_WORDS = "id uid uuid guid identifier rowname rownames rowid rownum name firstname lastname"
_IDS = frozenset([*_ID_WORDS.split(), "surname", "fullname", "username", "filename"])
# These also name measurements, as in "refractive index" and "NO", so their values must count.
_COUNTER = re.compile(
    r"#|№|n|i|idx|index|sno|slno|srno|level 0|(?:\w+ ){0,2}(?:no|nr|num|number|nummer|serial)"
    r"|(?:row|line|obs|observation|record|case|sample|subject|patient|participant|respondent"
    r"|student|customer|item|example|instance|entry|seq|key|counter|minterm)(?: index| names?)?"
)
# What people let run 1, 2, 3 on purpose, and any name with a unit in brackets.
_QUANTITY = re.compile(
    r"\b(?:[a-hj-mo-z]|time|(?:second|minute|hour|day|week|month|year|step|epoch|cycle|degree)s?"
    r"|age|dose|temp|temperature|angle|size|length|width|height|depth|distance|weight|mass|speed"
    r"|load|level|rank|score|price|percent|count|amount|voltage|pressure|frequency|position)\b"
)
_UNIT = re.compile(r"[(\[%°]")
_NAME = r"^\p{L}|^[0-9a-fA-F-]{16,}$"
# Dates and amounts may begin with a letter too.
_VALUE = (
    r"[0-9][.,:][0-9]|^[A-Z]{3} [0-9]+$"
    r"|(?i:\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ .-]+[0-9])"
)
_FEW_ROWS = 20  # so many values may all differ, or count up, by design
_EXERCISE_ROWS = 50


def identifiers_among(table: Table, inputs: Sequence[int]) -> list[int]:
    """Those of the input columns that say nothing but which row it is."""
    if table.first_index is not None or table.height < 3:
        return []
    found = [at for at in inputs if _identifies(table, at, inputs)]
    others = (table.columns[at] for at in inputs if at not in found)
    # With nothing else to learn from, the column was meant as an input.
    return found if found and any(map(_varies, others)) else []


def is_named_as_id(name: str) -> bool:
    words = _words(name)
    return _says_id(words) or words in ("index", "row", "#")


def are_names(text: pl.Series) -> bool:
    """Whether nearly each of many rows has a word of its own."""
    return text.drop_nulls().n_unique() > _FEW_ROWS and _all_differ(text)


def could_be_ids(series: pl.Series, counting: bool = False) -> bool:
    """Whether the cells are different words or whole numbers, and if asked, count up by one."""
    numbers = series.cast(pl.Float64, strict=False)
    if not _all_differ(series) or _has_fractions(numbers):
        return False
    return not counting or bool((numbers.diff() == 1).all())


def _all_differ(series: pl.Series) -> bool:
    return series.drop_nulls().n_unique() > 0.9 * (len(series) - series.null_count())


def _identifies(table: Table, position: int, inputs: Sequence[int]) -> bool:
    series, rows = table.columns[position], table.height
    name = "" if table.is_unnamed(position) else table.names[position]
    words = _words(name)
    if _says_id(words) and rows - series.null_count() > 2 and could_be_ids(series):
        return True
    if series.dtype == pl.String and _holds_names(series):
        return True
    if _COUNTER.fullmatch(words):
        return _numbers_rows(series)
    if position != inputs[0] or not _counts_up(series):
        return False
    if _numbers_a_truth_table(table, inputs[1:]):
        return True
    if not name:
        return rows > _FEW_ROWS
    return rows > _EXERCISE_ROWS and not (_QUANTITY.search(words) or _UNIT.search(name))


def _words(name: str) -> str:
    """PassengerId and passenger_id are both "passenger id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return " ".join(re.findall(r"[^\W\d_]+|\d+|[#№]", spaced))


def _says_id(words: str) -> bool:
    first, *_, last = (words or "-").split() * 2
    return last in _IDS or first == "id"


def _varies(series: pl.Series) -> bool:
    return series.head(100).n_unique() > 1 or series.n_unique() > 1


def _has_fractions(series: pl.Series) -> bool:
    return bool((series.cast(pl.Float64, strict=False).fill_nan(None) % 1 != 0).any())


def _holds_names(text: pl.Series) -> bool:
    start = text.head(200).drop_nulls()
    if len(start) < 5 or 2 * start.n_unique() < len(start):
        return False
    looks_like_a_name = start.str.contains(_NAME) & ~start.str.contains(_VALUE)
    if looks_like_a_name.sum() < 0.9 * len(start):
        return False
    if text.drop_nulls().n_unique() > _FEW_ROWS:
        return _all_differ(text)
    # D1, D2, D3...
    prefix = start[0].rstrip("0123456789")
    return bool(text.str.starts_with(prefix).all()) and _counts_up(text.str.strip_prefix(prefix))


def _counts_up(series: pl.Series) -> bool:
    """Whether the column is 0, 1, 2... or 1, 2, 3..."""
    if series.head(2).cast(pl.Float64, strict=False).to_list() not in ([0, 1], [1, 2]):
        return False
    numbers = series.cast(pl.Float64, strict=False)
    return not numbers.null_count() and bool((numbers.diff() == 1).all())


def _numbers_rows(series: pl.Series) -> bool:
    """Whether it is a count of the rows, which may since have been shuffled or thinned out."""
    numbers = series.cast(pl.Float64, strict=False).drop_nans().drop_nulls()
    if numbers.n_unique() < len(series) or _has_fractions(numbers):
        return False
    span = numbers.to_numpy().max() - numbers.to_numpy().min() + 1
    return bool(span <= len(series) * (3 if len(series) > _FEW_ROWS else 1))


def _numbers_a_truth_table(table: Table, others: Sequence[int]) -> bool:
    """Whether the next columns count in binary, as they do beside a textbook's row numbers."""
    arity = (table.height - 1).bit_length()
    numbers = np.zeros(table.height)
    for position in others[:arity]:
        numbers = 2 * numbers + table.columns[position].cast(pl.Float64, strict=False).to_numpy()
    return len(others) >= arity and np.array_equal(numbers, np.arange(table.height))
