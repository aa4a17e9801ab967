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

_SEPARATORS = "\t;|, "  # the first wins a tie; a space stands for any run of spaces and tabs
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
_ARROWS = ("|", "->", "=>", "→")
_LARGE_BYTES = 2**18
_RULE = re.compile(r"[:+| ]{0,9}[-=]{3}[-=:+| ]*|```\w*")  # as drawn around tables in plain text
_USUAL_GAPS = ["?", " ?", "NA", "N/A", "NULL", "null"]
# Not a code such as 007, nor an integer too long for a float: those keep their spelling.
_FLOAT = re.compile(r"(?!0\d|-?\d{16,}$)[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)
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
    expected: Any = None,
) -> Table:
    """Text with commas, semicolons, tabs, bars or spaces between its columns."""

    def table_in(part: File, separator: str | None) -> tuple[Table, str]:
        text = part.text(encoding).removesuffix("\x1a")  # how DOS ended a file
        separator = separator or _find_separator(text, skip_rows)
        rows = _rows(text, separator)
        options: Any = {"header": header, "decimal": decimal, "skip_rows": skip_rows}
        return table_from_cells(rows, expected=expected, **options), separator

    separator = _NAMED_SEPARATORS.get(separator or "", separator)
    if len(file.data) > _LARGE_BYTES and encoding is None:
        # polars is many times quicker, but only the row-by-row way can say what is wrong.
        with suppress(InputError, pl.exceptions.PolarsError):
            start = replace(file, data=_first_lines(file.data))
            if whole := _all_like(*table_in(start, separator), file.data, decimal):
                return _with_bits_apart(whole)
    return _with_bits_apart(table_in(file, separator)[0])


def _with_bits_apart(table: Table) -> Table:
    """In a typed truth table such as `011 1`, the first column is three inputs, not eleven."""
    first, *others = table.columns
    if len(others) != 1 or first.dtype != pl.String or not table.height or first.null_count():
        return table
    width = len(first[0])
    if (
        width < 2
        or not first.str.contains("^[01]+$").all()
        or (first.str.len_bytes() != width).any()
    ):
        return table
    if not first.str.starts_with("0").any():
        return table
    Table.check_size(table.height, width)
    name = table.header[0] if table.header else ""
    names = list(name) if len(set(name)) == width else [f"{name or 'x'}{at}" for at in range(width)]
    return replace(
        table,
        columns=[*(first.str.slice(at, 1) for at in range(width)), *others],
        header=table.header and [*names, table.header[1]],
        notes=(*table.notes, f"read the first column as {width} bits"),
    )


def _first_lines(data: bytes, count: int = 300) -> bytes:
    return b"".join(itertools.islice(io.BytesIO(data), count))


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines: Iterator[str] = (line[0] for line in re.finditer(r"[^\r\n]+\r?\n?|\r\n?|\n", text))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in rows:
            if not (row and _RULE.match(row[0] or row[:2][-1]) and _RULE.fullmatch("".join(row))):
                # A typed truth table may have a bar or an arrow between its inputs and its output.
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


def _all_like(sample: Table, separator: str, data: bytes, decimal: str | None) -> Table | None:
    """The whole file, if all of it is as plain as its first lines."""
    if sample.respelt == "." or sample.lines is None or not sample.height:
        return None
    above = _first_lines(data, sample.lines[0] - 1)
    # polars knows neither UTF-16 nor a lone CR as a line end, and would skip the wrong rows.
    if not separator.isascii() or re.search(rb"\0|\r(?!\n)", _first_lines(data)):
        return None
    commas = "," in (decimal, sample.respelt)
    read = partial(
        pl.read_csv,
        data,
        separator=separator,
        has_header=False,
        skip_lines=above.count(b"\n"),
        schema={str(position): _kind(text) for position, text in enumerate(sample.columns)},
        decimal_comma=commas,
    )
    try:
        frame, gaps = read(), False  # looking for gaps takes a quarter longer
    except pl.exceptions.ComputeError:
        frame, gaps = read(null_values=_USUAL_GAPS), True
    Table.check_size(*frame.shape)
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
        or any(text.str.contains(_NEEDS_CARE).any() for text in texts)
    ):
        return None
    return replace(sample, columns=columns, lines=lines)


def _kind(text: pl.Series) -> pl.DataType:
    cells = set(text).difference([None, *_USUAL_GAPS])
    return pl.Float64() if cells and all(map(_FLOAT.fullmatch, cells)) else pl.String()
