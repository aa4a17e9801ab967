"""Finds where a table starts among its first rows of cells, and whether it has a header."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gatelearn_core.data.cells import NO_NUMBER
from gatelearn_core.data.labels import Label, loosely
from gatelearn_core.data.schema import Layout
from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief

Row = Sequence[str]

_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*(?:e[-+]?\d+)?|true|false|[-+]?inf", re.IGNORECASE)
_BITS = re.compile(r"[01xX-]+|[dD*]")
_NO_NAME = re.compile(r"[01-][01xX-]*")
_MOST_TITLES = 100


@dataclass(frozen=True)
class Top:
    """`titles` rows stand above the table. Its rows have from `least` to `most` cells."""

    titles: int
    header: Row | None
    least: int
    most: int


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def extent(row: Row) -> int:
    """The row's length without the empty cells at its end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def find_top(
    rows: Sequence[Row], lines: Sequence[int], header: bool | None, expected: Layout | None
) -> Top:
    """`expected` is the table that a model was trained on, where these rows are for a model."""
    lengths = Counter(len(row) for row in rows if not row[0].startswith("#")) or Counter([1])
    most = max(lengths, key=lambda length: (lengths[length] * (1 + (length > 1)), length))
    least = max((extent(row) for row in rows if len(row) == most), default=most)
    rows = [_uncommented(row, most) for row in rows]
    titles = _count_titles(rows, least, most)
    first, rest = rows[titles], rows[titles + 1 :]
    if titles and header is not False and not _Evidence(first, rest).words_over_numbers:
        above = rows[titles - 1]
        if len(above) == least - 1 and _filled(above) == len(above) and _row_names(rows[titles:]):
            return Top(titles - 1, ["", *above], least, most)  # as R writes it
        could_be_a_row = _filled(above) > 1 and (
            abs(extent(above) - least) <= 1 or any(map(is_number, above))
        )
        if could_be_a_row and not above[0].startswith("#") and not _names(first, rest, expected):
            raise InputError(
                f"row {lines[titles - 1]} has {extent(above)} values, but the rows below have "
                f"{least}; correct it, or set skip_rows={lines[titles - 1]} if it is a title"
            )
    header = _names(first, rest, expected) if header is None else header
    if header is None:
        raise InputError(
            f"row {lines[titles]} ({brief(', '.join(first))}) may be the header or a row of data; "
            "set header=True or header=False",
            field="header",
        )
    names = [first[0].removeprefix("# "), *first[1:]]
    return Top(titles, names if header else None, least, most)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _uncommented(row: Row, length: int) -> Row:
    """numpy writes its header as a comment."""
    return [f"# {row[1]}", *row[2:]] if row[0] == "#" and len(row) == length + 1 else row


def _count_titles(rows: Sequence[Row], least: int, most: int) -> int:
    full = max(_filled(row) for row in rows if len(row) <= most or row is rows[-1])
    starts = Counter(row[0] for row in rows)
    titles = 0
    for at, row in enumerate(rows[: min(len(rows) - 1, _MOST_TITLES)]):
        comment = row[0].startswith("#")
        if not comment and (is_number(next(filter(None, row))) or (row[0] and starts[row[0]] > 1)):
            break
        misfit = len(row) < least or extent(row) > most
        if titles == at and (misfit or (_filled(row) == 1 < full and (row[0] or full > 2))):
            titles += 1
        elif not misfit and _filled(row) >= full and not comment:
            break
        elif (below := _Evidence(rows[at + 1], rows[at + 2 :])).words_over_numbers > below.numbers:
            titles = at + 1
    return titles


def _row_names(rows: Sequence[Row]) -> bool:
    names = [row[0] for row in rows]
    if all(name.isdecimal() and len(name) < 10 for name in names):
        return all(int(one) < int(other) for one, other in itertools.pairwise(names))
    return len(set(names)) == len(names) and not any(map(is_number, names))


class _Evidence:
    """How the cells of a first row compare with those below them."""

    def __init__(self, first: Row, rest: Sequence[Row], known: frozenset[Label] = frozenset()):
        self.words_over_numbers = self.typos = self.numbers = self.new = self.repeated = 0
        self.outliers = 0  # numbers beyond all those below them
        self.outsiders = 0  # new words over columns of a few classes
        self.unique = 0  # new words over columns in which most words are new
        for at, cell in enumerate(first):
            if cell.casefold() in NO_NUMBER:
                continue
            below = [row[at] for row in rest if at < len(row)]
            below = [each for each in below if each[:9].casefold() not in NO_NUMBER]
            if is_number(cell):
                self.numbers += 1
                self.outliers += _lies_outside(cell, below)
            elif 2 * sum(map(is_number, below)) > len(below):
                if re.match(r"[-+.]?\d", cell) or (cell in below and first not in rest):
                    self.typos += 1
                else:
                    self.words_over_numbers += 1
            elif loosely(cell) in known.union(map(loosely, set(below))):
                self.repeated += 1
            else:
                self.new += 1
                self.outsiders += 2 <= len(set(below)) <= len(below) / 2
                self.unique += len(set(below)) > max(4, 0.8 * len(below))


def _lies_outside(cell: str, below: Sequence[str]) -> bool:
    try:
        number, *others = (float(each.replace(",", ".")) for each in (cell, *below))
    except ValueError:
        return False
    return len(others) >= 10 and not min(others) <= number <= max(others)


def _names(first: Row, rest: Sequence[Row], expected: Layout | None) -> bool | None:
    """Whether the row names the columns, or None where that is in doubt."""
    columns = expected.columns if expected else ()
    if expected and expected.named:
        cells = set(map(loosely, first))
        if all(loosely(column.name) in cells for column in columns):
            return True
    if all(map(_BITS.fullmatch, filter(None, first))) and any(map(_NO_NAME.fullmatch, first)):
        return False  # a row of a truth table, in which an X is no name
    known = frozenset(loosely(word) for column in columns for word in column.categories)
    seen = _Evidence(first, rest, known)
    if rest and (counted := _counted_numbers(first)):
        if seen.words_over_numbers:
            return True
        # pandas numbers its columns, but 0, 1, 2 is a plausible row too.
        if counted[0] == 0 and (seen.outsiders or len(counted) == len(first) > 2):
            if len(counted) > 4 or any(
                re.search(r"\d[.,]\d", cell) for row in rest for cell in row
            ):
                return True
            if len(rest) > 2 and all(row[-1] != first[-1] for row in rest):
                return None
    if seen.outliers > max(1, seen.numbers / 2) and (seen.words_over_numbers or seen.outsiders):
        return True if seen.words_over_numbers else None  # columns named by wavelength or year
    for_names, for_data = seen.words_over_numbers + seen.new, seen.numbers + seen.repeated
    if seen.words_over_numbers:
        return True if not seen.numbers or for_names > for_data else None
    if seen.numbers or seen.typos:
        return False if for_data or not seen.new else None
    repeats_itself = len(set(filter(None, first))) < _filled(first)
    for_names -= seen.unique
    if repeats_itself or for_data > for_names + 2 * seen.outsiders:
        return False
    return True if for_names >= 2 * for_data else None


def _counted_numbers(row: Row) -> range:
    """The row's numbers, if they count up by one as 0, 1, 2 and 2021, 2022, 2023 do."""
    numbers = list(filter(is_number, row))
    start = int(numbers[0]) if len(numbers) > 1 and re.fullmatch("[0-9]{1,9}", numbers[0]) else 0
    counted = range(start, start + len(numbers))
    return counted if len(numbers) > 1 and numbers == list(map(str, counted)) else range(0)
