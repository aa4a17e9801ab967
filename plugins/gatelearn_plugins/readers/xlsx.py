"""Excel workbooks."""

import io
import itertools
import re
import warnings
import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from gatelearn import (
    File,
    InputError,
    LimitError,
    Table,
    check_dataset_bytes,
    reader,
    table_from_cells,
)
from gatelearn_plugins.readers.sheet_faults import Fault, faults_in, may_have_faults

_MOST_ROWS = 2**20  # Excel's own limit
_SETTINGS = re.compile(r"/(workbook|styles)\.xml$")

Rows = Iterator[tuple[int, list[str]]]


def _is_workbook(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04") and (b"xl/" in head or b"[Content_Types].xml" in head)


@reader(".xlsx", ".xlsm", knows=_is_workbook)
def xlsx(
    file: File,
    *,
    sheet: str | int | None = None,
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
    skip_rows: Annotated[int, Field(ge=0)] = 0,
    expected: Any = None,
) -> Table:
    """A sheet of an Excel workbook."""
    import openpyxl  # slow to import, and every reader is loaded for any file

    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            archive.open("[Content_Types].xml").close()
            unpacked = sum(member.file_size for member in archive.infolist())
            check_dataset_bytes(unpacked)
            settings = b"".join(map(archive.read, filter(_SETTINGS.search, archive.namelist())))
    except LimitError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError):
        raise InputError("it is not a whole xlsx workbook; save it again as xlsx") from None
    with warnings.catch_warnings(action="ignore"):  # about styles and charts, which do not matter
        book = openpyxl.load_workbook(
            io.BytesIO(file.data), read_only=True, data_only=True, keep_links=False
        )
        chosen = _chosen(book.worksheets, sheet)
        faults = _faults(chosen, bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings)))
        rows = _rows(chosen, has_padding=bool(re.search(rb'formatCode="00', settings)))
        table = table_from_cells(
            _with_gaps(rows, faults),
            header=header,
            decimal=decimal,
            skip_rows=skip_rows,
            expected=expected,
            even=False,
        )
    return replace(table, faults=_by_column(table, faults))


def _faults(sheet: Any, awaits_calculation: bool) -> list[Fault]:
    # A read-only sheet knows nothing of merged cells, and gives formulas or values, but not both.
    with sheet._get_source() as source:
        content = source.read()
    return list(
        faults_in(io.BytesIO(content), awaits_calculation) if may_have_faults(content) else ()
    )


def _with_gaps(rows: Rows, faults: list[Fault]) -> Rows:
    """A formula without a value is neither a 0 nor a blank, which would make its column vanish."""
    formulas: dict[int, list[int]] = {}
    for fault in faults:
        if fault.is_formula:
            formulas.setdefault(fault.rows.start, []).append(fault.columns.start)
    for line, row in rows:
        for column in formulas.get(line, ()):
            row[column : column + 1] = ["?"]
        yield line, row


def _by_column(table: Table, faults: list[Fault]) -> dict[int, str]:
    """The first fault in each column. Those in titles do not matter, nor do merged names."""
    lines = [] if table.lines is None else table.lines.tolist()
    found: dict[int, str] = {}
    for fault in faults:
        in_rows = bisect_left(lines, fault.rows.start) < bisect_left(lines, fault.rows.stop)
        in_header = fault.is_formula and lines[:1] == [fault.rows.stop]
        for column in fault.columns[: len(table.columns)] if in_rows or in_header else ():
            found.setdefault(column, fault.message)
    return found


def _chosen(sheets: list[Any], wanted: str | int | None) -> Any:
    if wanted is None:
        shown = [each for each in sheets if each.sheet_state == "visible"]
        found = list(filter(_holds_a_table, shown)) or shown[:1]
    else:
        found = [each for each in sheets if each.title.casefold() == str(wanted).casefold()]
        found = found or [each for at, each in enumerate(sheets) if str(at) == str(wanted)]
    if len(found) != 1:
        titles = ", ".join(repr(each.title[:40]) for each in (found or sheets)[:10])
        cause = "several sheets hold tables" if found else f"there is no sheet {wanted!r:.60}"
        raise InputError(f"{cause}; set sheet to one of {titles}", field="sheet")
    return found[0]


def _holds_a_table(sheet: Any) -> bool:
    """Whether two rows have two cells each, which a sheet of notes has not."""
    wide = (row for _, row in _rows(sheet) if sum(map(bool, row)) > 1)
    return len(list(itertools.islice(wide, 2))) == 2


def _rows(sheet: Any, has_padding: bool = False) -> Rows:
    sheet.reset_dimensions()  # many programs state them wrongly
    widest = count = 0
    for line, row in enumerate(sheet.iter_rows(values_only=not has_padding), 1):
        if line > _MOST_ROWS:
            raise InputError(f"the sheet has over {_MOST_ROWS:,} rows; save the table as CSV")
        if row:
            widest, count = max(widest, len(row)), count + 1
            Table.check_size(count, widest)
            yield line, list(map(_padded if has_padding else _text, row))


def _padded(cell: Any) -> str:
    """The format 000 shows eleven as 011, which in a truth table is three bits."""
    is_whole = type(cell.value) in (int, float) and cell.value % 1 == 0
    if is_whole and re.fullmatch("0{2,}", cell.number_format):
        return str(int(cell.value)).zfill(len(cell.number_format))
    return _text(cell.value)


def _text(cell: object) -> str:
    text = "" if cell is None else str(cell)
    # Among cells typed with decimal commas, the number 1.234 must not pass for a thousand.
    return f"{text}0" if type(cell) is float and text[-4:-3] == "." else text
