"""Finds the cells of a workbook that openpyxl would give as 0 or as empty, though they are not."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple
from xml.etree import ElementTree

_UNCALCULATED = (
    "the formula in {} has no stored value, because the program that wrote the file does not "
    "calculate; open it in a spreadsheet program, recalculate it and save it"
)
_MERGED = "the cells {} are merged; unmerge them, and write the value in each"


class Fault(NamedTuple):
    rows: range  # from 1
    columns: range  # from 0
    message: str
    is_formula: bool = False


def may_have_faults(sheet: bytes) -> bool:
    """Far quicker than parsing it."""
    return bool(re.search(rb"[<:](?:f[ >/]|mergeCell )", sheet))


def faults_in(sheet: IO[bytes], awaits_calculation: bool) -> Iterator[Fault]:
    """Where the workbook `awaits_calculation`, a formula's 0 may only stand in for its value."""
    zeros: dict[int, list[Fault]] = {}
    calculated = set()
    row = column = 0
    for event, element in ElementTree.iterparse(sheet, ("start", "end")):
        tag = element.tag.rpartition("}")[2]
        if event == "start":
            if tag == "row":
                row, column = int(float(element.get("r", row + 1))), -1
        elif tag == "c":
            name = element.get("r")
            column = _place(name)[1] if name else column + 1
            if element.find("{*}f") is not None:
                value = element.findtext("{*}v")
                message = _UNCALCULATED.format(name or f"row {row}")
                fault = Fault(range(row, row + 1), range(column, column + 1), message, True)
                if not value and element.get("t") != "str":
                    yield fault
                elif value == "0" and awaits_calculation:
                    zeros.setdefault(column, []).append(fault)
                else:
                    calculated.add(column)
        elif tag == "row":
            element.clear()
        elif tag == "mergeCell":
            yield from _covered(element.get("ref", "A1"))
    for column in zeros.keys() - calculated:
        yield from zeros[column]


def _covered(cells: str) -> Iterator[Fault]:
    """All of a merged range but its first cell, which holds the value."""
    (top, left), (bottom, right) = _place(cells.partition(":")[0]), _place(cells.split(":")[-1])
    yield Fault(range(top + 1, bottom + 1), range(left, left + 1), _MERGED.format(cells))
    yield Fault(range(top, bottom + 1), range(left + 1, right + 1), _MERGED.format(cells))


def _place(name: str) -> tuple[int, int]:
    from openpyxl.utils import coordinate_to_tuple

    row, column = coordinate_to_tuple(name)
    return row, column - 1
