import numpy as np
import pytest

from gatelearn import InputError
from gatelearn_core.loading import load_upload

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
