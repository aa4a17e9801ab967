"""Tables in text files."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl
from pydantic import Field

from gatelearn import File, InputError, Table, reader, table_from_cells

_SEPARATORS = "\t;|, "  # the first wins a tie; a space stands for any run of spaces and tabs
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
_SAMPLE_BYTES = 2**20
# What a cell holds when the file was cut at the wrong places.
_UNSPLIT = re.compile(r"[\t;|]|\d +[-+.]?\d|,\S*,|[^\d\s],\S|,[^\d\s]|\.\d+,\d*\.")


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
        text = part.text(encoding)
        separator = separator or _find_separator(text, skip_rows)
        rows = _rows(text, separator)
        options: Any = {"header": header, "decimal": decimal, "skip_rows": skip_rows}
        return table_from_cells(rows, expected=expected, **options), separator

    separator = _NAMED_SEPARATORS.get(separator or "", separator)
    if len(file.data) > _SAMPLE_BYTES and encoding is None and decimal != ",":
        # polars is many times quicker, but only the row-by-row way can say what is wrong.
        with suppress(InputError, pl.exceptions.PolarsError):
            start = replace(file, data=_first_lines(file.data))
            if whole := _all_like(*table_in(start, separator), file.data):
                return whole
    return table_in(file, separator)[0]


def _first_lines(data: bytes) -> bytes:
    return b"".join(itertools.islice(io.BytesIO(data), 300))


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines: Iterator[str] = (line[0] for line in re.finditer(r"[^\r\n]+\r?\n?|\r\n?|\n", text))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in rows:
            yield line, row
            line = rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"row {line} cannot be split ({error}); check its quotes") from None


def _find_separator(text: str, skip_rows: int) -> str:
    def faults(separator: str) -> tuple[float, float]:
        rows: list[list[str]] = []
        with suppress(InputError):
            numbered = _rows(text, separator)
            filled = (row for line, row in numbered if line > skip_rows and "".join(row).strip())
            rows.extend(itertools.islice((row for row in filled if row[0][:1] != "#"), 50))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if 2 * widths.total() < max(len(rows), 1):
            return 2, 0
        unsplit = sum(any(_UNSPLIT.search(cell[:80]) for cell in row[:50]) for row in rows)
        return round(unsplit / len(rows)), -max(widths.values())

    return min(_SEPARATORS, key=faults)


def _all_like(sample: Table, separator: str, data: bytes) -> Table | None:
    """The whole file, if all of it is as plain as its first lines."""
    respelt = any(note.startswith("read") for note in sample.notes)
    if respelt or sample.lines is None or not sample.height or not separator.isascii():
        return None
    kinds = [
        pl.Float64
        if text.cast(pl.Float64, strict=False).null_count() == text.null_count() < len(text)
        else pl.String
        for text in sample.columns
    ]
    frame = pl.read_csv(
        data,
        separator=separator,
        has_header=False,
        skip_lines=int(sample.lines[0]) - 1,
        schema={str(position): kind for position, kind in enumerate(kinds)},
    )
    Table.check_size(*frame.shape)
    lines = np.arange(frame.height) + sample.lines[0]
    if all(column.null_count() for column in frame):
        filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        frame, lines = frame.filter(filled), lines[filled.to_numpy()]
    columns = frame.get_columns()
    # polars pads a short row, which then lacks its last cell. Between spaces no cell is empty.
    if any(column.null_count() for column in (columns if separator == " " else columns[-1:])):
        return None
    for column, known in zip(columns, sample.columns, strict=True):
        if column.dtype == pl.String and (
            column.str.contains(r'^\s+"|\r|[,\t][0-9]').any()
            or not column.head(len(known)).str.strip_chars().equals(known)
        ):
            return None
    return replace(sample, columns=columns, lines=lines)
