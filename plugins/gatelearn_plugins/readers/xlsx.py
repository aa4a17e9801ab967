"""Excel workbooks."""

import io
import itertools
import warnings
import zipfile
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from gatelearn import File, InputError, Table, check_dataset_bytes, reader, table_from_cells

_MOST_ROWS = 2**20  # Excel's own limit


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
    except (zipfile.BadZipFile, KeyError, ValueError):
        raise InputError("it is not a whole xlsx workbook; save it again as xlsx") from None
    check_dataset_bytes(unpacked)
    with warnings.catch_warnings(action="ignore"):  # about styles and charts, which do not matter
        book = openpyxl.load_workbook(
            io.BytesIO(file.data), read_only=True, data_only=True, keep_links=False
        )
        rows = _rows(_chosen(book.worksheets, sheet))
        return table_from_cells(
            rows, header=header, decimal=decimal, skip_rows=skip_rows, expected=expected, even=False
        )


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


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # many programs state them wrongly
    widest = count = 0
    for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if line > _MOST_ROWS:
            raise InputError(f"the sheet has over {_MOST_ROWS:,} rows; save the table as CSV")
        if row:
            widest, count = max(widest, len(row)), count + 1
            Table.check_size(count, widest)
            yield line, list(map(_text, row))


def _text(cell: object) -> str:
    text = "" if cell is None else str(cell)
    # Among cells typed with decimal commas, the number 1.234 must not pass for a thousand.
    return f"{text}0" if type(cell) is float and text[-4:-3] == "." else text
