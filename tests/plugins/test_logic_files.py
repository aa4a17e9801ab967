import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatelearn import InputError, LimitError, load
from gatelearn_core.reading.loading import load_upload


def pla(text):
    return load_upload("circuit", text.encode())


def assigned(dataset):
    """The value of each (row, output) that is not a don't-care."""
    return {
        ("".join(map(str, dataset.inputs[row])), output): bool(dataset.targets[row, output])
        for row, output in np.argwhere(dataset.cares).tolist()
    }


def test_the_formats_agree_on_x0_and_not_x1():
    expected = assigned(load([0, 0, 1, 0]))
    assert assigned(pla(".i 2\n.o 1\n10 1")) == expected
    assert assigned(load_upload("a.truth", b"0010\r\n")) == expected
    assert assigned(load("expr:x0 & ~x1")) == assigned(load("table:0b0010")) == expected


@given(
    st.integers(1, 4).flatmap(
        lambda n: st.lists(st.text("01", min_size=2**n, max_size=2**n), min_size=1, max_size=3)
    )
)
def test_each_line_of_a_truth_file_is_a_table(lines):
    tables = [load(f"table:0b{line}").targets for line in lines]
    assert np.array_equal(
        load_upload("a.truth", "\n".join(lines).encode()).targets, np.hstack(tables)
    )


terms = st.tuples(st.text("01-", min_size=3, max_size=3), st.text("01-~", min_size=2, max_size=2))


@pytest.mark.parametrize("kind", ["f", "fd", "fr", "fdr", "r", "dr"])
@given(cover=st.lists(terms, min_size=1, max_size=4))
def test_each_type_of_pla_means_what_espresso_says(kind, cover):
    expected, clash = {}, False
    for bits, output in itertools.product(itertools.product("01", repeat=3), range(2)):
        said = {
            says[output]
            for cube, says in cover
            if all(letter in ("-", bit) for letter, bit in zip(cube, bits, strict=True))
        }
        lists_both = kind in ("fr", "fdr")
        clash |= lists_both and said >= {"0", "1"}
        if not ("d" in kind and "-" in said) and (not lists_both or said & {"0", "1"}):
            expected["".join(bits), output] = "1" in said if "f" in kind else "0" not in said
    text = f".i 3\n.o 2\n.type {kind}\n" + "".join(f"{cube} {says}\n" for cube, says in cover)
    if clash or not expected:
        with pytest.raises(InputError, match="both 1 and 0" if clash else "nothing to learn"):
            pla(text)
    else:
        assert assigned(pla(text)) == expected


def test_the_spellings_of_real_pla_files():
    loose = pla("# c\n.i 3\n.o 2\n.ilb a b\n.ob f\n.p 9\n1 2|0 43 # c\n01\n1 -1\n.end\nrubbish")
    assert assigned(loose) == assigned(pla(".i 3\n.o 2\n1-0 1~\n011 -1"))
    assert (loose.features, loose.outputs) == (["a", "b", "x2"], ["f", "y1"])
    titled = pla("adder\n.i 1\n.o 1\n.olb sum\n0 1\n")
    assert (titled.outputs, titled.targets.ravel().tolist()) == (["sum"], [1, 0])


def test_names_and_directives_are_read_as_espresso_reads_them():
    dataset = pla(
        ".i 3 .o 1 # c\n.ilb RD#\n  WR# A0 # c\n.ob OE#\n.area 7\n.type fr\n100 4\n\n001 3\n"
    )
    assert (dataset.features, dataset.outputs) == (["RD#", "WR#", "A0"], ["OE#"])
    assert assigned(dataset) == {("100", 0): True, ("001", 0): False}
    assert dataset.lines.tolist() == [9, 7] and "unknown '.area'" in dataset.describe()


def test_a_wide_fr_file_keeps_its_distinct_rows():
    dataset = pla(f".i 70\n.o 1\n.type fr\n{'1' * 70} 1\n{'0' * 69}- 0\n{'1' * 70} 1\n")
    assert dataset.inputs.sum(axis=1).tolist() == [0, 1, 70]
    assert dataset.targets.ravel().tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (".i 2\n11 1\n", ".o is missing"),
        (".i 2\n.o 1\n11 1\n1x 1\n", "line 4"),
        (".i 2\n.o 1\n1 1\n11 1\n", "line 3"),
        (".i 2\n.o 1\n.type rf\n", "write f, fd"),
        (".mv 3 1 4 2\n", "multiple-valued"),
    ],
)
def test_a_fault_in_a_pla_is_named(text, message):
    with pytest.raises(InputError, match=message):
        pla(text)


@pytest.mark.parametrize(
    "text",
    [
        ".i 64\n.o 1\n",
        ".i 24\n.o 9999\n",
        ".i 999999999\n.o 1\n.type fr\n",
        f".i 64\n.o 1\n.type fr\n{'-' * 64} 1\n",
        ".i 24\n.o 1\n.type fr\n" + f"{'-' * 24} 1\n" * 10,
        ".i 24\n.o 1\n" + f"{'-' * 24} 1\n" * 5000,
    ],
    ids=range(6),
)
def test_a_small_pla_that_means_too_much_is_refused(text):
    with pytest.raises(LimitError):
        pla(text)


def test_options_for_tables_are_refused():
    with pytest.raises(InputError, match="'target' is not an option"):
        load_upload("a.truth", b"0110", target=0)
