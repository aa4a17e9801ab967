"""Finds where a table starts among its first rows of cells, and whether it has a header."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gatelearn_core.errors import InputError, brief
from gatelearn_core.labels import Label, loosely
from gatelearn_core.schema import Layout
from gatelearn_core.tables.cells import NO_NUMBER

Row = Sequence[str]

_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*(?:e[-+]?\d+)?|true|false|[-+]?inf", re.IGNORECASE)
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
        could_be_a_row = _filled(above) > 1 and abs(extent(above) - least) <= 1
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
        if not comment and (is_number(next(filter(None, row))) or (row[0] and starts[row[0]] > 2)):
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
        for at, cell in enumerate(first):
            if cell.casefold() in NO_NUMBER:
                continue
            below = [row[at] for row in rest if at < len(row)]
            below = [each for each in below if each[:9].casefold() not in NO_NUMBER]
            if is_number(cell):
                self.numbers += 1
            elif 2 * sum(map(is_number, below)) > len(below):
                if re.match(r"[-+.]?\d", cell) or cell in below:
                    self.typos += 1
                else:
                    self.words_over_numbers += 1
            elif loosely(cell) in known.union(map(loosely, set(below))):
                self.repeated += 1
            else:
                self.new += 1


def _names(first: Row, rest: Sequence[Row], expected: Layout | None) -> bool | None:
    """Whether the row names the columns, or None where that is in doubt."""
    columns = expected.columns if expected else ()
    if expected and expected.named:
        cells = set(map(loosely, first))
        if all(loosely(column.name) in cells for column in columns):
            return True
    known = frozenset(loosely(word) for column in columns for word in column.categories)
    seen = _Evidence(first, rest, known)
    if _counts_columns(first, rest):
        # pandas numbers its columns, but 0, 1, 2 is a plausible row too.
        fractions = any(re.search(r"\d[.,]\d", cell) for row in rest for cell in row)
        if seen.words_over_numbers or (not seen.repeated and (fractions or len(first) > 5)):
            return True
        if not seen.repeated and not any(row[-1] == first[-1] for row in rest) and len(rest) > 2:
            return None
    for_names, for_data = seen.words_over_numbers + seen.new, seen.numbers + seen.repeated
    if seen.words_over_numbers:
        return True if not seen.numbers or for_names > for_data else None
    if seen.numbers or seen.typos:
        return False if for_data or not seen.new else None
    repeats_itself = len(set(filter(None, first))) < _filled(first)
    if repeats_itself or for_data > for_names:
        return False
    return True if for_names >= 2 * for_data else None


def _counts_columns(first: Row, rest: Sequence[Row]) -> bool:
    """Whether the row's numbers count up by one, as 0, 1, 2 and 2021, 2022, 2023 do."""
    numbers = [cell for cell in first if is_number(cell)]
    if not rest or len(numbers) < 2 or not all(n.isdecimal() and len(n) < 10 for n in numbers):
        return False
    start = int(numbers[0])
    counts = numbers == [str(start + step) for step in range(len(numbers))]
    has_words = any(cell and not is_number(cell) for cell in first)
    if has_words:
        return counts and _Evidence(first, rest).words_over_numbers + (len(numbers) > 2) > 0
    return counts and start == 0 and len(numbers) > 2
