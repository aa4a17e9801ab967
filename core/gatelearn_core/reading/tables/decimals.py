"""Numbers as other countries write them: decimal commas, and marks between thousands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from gatelearn_core.data.cells import wrong_cell
from gatelearn_core.data.schema import DecimalMark, Layout
from gatelearn_core.data.table import Table

_SPACES = " '’\u00a0\u202f"
_FRACTION = re.compile(r"[-+−]?\d*\.\d+")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}\.\d{3}")


def _number(decimal: str) -> str:
    thousands = f"[{'.' if decimal == ',' else ','}{_SPACES}]"
    whole = f"(?:[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+|[0-9]*)"
    return f"^[-+−]?{whole}(?:[{decimal}][0-9]+)?(?:[eE][-+]?[0-9]+)?$"


def may_mark_thousands(rows: Iterable[Sequence[str]]) -> bool:
    """Whether there are numbers with a point, and all are like 1.250."""
    found = (cell for row in rows for cell in row if "." in cell and _FRACTION.fullmatch(cell))
    return bool(_THOUSANDS.fullmatch(next(found, ""))) and all(map(_THOUSANDS.fullmatch, found))


def with_plain_numbers(table: Table, decimal: DecimalMark | None, expected: Layout | None) -> Table:
    """The table of text with 1234.5 for 1.234,5 and for 1,234.5, as the whole table suggests.

    `expected` is the table that a model was trained on.
    """
    remembered = expected.decimal if expected else None
    marks = pl.concat(table.columns).str.contains(f"[,{_SPACES}][0-9]").fill_null(False)
    marked = np.flatnonzero(marks.to_numpy().reshape(-1, table.height or 1).any(axis=1)).tolist()
    if not marked and (decimal or remembered) != ",":
        return replace(table, decimal=decimal)
    table = replace(table, decimal=decimal or _decimal_mark(table, remembered))
    mark = table.decimal or "."
    if mark == "," and not decimal and expected and expected.point_is_guessed:
        _refuse_thousands(table)
    columns = list(table.columns)
    changed = False
    for at in range(len(columns)) if mark == "," else marked:
        text = columns[at]
        plain = text.str.replace_all(f"[^-+−0-9eE{mark}]", "").str.replace(",", ".")
        columns[at] = plain.zip_with(text.str.contains(_number(mark)), text)
        changed |= not columns[at].equals(text)
    if not changed:
        return table if decimal or remembered else replace(table, decimal=None)
    note = "read decimal commas" if mark == "," else "read marks between thousands"
    return replace(table, columns=columns, respelt=mark, notes=(*table.notes, note))


def _refuse_thousands(table: Table) -> None:
    for at, text in enumerate(table.columns):
        if (pointed := text.str.contains(f"^{_THOUSANDS.pattern}$")).any():
            what = (
                "over a thousand beside this file's decimal commas, but training took such numbers "
                'for fractions; train again with decimal=",", or set it here if they were fractions'
            )
            raise wrong_cell(table, at, pointed, what)


def _decimal_mark(table: Table, remembered: DecimalMark | None) -> DecimalMark | None:
    votes = 0
    doubt = None
    for at, text in enumerate(table.columns):
        as_point, as_comma = text.str.contains(_number(".")), text.str.contains(_number(","))
        votes += int((as_comma & ~as_point).sum()) - int((as_point & ~as_comma).sum())
        if doubt is None:
            either = as_point & as_comma & text.str.contains("[.,]" if remembered else ",")
            doubt = (at, either) if either.any() else None
    own: DecimalMark | None = None if not votes else "," if votes > 0 else "."
    if doubt and own and remembered not in (None, own):
        what = (
            f"ambiguous, as the training file's decimal mark was {remembered!r} and this one's "
            f'seems to be {own!r}; set decimal="{own}" or decimal="{remembered}"'
        )
        raise wrong_cell(table, *doubt, what)
    if doubt and not (own or remembered):
        what = 'ambiguous; set decimal="," for a decimal comma, or decimal="." for thousands'
        raise wrong_cell(table, *doubt, what)
    return own or remembered
