"""Makes a table of rows of text cells, as a text file or a spreadsheet has them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from gatelearn_core.data.schema import DecimalMark, Layout
from gatelearn_core.data.table import Table
from gatelearn_core.errors import InputError
from gatelearn_core.reading.tables.decimals import may_mark_thousands, with_plain_numbers
from gatelearn_core.reading.tables.header import Row, Top, extent, find_top
from gatelearn_core.wording import counted

_SAMPLE_ROWS = 200
_CELLS_A_BLOCK = 500_000


def table_from_cells(
    rows: Iterable[tuple[int, Row]],
    *,
    header: bool | None = None,
    decimal: DecimalMark | None = None,
    skip_rows: int = 0,
    expected: Layout | None = None,
    even: bool = True,
) -> Table:
    """The table in numbered rows of cells, without titles, comments and blank rows.

    Unless the rows are `even`, they may leave out the empty cells at their ends.
    """
    body = _filled_rows(rows, skip_rows)
    sample = list(itertools.islice(body, _SAMPLE_ROWS))
    if not sample:
        raise InputError("there are no rows; give at least one")
    if not even:
        width = max(extent(row) for _, row in sample)
        sample = [(line, _fitted(row, width)) for line, row in sample]
    top = find_top([row for _, row in sample], [line for line, _ in sample], header, expected)
    first_rows = sample[top.titles + (top.header is not None) :]
    fitting = _fitting_rows(itertools.chain(first_rows, body), top, even)
    lines: list[int] = []
    blocks = []
    schema = dict.fromkeys(map(str, range(top.most)), pl.String)
    while block := list(itertools.islice(fitting, 1 + _CELLS_A_BLOCK // top.most)):
        lines += [line for line, _ in block]
        blocks.append(pl.DataFrame([row for _, row in block], schema, orient="row"))
    frame = pl.concat(blocks or [pl.DataFrame(schema=schema)])
    columns = frame.select(pl.when(pl.all() != "").then(pl.all())).get_columns()
    names = top.header and _fitted(top.header, top.most)
    while len(columns) > top.least and columns[-1].null_count() == len(lines):
        columns.pop()
    notes = (f"skipped {counted(top.titles, 'row')} above the table",) * bool(top.titles)
    table = Table(
        columns,
        names and names[: len(columns)],
        lines=np.array(lines),
        notes=notes,
        gaps=_outputs_heading([row for _, row in sample[: top.titles]]),
        point_is_guessed=may_mark_thousands(row for _, row in first_rows),
    )
    return with_plain_numbers(table, decimal, expected)


def _outputs_heading(titles: list[Row]) -> list[int]:
    """The column over which a title says "Outputs", where it says "Inputs" over the others."""
    for row in titles:
        words = " ".join(filter(None, row)).casefold()
        if re.fullmatch("inputs? outputs?", words) and extent(row) > 2:
            return [extent(row) - 1]
    return []


def _filled_rows(rows: Iterable[tuple[int, Row]], skip_rows: int) -> Iterator[tuple[int, Row]]:
    count = widest = letters = 0
    for line, row in rows:
        if line > skip_rows and (size := sum(map(len, row))):
            count, widest, letters = count + 1, max(widest, len(row)), letters + size
            Table.check_size(count, widest, letters)
            if any(cells := list(map(str.strip, row))):
                yield line, cells


def _fitted(row: Row, width: int) -> Row:
    return [*row[:width], *[""] * (width - len(row))]


def _fitting_rows(
    rows: Iterable[tuple[int, Row]], top: Top, even: bool
) -> Iterator[tuple[int, Row]]:
    for line, row in rows:
        if len(row) == top.most:
            yield line, row
        elif (len(row) >= top.least or not even) and extent(row) <= top.most:
            yield line, _fitted(row, top.most)
        elif not row[0].startswith("#"):
            raise InputError(
                f"row {line} has {counted(len(row), 'value')}, but most rows have {top.least}; "
                "correct or remove that row, or pass over text above the table with skip_rows"
            )
