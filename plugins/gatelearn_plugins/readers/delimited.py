"""Tables in text files."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl
from pydantic import Field

from gatelearn import File, InputError, Table, reader, table_from_cells
from gatelearn_plugins.readers.typed import typed_table

_SEPARATORS = "\t;|, "  # the first wins a tie; a space stands for any run of spaces and tabs
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
_ARROWS = ("|", "->", "=>", "→")
_LARGE_BYTES = 2**18
# As drawn around tables in plain text.
_RULE = re.compile(r"[:+| ]{0,9}(?:[-=~_─-╿]{3}|:-|--?:)[-=~_─-╿:+| ]*|```\w*")
_USUAL_GAPS = ["?", " ?", "NA", "N/A", "NULL", "null"]
# Not a code such as 007, nor an integer too long for a float: those keep their spelling.
_FLOAT = re.compile(r"(?!0\d|-?\d{16,}$)[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)
_BITS = re.compile("[01]{2,}")  # in a truth table, later rows may have leading zeros
# Cells that polars and the csv module may read differently, and numbers with marks in them.
_NEEDS_CARE = r'^\s+"|[\r\n\t]|^[-+−\s\d.]*(,\d|\d[\s\'’]\d{3})'
# What a cell holds when the file was cut at the wrong places. A date may have a time after it.
_UNSPLIT = re.compile(r"[\t;]|\d +[-+.]?\d(?!\d?:)|,\S*,|[^\d\s],\S|,[^\d\s]|\.\d+,\d*\.")


@reader(".csv", ".tsv", fallback=True)
def delimited(
    file: File,
    *,
    separator: Annotated[str, Field(pattern=r'^([^"\r\n]|tab|\\t|space)$')] | None = None,
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
    skip_rows: Annotated[int, Field(ge=0)] = 0,
    encoding: str | None = None,
    missing_words: Any = None,
    expected: Any = None,
) -> Table:
    """Text with commas, semicolons, tabs, bars or spaces between its columns."""

    def table_in(part: File, separator: str | None) -> tuple[Table, str | None]:
        text = part.text(encoding).removesuffix("\x1a")  # how DOS ended a file
        if separator in (None, " ", "|") and (
            typed := typed_table(_lines(text), header, skip_rows)
        ):
            return typed, None
        separator = separator or _find_separator(text, skip_rows)
        options: Any = {"header": header, "decimal": decimal, "skip_rows": skip_rows}
        table = table_from_cells(_rows(text, separator), expected=expected, **options)
        if separator == "," and table.columns[1:] and table.respelt == remembered == ",":
            own = table_from_cells(
                _rows(text, separator), **options | {"header": bool(table.header)}
            )
            if own.respelt != ",":
                raise InputError(
                    "the training file had decimal commas, but this one has commas between its "
                    'columns; set decimal="." if 1.250 is a fraction, or decimal="," if it is 1250',
                    field="decimal",
                )
        return table, separator

    separator = _NAMED_SEPARATORS.get(separator or "", separator)
    remembered = expected.decimal if expected and not decimal else None
    usual_gaps = missing_words is None and not (expected and expected.missing_words is not None)
    if len(file.data) > _LARGE_BYTES and encoding is None:
        # polars is many times quicker, but only the row-by-row way can say what is wrong.
        with suppress(InputError, pl.exceptions.PolarsError):
            sample, found = table_in(replace(file, data=_first_lines(file.data)), separator)
            is_plain = found and remembered in (None, sample.decimal)
            if is_plain and (whole := _all_like(sample, found or "", file.data, usual_gaps)):
                return whole
    return table_in(file, separator)[0]


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r"[^\r\n]+\r?\n?|\r\n?|\n", text))


def _first_lines(data: bytes, count: int = 300) -> bytes:
    return b"".join(itertools.islice(io.BytesIO(data), count))


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = _lines(text)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in rows:
            if not (row and _RULE.match(row[0] or row[:2][-1]) and _RULE.fullmatch("".join(row))):
                # A typed table may have a bar or an arrow before its label.
                yield (
                    line,
                    [cell for cell in row if cell not in _ARROWS] if separator == " " else row,
                )
            line = rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"row {line} cannot be split ({error}); check its quotes") from None


def _find_separator(text: str, skip_rows: int) -> str:
    """Of the separators that give most rows one width, the one that leaves whole cells."""
    evenness, unsplit = {}, {}
    for separator in _SEPARATORS:
        rows = _sample(text, separator, skip_rows)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        evenness[separator] = max(widths.values(), default=0) / max(len(rows), 1)
        cut_badly = sum(any(_UNSPLIT.search(cell[:80]) for cell in row[:50]) for row in rows)
        unsplit[separator] = 2 * cut_badly > len(rows)
    # A title over a single column has spaces in it, and is no reason to split.
    least = max(1 / 3, 2 / 3 * max(evenness.values()))
    fitting = [each for each in _SEPARATORS if evenness[each] >= least]
    return min(fitting, key=lambda each: (unsplit[each], -evenness[each]), default=",")


def _sample(text: str, separator: str, skip_rows: int) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        for line, row in itertools.islice(_rows(text, separator), skip_rows + 10_000):
            if line > skip_rows and "".join(row).strip() and not row[0].startswith("#"):
                rows.append(row)
            if len(rows) == 50:
                break
    except InputError:
        rows.append([])  # quotes in the wrong places speak against this separator
    return rows


def _all_like(sample: Table, separator: str, data: bytes, usual_gaps: bool) -> Table | None:
    """The whole file, if all of it is as plain as its first lines."""
    if sample.respelt == "." or sample.lines is None or not sample.height:
        return None
    above = _first_lines(data, sample.lines[0] - 1)
    # polars knows neither UTF-16 nor a lone CR as a line end, and would skip the wrong rows.
    if not separator.isascii() or re.search(rb"\0|\r(?!\n)", _first_lines(data)):
        return None
    commas = sample.decimal == ","
    gap_words = _USUAL_GAPS if usual_gaps else []
    kinds = {str(at): _kind(text, gap_words) for at, text in enumerate(sample.columns)}
    read = partial(
        pl.read_csv,
        data,
        separator=separator,
        has_header=False,
        skip_lines=above.count(b"\n"),
        schema=kinds,
        decimal_comma=commas,
    )
    try:
        frame, gaps = read(), False  # looking for gaps takes a quarter longer
    except pl.exceptions.ComputeError:
        frame, gaps = read(null_values=gap_words), True
    Table.check_size(*frame.shape)
    if long := _with_long_numbers(frame):  # as text, they can be checked before they are rounded
        frame = read(schema=kinds | dict.fromkeys(long, pl.String()), null_values=gap_words * gaps)
    lines = np.arange(frame.height) + sample.lines[0]
    blanks = all(column.null_count() for column in frame)
    if blanks:
        filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        frame, lines = frame.filter(filled), lines[filled.to_numpy()]
    columns = frame.get_columns()
    texts = [column for column in columns if column.dtype == pl.String]

    def outside_text(mark: str) -> int:
        inside = sum(int(text.str.count_matches(mark, literal=True).sum()) for text in texts)
        return data.count(mark.encode(), len(above)) - inside

    # To polars a short row ends in missing cells, and a row of nothing but gaps is blank.
    in_doubt = columns[-1].null_count() or (blanks and gaps)
    if (
        (in_doubt and outside_text(separator) != frame.height * (frame.width - 1))
        or (separator == " " and any(column.null_count() for column in columns))
        or (commas and outside_text("."))  # polars would read 1.234 as a fraction
        or (commas and any(text.str.contains(r"^[-+−\s\d]*\.\d").any() for text in texts))
        or any(text.str.contains(_NEEDS_CARE).any() for text in texts)
    ):
        return None
    return replace(sample, columns=columns, lines=lines)


def _with_long_numbers(frame: pl.DataFrame) -> list[str]:
    numbers = pl.col(pl.Float64)
    flags = frame.select((numbers.max() >= 2.0**53) | (numbers.min() <= -(2.0**53)))
    return [flag.name for flag in flags if flag.any()]


def _kind(text: pl.Series, gap_words: list[str]) -> pl.DataType:
    cells = set(text).difference([None, *gap_words])
    if all(map(_BITS.fullmatch, cells)):
        return pl.String()
    return pl.Float64() if all(map(_FLOAT.fullmatch, cells)) else pl.String()
