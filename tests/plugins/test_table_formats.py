import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatelearn import InputError, LimitError, PluginError, fit
from gatelearn_core import limits
from gatelearn_core.reading.loading import load_upload


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def saved(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def sparse(frame):
    lines = (
        " ".join(
            [str(label), *(f"{at}:{x!r}" for at, x in enumerate(row, 1) if x or at == len(row))]
        )
        for *row, label in frame.rows()
    )
    return " \n".join(lines).encode()


WRITERS = {
    "csv": lambda frame: frame.write_csv().encode(),
    "tsv": lambda frame: frame.write_csv(separator="\t", quote_style="always").encode(),
    "spaces": lambda frame: frame.write_csv(separator=" ").encode(),
    "parquet": lambda frame: saved(frame.write_parquet),
    "xlsx": lambda frame: workbook(data=[frame.columns, *frame.rows()]),
    "libsvm": sparse,
}
numbers = st.floats(-1e30, 1e30).map(lambda number: float(f"{number:.15g}"))
matrices = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.tuples(*[numbers] * width), min_size=2, max_size=6)
)


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=20)
@given(rows=matrices)
def test_numbers_survive_each_format_and_it_is_known_by_content(kind, rows):
    labels = np.arange(len(rows)) % 2 * 2 - 1
    frame = pl.DataFrame(rows, orient="row").with_columns(y=labels)
    dataset = load_upload("no-suffix", WRITERS[kind](frame))
    assert np.array_equal(dataset.inputs, rows)
    assert np.array_equal(dataset.targets[:, 0], labels == 1)


@pytest.mark.parametrize("kind", ["csv", "tsv", "parquet", "xlsx"])
@settings(max_examples=20)
@given(words=st.sets(st.text('bé ,;"\n|', max_size=5).map("w{}w".format), min_size=2, max_size=4))
def test_text_survives_each_format(kind, words):
    column = sorted(words) * 3
    frame = pl.DataFrame({"n": range(len(column)), "word": column, "y": column})
    dataset = load_upload(f"t.{kind}", WRITERS[kind](frame), keep_columns="n")
    assert set(dataset.labels.values) == set(dataset.schema.layout.columns[1].categories) == words


def test_the_same_rows_as_csv_and_libsvm_give_the_same_weights():
    rows = load_upload("a.csv", b"0.5,0,2,1\n0,1.5,0,-1\n0,0,0,-1\n3,0,1,1\n")
    pairs = load_upload("a", b"# rows\n+1 qid:1 3:2 1:0.5 \n-1 2:1.5 # note\n-1\n+1 1:3 3:1")
    assert fit(rows).model().weights.tobytes() == fit(pairs).model().weights.tobytes()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (b"1 1:2\n\n0 1:x\n", {}, "row 3 has '1:x'"),
        (b"1 1:2\n0 1:nan\n", {}, "row 2 has '1:nan'"),
        (b"1 1:2\n0 1:1 5\n", {}, "row 2 has '5'"),
        (b"1 1:2 1:3\n0 1:1\n", {}, "once"),
        (b"1,2 1:2\n0 1:1\n", {}, "several labels"),
        (b"1 1:2\n0 999999999:1\n", {}, "past the limit"),
        (b"1 1:2\n0 2:1\n", {"target": 0}, "leave out target"),
    ],
)
def test_a_fault_in_a_sparse_file_is_named(text, options, message):
    with pytest.raises(InputError, match=message):
        load_upload("sparse", text, **options)


def test_a_table_is_found_among_notes_and_in_the_middle_of_a_sheet():
    rows = [["Plants"], [], [None, "a", "b", "y"], [None, 1.234, "2,5", "p"], [None, 3, "0,5", "q"]]
    dataset = load_upload("a.xlsx", workbook(notes=[["Read me"]], data=rows))
    assert (dataset.features, dataset.inputs.tolist()) == (["a", "b"], [[1.234, 2.5], [3, 0.5]])


def test_two_sheets_of_tables_need_a_choice():
    data = workbook(train=[["a", "y"], [1, 0], [2, 1]], test=[["a", "y"], [3, 0], [4, 1]])
    with pytest.raises(InputError, match="set sheet to one of 'train', 'test'"):
        load_upload("a.xlsx", data)
    for sheet in ("Test", 1):
        assert load_upload("a.xlsx", data, sheet=sheet).inputs.tolist() == [[3], [4]]


def test_a_cell_in_the_far_corner_of_a_sheet_is_named_and_not_allocated():
    book = openpyxl.Workbook()
    for row in range(300):
        book.active.append([row, row % 2])
    book.active["XFD1048576"] = 1
    with pytest.raises(InputError, match="row 1048576 has 16,384 values"):
        load_upload("a.xlsx", saved(book.save))


def test_the_index_of_a_pandas_frame_is_not_taken_for_its_label():
    frame = pd.DataFrame({"a": [1, 2, 3], "y": [0, 1, 1]}, index=[7, 3, 4])
    for data in (frame.to_parquet(), frame.to_csv().encode(), saved(frame.to_excel)):
        dataset = load_upload("frame", data)
        assert (dataset.features, dataset.outputs) == (["a"], ["y"])
    named = load_upload("frame", frame.rename_axis("id").to_parquet(), keep_columns="id")
    assert (named.features, named.outputs) == (["id", "a"], ["y"])


@pytest.mark.parametrize(("rows", "letters"), [(20_000, 1), (2, 200_000)])
def test_a_file_that_unpacks_past_the_limit_is_refused(rows, letters, monkeypatch):
    frame = pl.DataFrame({"a": ["x" * letters] * rows, "y": [0, 1] * (rows // 2)})
    packed = {"a.parquet": saved(frame.write_parquet)}
    packed["a.xlsx"] = workbook(data=[["x" * 30_000, row % 2] for row in range(10)])
    monkeypatch.setattr(limits, "limits", lambda: limits.Limits(max_dataset_bytes=100_000))
    for name, data in packed.items():
        assert len(data) < 100_000
        with pytest.raises(LimitError):
            load_upload(name, data)


@pytest.mark.parametrize("kind", ["parquet", "xlsx"])
def test_a_cut_file_is_named_as_such(kind):
    data = WRITERS[kind](pl.DataFrame({"a": [1, 2], "y": [0, 1]}))
    with pytest.raises(InputError, match="not a whole"):
        load_upload(f"a.{kind}", data[:-30])


PIECES = {
    "csv": [
        "1",
        "0",
        "2.5",
        "a",
        "y",
        ",",
        ",",
        ";",
        " ",
        "\t",
        "\n",
        "\n",
        "\r",
        '"',
        "#",
        "?",
        "\0",
        "²",
    ],
    "libsvm": ["1", "0", "-1", ":", " 1:", " 2:3", " ", "\n", "#", "qid:", "x", "1e999"],
    "pla": [
        ".i 2\n",
        ".o 1\n",
        ".type fr\n",
        ".ilb a a\n",
        ".e",
        "0",
        "1",
        "-",
        "~",
        "\n",
        "01 1\n",
        "é",
    ],
    "txt": ["0", "1", "x", "-", " ", "  ", " | ", "|", "\n", "\n0 1 | 1", "a", ",", "A[1..0]", "#"],
    "blif": [
        ".inputs a\n",
        ".outputs f\n",
        ".names ",
        "a ",
        "f\n",
        "1 1\n",
        "0",
        ".exdc\n",
        "\\\n",
    ],
    "arff": [
        "@attribute a real\n",
        "@attribute y {p,q}\n",
        "@data\n",
        "1,p\n",
        "2,q\n",
        *"{}', ?%0",
    ],
    "truth": ["0", "1", "0110", "\n", " ", "x", "#"],
}


@pytest.mark.parametrize("kind", PIECES)
@settings(max_examples=150)
@given(data=st.data())
def test_garbage_gives_a_dataset_or_a_clear_error(kind, data):
    pieces = st.lists(st.sampled_from(PIECES[kind]), max_size=25).map("".join).map(str.encode)
    try:
        dataset = load_upload(f"garbage.{kind}", data.draw(pieces | st.binary(max_size=30)))
    except InputError as error:
        assert not isinstance(error, PluginError) and len(str(error).splitlines()) == 1
    else:
        assert np.isfinite(dataset.inputs).all() and len(dataset.targets) == len(dataset.inputs)
