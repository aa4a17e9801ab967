"""Truth tables as people type them and logic tools export them."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatelearn import Dataset, File, InputError, LimitError, analyze, fit, load
from gatelearn_core.data.dataset_bytes import decode, encode

# A half subtractor, whose borrow tells its inputs apart.
ROWS = [(0, 0, 0, 0), (0, 1, 1, 1), (1, 0, 1, 0), (1, 1, 0, 0)]


def read(text, **options):
    return load(File("table.txt", text.encode()), **options)


def typed(header, pattern, words="01"):
    lines = (pattern.format(*(words[bit] for bit in row), n=n) for n, row in enumerate(ROWS))
    return "\n".join([header, *lines]) + "\n"


def outputs_of(dataset):
    """Each output as text, in textbook order, with - for a don't-care."""
    order = np.lexsort(dataset.inputs.T[::-1])
    letters = np.where(dataset.cares, dataset.targets.astype(int).astype(str), "-")
    return ["".join(column) for column in letters[order].T]


@pytest.mark.parametrize(
    "text",
    [
        typed("a b | d w", "{} {} | {} {}"),
        typed("a b|d w", "{} {}|{} {}").replace("\n", "\r\n"),
        typed("Subtractor 1\nInputs | Outputs\na b | d w\n~~~~~~~~~", "{} {} | {} {}  # a row"),
        typed("a b d w", "{} {} -> {} {}"),
        typed("# a b : d w", "{} {} : {} {}"),
        typed("a b | d | w", "{} {} | {} | {}"),
        typed("ab | dw", "{}{} | {}{}"),
        typed("ab | dw", "{} {} | {} {}"),
        typed("a b | d w", "{}{} | {}{}"),
        typed("ab,dw", "{}{},{}{}"),
        typed("a b    d w", "{} {}    {} {}"),
        typed("a b\td w", "{} {}\t{} {}"),
        typed("a,b,,d,w", "{},{},,{},{}"),
        typed("a in,b in,,d,w", "{},{},,{},{}", ["0.0", "1.0E+00"]),
        typed("a b , d w", "{} {} , {} {}"),
        typed('"a b";"d w"', '"{} {}";"{} {}"'),
        typed("a;b;|;d;w", "{};{};|;{};{}"),
        typed("| a | b || d | w |\n|:-:|:-:||:-:|:-:|", "| {} | {} || {} | {} |"),
        typed("┌───┬───╥───┬───┐\n│ a │ b ║ d │ w │", "│ {} │ {} ║ {} │ {} │"),
        typed("# | a b | d w", "{n} | {} {} | {} {}"),
        typed("m,a,b,,d,w", "{n},{},{},,{},{}"),
        typed("a b | d w", "{} {} | {} {}", "FT"),
        typed("a b | d w", "{} {} | {} {}", ["no", "yes"]),
        typed("a b\t\td w", "{} {}\t\t{} {}"),
        typed("ab,dw", "{} {},{} {}"),
        typed("(a, b) -> d w", "({}, {}) -> {} {}"),
        typed("Inputs,,Outputs,\na,b,d,w", "{},{},{},{}"),
        typed("  \\a  \\b |  \\d  \\w\n --- --- | --- ---", " 1'{} 1'{} | 1'{} 1'{}"),
        typed("a b | d w", "{} {} | {} {}", ["-1", "+1"]),
    ],
)
def test_every_column_after_the_bar_or_gap_is_an_output(text):
    dataset = read(text)
    assert [name[0] for name in dataset.features] == ["a", "b"] and dataset.outputs == ["d", "w"]
    assert outputs_of(dataset) == ["0110", "0100"] and dataset.schema.is_logic


def test_measured_inputs_may_stand_before_the_bar():
    dataset = read("u v | p q\n0.5 1.5 | 0 1\n2 3 | 1 0\n3 4 | 1 1\n")
    assert (dataset.features, dataset.outputs) == (["u", "v"], ["p", "q"])
    assert not dataset.schema.is_logic


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " | "])
@pytest.mark.parametrize(
    "words", [("New York", "San Jose"), ("Type 0", "Type 1"), ("0 = no", "1 = yes"), ("a->b", "b")]
)
def test_a_column_of_text_among_bits_makes_no_truth_table(separator, words):
    rows = [["kind", *"abdy"], *([words[row[1]], *map(str, row)] for row in ROWS)]
    dataset = read("".join(f"{separator.join(row)}\n" for row in rows))
    assert (dataset.features, dataset.outputs) == ([f"kind={words[1]}", *"abd"], ["y"])


@pytest.mark.parametrize(
    ("text", "feature"),
    [
        ("n|a|b|y\n1,5|1|0|1\n2,5|0|0|0\n", "n"),
        ("n;a;b;y\n1 500;1;0;1\n2 500;0;0;0\n", "n"),
        ("n,y\n0-1,1\n1-0,0\n", "n=1-0"),
        ("n,y\nl,1\nd,0\nl,0\n", "n=l"),
    ],
)
def test_nor_does_a_cell_that_looks_like_several_bits_or_a_dont_care(text, feature):
    dataset = read(text)
    assert (dataset.features[0], dataset.outputs) == (feature, ["y"])
    assert len(dataset.inputs) == text.count("\n") - 1 and not dataset.schema.is_logic


@pytest.mark.parametrize(
    ("text", "is_logic"),
    [
        ("a b | y\n0 0 | 0\n0 1 | 1\n1 0 | 1\n", True),
        ("a b | y\n0 0 | 1\n0 1 | 1\n1 0 | 1\n", True),
        ("10 | 0\n11 | 1\n", True),
        ("abc,y\n000,0\n011,1\n", True),
        ("a,b,y\n0,X,0\n1,1,1\n", True),
        (".i 3\n.o 1\n.type fr\n000 0\n011 1\n", True),
        (".i 2\n.o 1\n11 1\n", True),
        (".inputs a b\n.outputs y\n.names a b y\n11 1\n", True),
        ("a,b,y\n0,0,0\n0,1,1\n1,0,1\n", False),
        ("a b | y\n0.5 2 | 0\n0 1 | 1\n1 0 | 1\n", False),
    ],
)
def test_logic_is_told_from_observations_also_when_stored(text, is_logic):
    for dataset in (read(text), read(text, outputs=-1), decode(encode(read(text)))):
        assert dataset.schema.is_logic is is_logic


def test_xor_beside_another_output_is_not_proved_separable():
    text = typed("a b | d w", "{} {} | {} {}")
    assert [each.separable for each in analyze(read(text))] == [False, True]
    for choice in ({"target": "d"}, {"target": 2}, {"outputs": "d"}, {"ignore": "w"}):
        assert read(text, **choice).features == ["a", "b"]
        assert outputs_of(read(text, **choice)) == ["0110"]


def test_without_a_bar_outputs_go_by_their_names_or_by_the_option():
    assert read(typed("a,b,Diff,Borrow", "{},{},{},{}")).outputs == ["Diff", "Borrow"]
    assert read(typed("A,B,S,C", "{},{},{},{}")).outputs == ["S", "C"]
    plain = typed("a,b,d,w", "{},{},{},{}")
    assert read(plain).features == ["a", "b", "d"] and "took 'd' for input" in repr(read(plain))
    assert outputs_of(read(plain, outputs=["w", "d"])) == ["0100", "0110"]


@pytest.mark.parametrize("pattern", ["{} {} | {} | {}", "{},{},,{},{}", "{} {}   {} {}"])
def test_inputs_may_be_set_apart_in_groups(pattern):
    rows = itertools.product((0, 1), repeat=3)
    dataset = read("\n".join(pattern.format(*row, int(sum(row) > 1)) for row in rows))
    assert outputs_of(dataset) == ["00010111"]


def test_columns_aligned_under_long_names_leave_no_gap():
    assert read(typed("a second d w", "{} {}      {} {}")).features == ["a", "second", "d"]


@pytest.mark.parametrize("mark", ["X", "x", "-", "d", "*"])
@pytest.mark.parametrize(
    "pattern", ["a,b,y\n0,{0},0\n1,0,1\n1,1,{0}", "0 {0} | 0\n1 0 | 1\n1 1 | {0}"]
)
def test_a_dont_care_is_both_values_of_an_input_and_frees_an_output(pattern, mark):
    dataset = read(text := pattern.format(mark))
    assert dataset.is_truth_table and outputs_of(dataset) == ["001-"]
    assert dataset.lines[0] == dataset.lines[1] == dataset.lines[2] - 1
    assert fit(dataset).model().score(File("again.txt", text.encode())) == 1


def test_a_row_that_assigns_nothing_frees_only_the_cases_that_are_left():
    dataset = read("a b | y\n0 0 | 0\n1 x | 1\nx x | x\n")
    assert dataset.is_truth_table and outputs_of(dataset) == ["0-11"]


def test_a_long_table_is_checked_to_its_end():
    rows = [f"{' '.join(f'{n:08b}')} | {n % 2} {n // 128}" for n in range(256)]
    rows[200] = f"# a remark\n{rows[200].replace(' ', '  ')}"
    dataset = read(text := "\n".join(rows))
    assert outputs_of(dataset) == ["01" * 128, "0" * 128 + "1" * 128] and dataset.lines[-1] == 257
    with pytest.raises(InputError, match="row 258 does not have"):
        read(f"{text}\n0 0 0 0 0 0 0 | 0 0 0")


def test_a_dash_is_a_missing_cell_in_observations():
    assert len(read("a,b,y\n0,-,0\n1,0,1\n1,1,0\n", missing="drop").inputs) == 2
    with pytest.raises(InputError, match="row 2, column 'b' is missing"):
        read("a,b,y\n0,-,0\n0,0,1\n1,1,0\n")


def test_an_x_stays_a_class_outside_truth_tables_and_on_request():
    assert read("odds,y\n1.5,1\n2.5,X\n3.5,0\n", categorical="y").outputs == ["0", "1", "X"]
    assert len(read("a,b,y\n0,0,0\n0,1,X\n1,0,1\n", categorical="y").outputs) == 3


@settings(max_examples=30, deadline=None)
@given(st.lists(st.text("01x", min_size=3, max_size=3), min_size=1, max_size=4))
def test_rows_with_dont_cares_are_the_rows_that_they_cover(cubes):
    dataset = read("p q r | y z\n" + "".join(f"{' '.join(cube)} | 1 0\n" for cube in cubes))
    covered = [
        list(row)
        for row in itertools.product((0, 1), repeat=3)
        if any(
            all(each in ("x", str(bit)) for each, bit in zip(cube, row, strict=True))
            for cube in cubes
        )
    ]
    assert np.unique(dataset.inputs, axis=0).tolist() == covered


@pytest.mark.parametrize(
    ("header", "pattern", "features"),
    [
        ("A[1..0] B[1:0] | y", "{0:02b} {1:02b} | {2}", ["A1", "A0", "B1", "B0"]),
        ("A[1..0],B[1:0],y", "{0:b},{1:b},{2}", ["A1", "A0", "B1", "B0"]),
        ("\\A \\B | \\y", "2'{0:02b} 2'{1:02b} | 1'{2}", ["A1", "A0", "B1", "B0"]),
        ("pq,rs,y", "0b{0:02b},2'b{1:02b},{2}", ["p", "q", "r", "s"]),
        ("pq,rs,y", "{0:b},{1:b},{2}", ["p", "q", "r", "s"]),
        ("a1a0;b1b0;y", "{0:02b};{1:02b};{2}", ["a1", "a0", "b1", "b0"]),
        ("p q r s y", "{0:02b}{1:02b} {2}", ["p", "q", "r", "s"]),
        ("", "{0:02b} {1:02b} {2}", ["x0", "x1", "x2", "x3"]),
    ],
)
def test_a_bus_has_an_input_for_each_bit(header, pattern, features):
    rows = (pattern.format(a, b, int(a > b)) for a in range(4) for b in range(4))
    dataset = read("\n".join([header, *rows]))
    assert dataset.features == features
    assert outputs_of(dataset) == outputs_of(load("comparator"))


@pytest.mark.parametrize("column", [[10, 11], [1, 10, 100], [-1, 10, 11], ["01", "10", "12", "07"]])
def test_numbers_of_ones_and_zeros_stay_numbers(column):
    dataset = read("n,y\n" + "".join(f"{cell},{at % 2}\n" for at, cell in enumerate(column)))
    assert dataset.inputs.ravel().tolist() == list(map(int, column))


def test_a_large_table_of_run_together_bits_in_falling_order():
    dataset = read("".join(f"{n:014b},{'X' if n == 1 else n % 2}\n" for n in range(2**14)[::-1]))
    assert outputs_of(dataset) == ["0-" + "01" * (2**13 - 1)]


@pytest.mark.parametrize(("words", "labels"), [("01", (0, 1)), ("FT", ("F", "T"))])
@pytest.mark.parametrize("value", [0, 1])
def test_a_whole_truth_table_may_be_constant(words, labels, value):
    text = typed("a,b,y", "{},{}," + words[value], words)
    assert outputs_of(read(text)) == [str(value) * 4] and read(text).labels.values == labels
    with pytest.raises(InputError, match="nothing to tell apart"):
        read(text.rsplit("\n", 2)[0])


def test_a_few_rows_of_bits_in_memory_are_no_constant_truth_table():
    with pytest.raises(InputError, match="nothing to tell apart"):
        Dataset([[0, 1, 1], [1, 1, 0], [0, 0, 1]], [False] * 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (typed("a b | d w", "{} {} | {} {}").replace("| 1 1", "| 1 l l"), "row 3 does not have"),
        (typed("a b | d w", "{} {} | {} {}").replace("0 1 | 1", "0 | 1 1"), "row 3 does not have"),
        (typed("a b | d w", "{} {} | {} {}").replace("| 1 1", "| 1 2"), "row 3, column 'w' is '2'"),
        (typed("a b c | d w", "{} {} | {} {}"), "row 1 does not have one name for each"),
        (typed("a b | d w", "{} {} |"), "row 1 does not have one name for each of the 2"),
        ("abc,y\n000,0\n001,1\n021,0\n011,1\n100,0\n", "row 4, column 'abc' is '021'"),
        ("abc,y\n000,0\n001,1\n10,0\n011,1\n100,0\n", "row 4, column 'abc' is '10'"),
    ],
)
def test_a_slip_is_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_no_row_of_other_numbers_is_taken_for_a_title():
    assert read("5 3 | 1\n0 0 | 0\n0 1 | 0\n1 0 | 1\n").inputs[0].tolist() == [5, 3]


def test_a_short_table_that_means_too_much_is_refused():
    with pytest.raises(LimitError):
        read(f"{'0' * 64} | 0\n1{'x' * 63} | 1\n")
