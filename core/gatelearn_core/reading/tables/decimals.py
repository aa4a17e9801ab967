"""Numbers as other countries write them: decimal commas, and marks between thousands."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from gatelearn_core.data.cells import wrong_cell
from gatelearn_core.data.table import Table

DecimalMark = Literal[".", ","]

_SPACES = " '’\u00a0\u202f"


def _number(decimal: str) -> str:
    thousands = f"[{'.' if decimal == ',' else ','}{_SPACES}]"
    whole = f"(?:[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+|[0-9]*)"
    return f"^[-+−]?{whole}(?:[{decimal}][0-9]+)?(?:[eE][-+]?[0-9]+)?$"


def with_plain_numbers(table: Table, decimal: DecimalMark | None) -> Table:
    """The table of text with 1234.5 for 1.234,5 and for 1,234.5, as the whole table suggests."""
    marked = [
        at for at, text in enumerate(table.columns) if text.str.contains(f"[,{_SPACES}][0-9]").any()
    ]
    if not marked and decimal != ",":
        return table
    decimal = decimal or _decimal_mark(table, marked)
    columns = list(table.columns)
    changed = False
    for at in range(len(columns)) if decimal == "," else marked:
        text = columns[at]
        plain = text.str.replace_all(f"[^-+−0-9eE{decimal}]", "").str.replace(",", ".")
        columns[at] = plain.zip_with(text.str.contains(_number(decimal)), text)
        changed |= not columns[at].equals(text)
    if not changed:
        return table
    note = "read decimal commas" if decimal == "," else "read marks between thousands"
    return replace(table, columns=columns, respelt=decimal, notes=(*table.notes, note))


def _decimal_mark(table: Table, marked: list[int]) -> DecimalMark:
    votes = 0
    doubt = None
    for at, text in enumerate(table.columns):
        as_point, as_comma = text.str.contains(_number(".")), text.str.contains(_number(","))
        votes += int((as_comma & ~as_point).sum()) - int((as_point & ~as_comma).sum())
        if doubt is None and at in marked:
            either = as_point & as_comma & text.str.contains(",", literal=True)
            doubt = (at, either) if either.any() else None
    if doubt and not votes:
        what = 'ambiguous; set decimal="," for a decimal comma, or decimal="." for thousands'
        raise wrong_cell(table, *doubt, what)
    return "," if votes > 0 else "."
