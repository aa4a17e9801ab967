"""What the cells of a column say: numbers or words, with null where one is missing."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import Any

import polars as pl

from gatelearn_core.data.inputs import EXACT_UP_TO, ROUNDED, is_rounded
from gatelearn_core.data.labels import Label, loosely
from gatelearn_core.data.table import Table
from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief, listing

MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"])
# Among words these may be categories of their own.
NO_NUMBER = MISSING | {"none", "-", "--", "–", "—", "."}
# Amounts, dates and times: not numbers to us, but no categories either.
_MEASURE = (
    r"^[-+(<>~]?\s*[$€£¥]?\s*-?[0-9][0-9.,'\s]*[%€$£)-]?$"
    r"|^-?[0-9]+(?:[.,][0-9]+\s*|\s+)[\p{L}°/]{1,4}$"
    r"|^[0-9]{1,4}[-/][0-9]{1,2}[-/][0-9]{1,4}\b|^[0-9]{1,2}:[0-9]{2}\b"
)
_ANSWERS = frozenset(["y", "n", "no", "t", "f", "m", "on", "ok", "ja", "si"])


def with_missing_words(table: Table, words: Any) -> Table:
    """The table in which these words, and no longer the usual ones, are missing cells."""
    if words is None:
        return table
    given = words if isinstance(words, Iterable) and not isinstance(words, str) else [words]
    chosen = sorted({str(word).strip().lower() for word in given} - {""})
    if not all(map(str.isprintable, chosen)):
        raise InputError(f"missing_words is {brief(words)}; give words", field="missing_words")
    numbers = pl.Series(chosen, dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls()

    def emptied(series: pl.Series) -> pl.Series:
        if len(numbers) and series.dtype != pl.Boolean:  # -999 is also written -999.0
            series = series.set(series.cast(pl.Float64, strict=False).is_in(list(numbers)), None)
        if chosen and series.dtype == pl.String:
            series = series.set(series.str.strip_chars().str.to_lowercase().is_in(chosen), None)
        return series

    return replace(table, columns=list(map(emptied, table.columns)), missing_words=tuple(chosen))


def _parse(table: Table, text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The numbers, and the cells that hold something else."""
    tidy = text.str.strip_chars().str.to_lowercase().str.replace("−", "-", literal=True)
    tidy = tidy.str.replace("^'(.*)'$", "$1")
    numbers = tidy.replace({"false": "0", "true": "1"}).cast(pl.Float64, strict=False)
    gaps = list(NO_NUMBER) if table.missing_words is None else [""]
    return numbers, tidy.set(numbers.is_not_null() | tidy.is_in(gaps), None)


def holds_numbers(table: Table, position: int) -> bool:
    """Whether the column is meant as numbers, so that a word in it is a typo."""
    series = table.columns[position]
    if series.dtype != pl.String:
        return True
    if series.cast(pl.Float64, strict=False).null_count() == series.null_count():
        return True
    counted = series.rename("text").drop_nulls().value_counts()
    counts = counted["count"].to_numpy()
    numbers, others = _parse(table, counted["text"])
    is_measure = others.str.contains(_MEASURE).fill_null(False).to_numpy()
    is_number = numbers.is_finite().fill_null(False).to_numpy()
    is_other = others.is_not_null().to_numpy()
    if not is_other.any():
        return True
    # A scale such as 2, 3, 4, "5more" has few steps, and its words are too common to be typos.
    common = counts[is_other].min() >= max(3, len(series) / 20)
    if common and is_number.sum() + is_other.sum() <= 10:
        return False
    figures, words = counts[is_number | is_measure], counts[is_other & ~is_measure]
    return bool(figures.sum() >= words.sum() or len(figures) > max(10, len(words)))


def numbers_in(
    table: Table, position: int, remedy: str = "correct it", exact: bool = True
) -> pl.Series:
    """The column as numbers. With `exact`, an integer that a float cannot hold is refused."""
    given = series = table.columns[position]
    if series.dtype == pl.Boolean:
        return series.cast(pl.UInt8)
    if series.dtype == pl.String:
        series = given.cast(pl.Float64, strict=False)
    if series.null_count() > given.null_count():
        series, others = _parse(table, given)
        if others.null_count() < len(others):
            raise wrong_cell(table, position, others.is_not_null(), f"not a number; {remedy}")
    if series.dtype.is_float() and not series.is_finite().all():
        if (endless := series.is_infinite()).any():
            raise wrong_cell(table, position, endless, "not a finite number; correct it")
        series = series.fill_nan(None)
    if exact and not given.dtype.is_float():
        _check_exact(table, position, series)
    return series


def _check_exact(table: Table, position: int, numbers: pl.Series) -> None:
    ends: Any = (numbers.min() or 0, numbers.max() or 0)
    if max(map(abs, ends)) < EXACT_UP_TO:
        return
    text = table.columns[position].cast(pl.String)
    for cell in text.filter(numbers.cast(pl.Float64).abs() >= EXACT_UP_TO):
        digits = cell.strip().strip("'+-−")
        whole = int(Decimal(digits))
        if is_rounded(whole) and (digits.isdecimal() or not _prints_a_float(whole)):
            raise wrong_cell(table, position, text == cell, ROUNDED)


def _prints_a_float(whole: int) -> bool:
    """Whether these are a float's first digits, as those of 6.02e23 are."""
    places = len(str(whole).rstrip("0")) - 1
    return whole in (Decimal(f"{float(whole):.{places}e}"), Decimal(repr(float(whole))))


def texts_in(table: Table, position: int) -> pl.Series:
    """The column as text, each cell without the spaces around it."""
    series = table.columns[position]
    text = series.cast(pl.String)
    if series.dtype.is_float():
        text = text.str.strip_suffix(".0")
    spellings = text.drop_nulls().unique().to_list()
    tidied = {each: unicodedata.normalize("NFC", each.strip().strip("\0")) for each in spellings}
    gaps = MISSING if table.missing_words is None else {""}
    changes = {
        each: None if tidy.casefold() in gaps else tidy
        for each, tidy in tidied.items()
        if tidy != each or tidy.casefold() in gaps
    }
    return text.replace(changes) if changes else text


def words_in(table: Table, position: int, ignore_case: bool | None) -> pl.Series:
    return in_usual_spelling(table, position, texts_in(table, position), ignore_case)


def in_usual_spelling(
    table: Table, position: int, text: pl.Series, ignore_case: bool | None
) -> pl.Series:
    """The column's text, each word in its most frequent spelling."""
    if ignore_case is False or (ignore_case is None and position in table.categorical):
        return text
    spellings: dict[Label, list[str]] = defaultdict(list)
    counted = text.rename("text").drop_nulls().value_counts()
    by_use = counted.sort(
        "count", pl.col("text").str.len_bytes(), "text", descending=[True, False, True]
    )
    for word in by_use["text"]:
        spellings[loosely(word)].append(word)
    changes: dict[str, str] = {}
    for key, (usual, *others) in spellings.items():
        # Yes is yes, but the genotype Aa is not aa.
        is_code = isinstance(key, str) and len(key) <= 2 and key not in _ANSWERS
        if others and is_code and ignore_case is None:
            raise InputError(
                f"{table.column(position)} has {listing([usual, *others])}, which may be one value "
                "or several; say which with ignore_case=True or ignore_case=False",
                field="ignore_case",
            )
        changes |= dict.fromkeys(others, usual)
    return text.replace(changes) if changes else text


def wrong_cell(table: Table, position: int, wrong: pl.Series, what: str) -> InputError:
    """An error about the first of the `wrong` cells."""
    row = wrong.arg_true()[0]
    value = brief(table.columns[position][row])
    return InputError(f"{table.cell(row, position)} is {value}, which is {what}")


def check_complete(table: Table, cells: dict[int, pl.Series], remedy: str) -> None:
    """Refuse missing cells, naming the first."""
    gaps = [(each.is_null().arg_true()[0], at) for at, each in cells.items() if each.null_count()]
    if gaps:
        others = sum(each.null_count() for each in cells.values()) - 1
        more = f", as are {others:,} more" if others > 1 else ""
        row, at = min(gaps)
        if cells[at].dtype == pl.String and (word := str(table.columns[at][row] or "").strip()):
            remedy += f", or missing_words=[] if {brief(word)} is a value"
        raise InputError(f"{table.cell(row, at)} is missing{more}; {remedy}", field="missing")
