from itertools import islice

import numpy as np
import pytest

from gatelearn import InputError, load
from gatelearn_core.reading.loading import load_upload
from gatelearn_plugins.readers import delimited

CLEAN = "len,width,kind\n5.1,-3.5,big one\n4.9,1200,small\n1234.75,3,big one\n4.6,0.125,small\n"
BODY = CLEAN.partition("\n")[2]
INPUTS = [[5.1, -3.5], [4.9, 1200], [1234.75, 3], [4.6, 0.125]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SPACED = CLEAN.replace("big one", '"big one"').replace(",", " \t ")


def read(text, **options):
    return load_upload("table.txt", text if isinstance(text, bytes) else text.encode(), **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n", 2).rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",\n", 1),
        CLEAN.replace("\n", "\n\n  \n,,\n"),
        CLEAN.replace("-", "−").replace("5.1", "0.51E+1"),
        CLEAN.replace("1234.75", '"1,234.75"').replace("1200", '"1,200"'),
        CLEAN.replace("small", "SMALL", 1),
        CLEAN + "# checked\n",
        CLEAN + "\x1a",
        CLEAN.replace("5.1", "'5.1'").replace("4.9", "'4.9'"),
        ",Unnamed: 0.1,Unnamed: 0," + CLEAN.replace("\n", "\n7,8,9,", 4),
        CLEAN + "Total,1249.35,\n",
        GERMAN,
        GERMAN.replace("1234,75", "1.234,75").replace("1200", "1 200"),
        "sep=;\n" + GERMAN,
        "Plants of 2024\n\n" + CLEAN,
        "Plants,,\nExported,2024-01-31,\nRows,4,\n,,\n" + CLEAN,
        "Report: plants, all sites, spring, 2024\n" + CLEAN,
        "Size,,Class\n" + CLEAN,
        "# " + CLEAN,
        SPACED,
        "# three more words\n" + SPACED,
        "# " + SPACED,
        SPACED.replace(" \t ", " | ").replace("|", "", 1).replace("5.1 |", "5.1"),
        "```csv\n" + CLEAN + "```\n",
        "".join(f"| {line} |\n" for line in ["len | width | kind", "--- | ---: | ---"])
        + "".join(f"| {line.replace(',', ' | ')} |\n" for line in BODY.splitlines()),
        "Plants of the north field\n" + SPACED,
        "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
        "".join(f"{n or ''} {line}\n" for n, line in enumerate(SPACED.splitlines())),
        "".join(f",,{line}\n" for line in CLEAN.splitlines()),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(text):
    dataset = read(text)
    assert dataset.features == ["len", "width"]
    assert dataset.inputs.tolist() == INPUTS
    assert dataset.targets.ravel().tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("text", [BODY, "Plants\n" + BODY, "0,1,2\n" + BODY, "0,1,kind\n" + BODY])
def test_no_row_is_lost_or_gained_without_names(text):
    assert read(text).inputs.tolist() == INPUTS


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("dem,y,n\nrep,n,n\ndem,y,y\nrep,n,y\n", 4),
        ("party,tax,y\nrep,n,n\ndem,y,y\nrep,n,y\n", 3),
        ("0,1,1\n0,0,0\n1,0,1\n1,1,1\n", 4),
        ("0,1,odd\n0,0,even\n1,0,odd\n1,1,even\n", 4),
        ("1,2,3,cat\n4,5,6,dog\n7,8,9,bird\n", 3),
        ("true,false,no\ntrue,true,yes\nfalse,false,no\n", 3),
        ("age,2020,2021,kind\n1,5,6,a\n2,7,8,b\n", 2),
        ("#,size,kind\n1,5,a\n2,7,b\n", 2),
        ("400,450,500,y\n" + "1,2,3,0\n4,5,6,1\n" * 5, 10),
        ("A B | Y\n---+---\n0 0 | 0\n0 1 | 1\n", 2),
        ("".join(f"a{n},b{n},red,{'pq'[n % 2]}\n" for n in range(8)), 8),
        ("?,1,a\n2,3,b\n4,5,a\n", 3),
    ],
)
def test_a_header_is_told_from_a_first_row_of_data(text, rows):
    assert len(read(text, missing="mean").inputs) == rows


def test_target_and_ignore_count_the_row_names():
    dataset = read('"","a","b","c"\n"p",1,0,5\n"q",2,1,6\n', target=2, ignore=3)
    assert dataset.features == ["a"] and "row names" in dataset.describe()


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        ("a;y\n1,234;p\n5,678;q\n", "row 2, column 'a' is '1,234'.*decimal=", {"decimal": ","}),
        ("x,1,2,5\n1,2,3,0\n4,5,6,1\n", "row 1 .*header=True", {"header": True}),
        ("a,b,c,d\n1,2,0\n4,5,1\n7,8,1\n", "row 1 has 4 values.*skip_rows=1", {"skip_rows": 1}),
        ("é,y\n1,p\n2,q\n".encode("cp1252"), "encoding=", {"encoding": "cp1252"}),
        ("400,450,kind\n" + "1,2,p\n3,4,q\n" * 5, "row 1 .*header=True", {"header": True}),
        ("a,b,c\n" + "a,b,yes\nb,a,no\n" * 3, "row 1 .*header=True", {"header": True}),
        ("2024\n1 May\n3,p\n1,q\n5,p\n2,q\n", "row 1 .*skip_rows", {"skip_rows": 2}),
        ("a:y\n1:p\n2:q\n", "separator", {"separator": ":"}),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(text, message, remedy):
    with pytest.raises(InputError, match=message):
        read(text)
    assert len(read(text, **remedy).inputs) >= 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("4.9", "4.g"), "row 3, column 'len' is '4.g'"),
        (BODY.replace("5.1", "5.l"), "row 1, column 0 .* '5.l'"),
        (CLEAN.replace("4.9", "nan"), "row 3, column 'len' is missing"),
        (CLEAN.replace("4.9", "1e999"), "row 3, column 'len' .*finite"),
        (CLEAN.replace("4.9,", ""), "row 3 has 2 values"),
        (CLEAN.replace("4.9,", "4,9,"), "row 3 has 4 values"),
        ("5.1,3\n" + BODY, "row 1 has 2 values"),
        ("a,n\nb,y,n,y,n\na,n,n,y,y\nb,y,y,y,n\n", "row 1 has 2 values"),
        (CLEAN.replace("small", '"small', 1), "row 3 .*quotes"),
        ("a,y\n1,0\n2,1\n3,l\n4,1\n", "row 4, column 'y' is 'l'"),
        (CLEAN + CLEAN, "row 6, column 'len' is 'len'"),
        ("a,y\n", "no rows"),
        (" \n", "empty"),
    ],
)
def test_a_fault_is_named_by_row_and_column(text, message):
    with pytest.raises(InputError, match=f"table.txt: .*{message}"):
        read(text)


@pytest.fixture(scope="module")
def large():
    """Lines enough for the quick way of reading, and their numbers."""
    numbers = np.random.default_rng(0).normal(size=(20_000, 3))
    lines = [f"{a!r},{b!r},{c!r},{'yes' if a > 0 else 'no'}" for a, b, c in numbers.tolist()]
    return ["Title", "a,b,c,y", *lines], numbers


@pytest.mark.parametrize(
    ("late", "end"), [([], "\n"), (["", ",,,"], "\r\n"), (["# note"], "\n"), (["?,1,2,no"], "\n")]
)
def test_a_large_file_reads_like_a_small_one(large, late, end):
    lines, numbers = large
    dataset = read(end.join([*lines[:9000], *late, *lines[9000:]]), missing="drop")
    assert np.array_equal(dataset.inputs, numbers)
    assert np.array_equal(dataset.targets[:, 0], numbers[:, 0] > 0)


@pytest.mark.parametrize(
    ("late", "message"),
    [
        ("1,2x,3,no", "row 9002, column 'b' is '2x'"),
        ("1,,3,no", "row 9002, column 'b' is missing"),
        ("1,2,3", "row 9002 has 3 values"),
        ("1,2,3,no,5", "row 9002 has 5 values"),
    ],
)
def test_a_fault_deep_in_a_large_file_is_named(large, late, message):
    lines, _ = large
    with pytest.raises(InputError, match=message):
        read("\n".join([*lines[:9000], "", late, *lines[9000:]]))


def test_the_space_in_a_timestamp_is_no_separator():
    dataset = read("at,t,y\n2024-01-01 09:00,1.5,0\n2024-01-01 10:00,2.5,1\n", ignore="at")
    assert dataset.inputs.tolist() == [[1.5], [2.5]]


def test_single_quotes_need_not_be_typed_in_options():
    dataset = read("'y','a'\n'-1',5\n'1',6\n", target="y", positive=-1)
    assert dataset.targets.ravel().tolist() == [1, 0]


def test_long_integers_stay_apart_as_labels():
    assert read(f"a,y\n1,{2**53}\n2,{2**53 + 1}\n").labels.values == (2**53, 2**53 + 1)


ROWS = "a;b;y\n" + "1.5;2;0\n3;4.25;1\n" * 200
COMMAS = ROWS.replace(".", ",")


@pytest.mark.parametrize(
    "options",
    [{}, {"missing": "drop"}, {"categorical": "a"}, {"missing_words": ["5"], "missing": "mean"}],
)
@pytest.mark.parametrize(
    ("text", "quick"),
    [
        (ROWS + "\n;;\n5;6;1\n", True),
        (ROWS + "5;6;\n", True),
        (ROWS + "5;NA;1\n\n", True),
        (ROWS.replace("3;", "003;"), True),
        (ROWS.replace(";0\n", f";{2**53}\n").replace(";1\n", f";{2**53 + 1}\n"), True),
        (COMMAS, True),
        (COMMAS + "1;1.234;0\n", False),
        (ROWS + "5;6\n", False),
        (COMMAS.replace("1,5", "−1,5"), False),
        (ROWS + "NA;NA;NA\n", False),
        (ROWS.replace("\n", "\r", 1), False),
        (ROWS.replace("\n", "\r\r\n"), False),
    ],
    ids=range(12),
)
def test_the_size_of_a_file_does_not_change_its_reading(text, quick, options, monkeypatch):
    def outcome():
        try:
            dataset = read(text, **options)
        except InputError as error:
            return str(error)
        return dataset.describe(), dataset.features, dataset.inputs.tolist()

    small = outcome()
    monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)
    if quick and not (
        "missing_words" in options and "NA" in text
    ):  # only the first lines can be read row by row
        rows = delimited._rows
        monkeypatch.setattr(delimited, "_rows", lambda *given: islice(rows(*given), 300))
    assert outcome() == small


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("00 0\n01 0\n10 1\n11 0\n", ["x0", "x1"]),
        ("ab,f\n00,0\n01,0\n10,1\n11,0\n", ["a", "b"]),
        ("0 0 -> 0\n0 1 -> 0\n1 0 -> 1\n1 1 -> 0\n", ["x0", "x1"]),
    ],
)
def test_a_typed_truth_table_has_an_input_for_each_bit(tmp_path, text, features):
    (tmp_path / "gate.txt").write_text(text)
    gate = load(tmp_path / "gate.txt")
    assert (gate.features, gate.inputs.tolist()) == (features, [[0, 0], [0, 1], [1, 0], [1, 1]])
    assert gate.targets[:, 0].tolist() == [False, False, True, False]
