"""Bits that are run together: in a truth table, 011 is three inputs and not eleven."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from gatelearn_core.data.cells import texts_in, wrong_cell
from gatelearn_core.data.schema import Bus
from gatelearn_core.data.table import Table
from gatelearn_core.data.truth_tables.bits import are_logic, is_logic, plain
from gatelearn_core.wording import counted

_BITS = "[01xX-]+"
_PREFIX = r"^(?:0b|\d+'b)"  # as Python and Verilog write bits
_RANGE = re.compile(r"(.*?) ?[\[<(](\d{1,4}) ?(?:\.\.|:|downto|to) ?(\d{1,4})[\]>)]")


def find_buses(table: Table, spared: Collection[int] = ()) -> dict[int, int]:
    """The width of each bus, if all other columns but the `spared` hold single bits."""
    widths, others = {}, []
    for position, series in enumerate(table.columns):
        first_cells = set(series.head(20).to_list()) - {None}
        start = {re.sub(_PREFIX, "", plain(cell)) for cell in first_cells}
        fitting = [cell for cell in start if re.fullmatch(_BITS, cell)]
        is_wide = any(len(cell) > 1 for cell in fitting) or _declared(table.names[position])
        if is_wide and 2 * len(fitting) > len(start):
            widths[position] = _width(table, position)
        elif position not in spared:
            if not are_logic(first_cells):
                return {}
            others.append(position)
    buses = {position: width for position, width in widths.items() if width}
    others += [position for position in widths.keys() - buses.keys() if position not in spared]
    if not buses or not all(is_logic(table.columns[position]) for position in others):
        return {}
    # 10 and 11 are numbers, unless something shows that this is a truth table.
    return buses if table.bars or any(_shows_bits(table, *bus) for bus in buses.items()) else {}


def _texts(table: Table, position: int) -> pl.Series:
    """As `texts_in`, which is slow where all the cells differ."""
    series = table.columns[position]
    is_tidy = series.dtype == pl.String and series.str.contains(f"^{_BITS}$").all()
    return series if is_tidy else texts_in(table, position).str.replace(_PREFIX, "")


def _width(table: Table, position: int) -> int:
    """How many bits the column has, or 0 if it holds something else."""
    cells = _texts(table, position).drop_nulls()
    bits = cells.filter(cells.str.contains(f"^{_BITS}$"))
    # -1 is a number, unless it stands beside the likes of 01 and 1-.
    is_signed = bits.str.starts_with("-").any() and not bits.str.contains("^0.|.-|[xX]").any()
    are_ranges = not table.bars and bits.str.contains("^[01]+-[01]+$").all()  # or scores: 1-0
    if is_signed or are_ranges or not len(bits):
        return 0
    counts = np.bincount(bits.str.len_bytes().to_numpy())
    widest, usual = len(counts) - 1, int(counts.argmax())
    if len(bits) == len(cells):
        if declared := _declared(table.names[position]):
            return len(declared)
        # A spreadsheet drops the leading zeros: 0, 1, 10, 11.
        if counts[-1] == len(bits) or _has_every_value(bits, widest):
            return widest if widest > 1 else 0
    # A slip in one row must not make numbers of the others.
    return usual if usual > (1 if table.bars else 2) and counts[usual] >= 0.75 * len(cells) else 0


def _has_every_value(cells: pl.Series, width: int) -> bool:
    return cells.drop_nulls().n_unique() == 1 << min(width, 62)


def _shows_bits(table: Table, position: int, width: int) -> bool:
    cells = _texts(table, position)
    return (
        bool(cells.str.contains("^0.|[01][xX-]|[xX][01]").any())
        or bool(re.match(_PREFIX, plain(table.columns[position][0])))
        or _has_every_value(cells, width)
        or bool(_declared(table.names[position]))
    )


def with_bits_apart(table: Table, widths: Mapping[int, int]) -> Table:
    """The table with a column for each bit of these buses."""
    if not widths:
        return table
    Table.check_size(table.height, len(table.columns) + sum(widths.values()))
    columns: list[pl.Series] = []
    header: list[str] = []
    starts, buses, notes = [], [], list(table.notes)
    for position, series in enumerate(table.columns):
        starts.append(len(columns))
        name = "" if table.is_unnamed(position) else table.names[position]
        if width := widths.get(position):
            buses.append(Bus(name, len(columns), width))
            columns += _bit_columns(_padded(table, position, width), width)
            header += bit_names(name, width)
            notes.append(f"read column {table.key(position)} as {width} bits")
        else:
            columns.append(series)
            header.append(name)
    return replace(
        table,
        columns=columns,
        header=table.header and header,
        buses=tuple(buses),
        bars=[starts[at] for at in table.bars],
        gaps=[starts[at] for at in table.gaps],
        categorical=[starts[at] for at in table.categorical if at not in widths],
        faults={starts[at]: fault for at, fault in table.faults.items()},
        notes=tuple(notes),
    )


def _padded(table: Table, position: int, width: int) -> pl.Series:
    text = _texts(table, position)
    fits = text.str.contains(f"^{_BITS}$") & (text.str.len_bytes() == width)
    # Where one cell has its leading zero, a shorter one has lost something else.
    if not text.str.contains("^0.").any():
        fits |= text.str.contains("^[01]+$") & (text.str.len_bytes() < width)
    if not fits.all():
        what = f"not {counted(width, 'bit')}; correct it"
        raise wrong_cell(table, position, ~fits, what)
    return text.str.pad_start(width, "0")


def _bit_columns(bits: pl.Series, width: int) -> list[pl.Series]:
    if bits.null_count() or bits.str.contains("[^01]").any():
        return [bits.str.slice(at, 1) for at in range(width)]
    letters = np.frombuffer("".join(bits.to_list()).encode(), np.uint8).reshape(-1, width)
    return [pl.Series(column - ord("0")) for column in letters.T]


def bit_names(name: str, width: int) -> list[str]:
    """A, B, C for "ABC" and for "A B C"; A1, A0 for "A[1..0]"; or else the name with numbers."""
    is_word = name.casefold() in ("in", "out", "sum")
    for names in (_declared(name), name.split(), re.findall(r"\D\d*", "" if is_word else name)):
        if len(names) == len(set(names)) == width:
            return names
    return [f"{name or 'x'}{at}" for at in range(width)]


def _declared(name: str) -> list[str]:
    if not (match := _RANGE.fullmatch(name)):
        return []
    first, last = int(match[2]), int(match[3])
    step = 1 if first < last else -1
    return [f"{match[1]}{at}" for at in range(first, last + step, step)]
