"""What a sheet shows, but its cells do not hold."""

import io

import openpyxl
import pytest
import xlsxwriter

from gatelearn import File, InputError, load


def workbook(change, rows=(["a", "b", "y"], [1, 5, "p"], [2, 6, "q"], [3, 8, "q"])):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows, 1):
            sheet.write_row(at, 0, row)
        change(book, sheet)
    return File("book.xlsx", stream.getvalue())


def doubling(values):
    def change(_, sheet):
        for row, value in enumerate(values, 3):
            sheet.write_formula(f"B{row}", f"=2*A{row}-2", None, value)

    return change


@pytest.mark.parametrize("options", [{}, {"missing": "mean"}])
def test_a_formula_without_a_stored_value_is_named(options):
    book = openpyxl.Workbook()
    for row in ([], ["a", "b", "y"], [1, "=2*A3", "p"], [2, "=2*A4", "q"]):
        book.active.append(row)
    book.save(stream := io.BytesIO())
    for file in (workbook(doubling([0, 0, 0])), File("book.xlsx", stream.getvalue())):
        with pytest.raises(InputError, match="column 'b', the formula in B3 has no stored value"):
            load(file, **options)
        assert load(file, ignore="b").features == ["a"]


def test_stored_values_are_read_and_may_be_zero():
    assert load(workbook(doubling([0, 2, 4]))).inputs[:, 1].tolist() == [0, 2, 4]


def test_merged_cells_are_named_unless_they_are_a_title():
    merged = workbook(lambda _, sheet: sheet.merge_range("C4:C5", "q"))
    with pytest.raises(InputError, match="column 'y', the cells C4:C5 are merged; unmerge"):
        load(merged, missing="drop")
    titled = workbook(lambda _, sheet: sheet.merge_range("A1:C1", "Plants"))
    assert load(titled).inputs.tolist() == [[1, 5], [2, 6], [3, 8]]


def test_numbers_that_are_shown_with_leading_zeros_are_bits():
    rows = [["abc", None, "y", "z"], [1, None, 0, 1], [11, None, "X", 0], [110, None, 1, 1]]
    padded = workbook(
        lambda book, sheet: sheet.set_column(0, 0, 9, book.add_format({"num_format": "000"})), rows
    )
    dataset = load(padded)
    assert (dataset.features, dataset.outputs) == (["a", "b", "c"], ["y", "z"])
    assert dataset.inputs.tolist() == [[0, 0, 1], [0, 1, 1], [1, 1, 0]]
    assert dataset.cares[:, 0].tolist() == [True, False, True]
