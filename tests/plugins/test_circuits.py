"""BLIF files, and picking a circuit's outputs."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatelearn import File, InputError, LimitError, fit, load

HEAD = ".model m\n.inputs a b\n.outputs f\n"


def read(text, **options):
    return load(File("circuit", text.encode()), **options)


def column(dataset, output=0):
    return "".join(np.where(dataset.cares, dataset.targets.astype(int).astype(str), "-")[:, output])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (".names a b f\n10 1\n.end\n", "0010"),
        (".names b a f\n1- 0\n-0 0\n", "0010"),
        ("# c\n.names a \\\n n f # c\n11 1\n.attr src x\n.names b n\n0 1\n.cname g\n", "0010"),
        (".default_input_arrival 0 0\r\n.names a b n\r\n10 1\r\n.conn n f\r\n", "0010"),
        (".names f\n", "0000"),
        (".names f\n 1\n", "1111"),
        (".names f\n 0\n", "0000"),
        (".names $true a f\n11 1\n", "0011"),
        (".names a b f\n10 1\n.exdc\n.inputs a b\n.outputs f\n.names a b f\n01 1\n.end\n", "0-10"),
        (".names a b f\n10 1\n.end\n.model other\n.inputs a\n.outputs f\n.latch a f\n", "0010"),
    ],
)
def test_the_spellings_of_blif(body, expected):
    dataset = read(HEAD + body)
    assert (dataset.features, dataset.outputs, column(dataset)) == (["a", "b"], ["f"], expected)


gates = st.tuples(
    st.lists(st.integers(0, 99), min_size=2, max_size=2),
    st.lists(st.text("01-", min_size=2, max_size=2), min_size=1, max_size=3),
    st.integers(0, 1),
)


@settings(max_examples=60, deadline=None)
@given(st.lists(gates, min_size=1, max_size=6))
def test_a_network_in_any_order_gives_what_its_gates_compute(network):
    rows = [list(row) for row in itertools.product((0, 1), repeat=4)]
    blocks = []
    for signal, (picks, cubes, value) in enumerate(network, 4):
        p, q = (pick % signal for pick in picks)
        blocks.append(f".names s{p} s{q} s{signal}\n" + "".join(f"{c} {value}\n" for c in cubes))
        for row in rows:
            holds = any(c[0] in ("-", str(row[p])) and c[1] in ("-", str(row[q])) for c in cubes)
            row.append(value if holds else 1 - value)
    text = f".inputs s0 s1 s2 s3\n.outputs s{signal} s0\n" + "".join(reversed(blocks))
    assert read(text).targets.tolist() == [[row[-1], row[0]] for row in rows]
    picked = read(text, outputs=0)
    used = [int(name[1:]) for name in picked.features]
    answers = dict(zip(map(tuple, picked.inputs.tolist()), picked.targets[:, 0], strict=True))
    assert all(answers[tuple(row[at] for at in used)] == row[-1] for row in rows)


def test_a_long_chain_needs_no_recursion():
    chain = "".join(f".names n{at} n{at + 1}\n0 1\n" for at in range(5001))
    assert column(read(f".inputs n0\n.outputs n5001\n{chain}")) == "10"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (".latch a f 0\n", r"\.latch in line 4 is a latch"),
        (".subckt adder x=a y=f\n", r"\.subckt 'adder' in line 4 is a subcircuit; flatten"),
        (".gate nand2 a=a b=b O=f\n", "'nand2' .* library cell"),
        (".names a c f\n11 1\n", "nothing drives 'c'"),
        (".names a g f\n11 1\n.names f g\n1 1\n", "depends on itself"),
        (".names a f\n1 1\n.names b f\n1 1\n", "line 6 drives 'f' a second time"),
        (".names b a\n1 1\n", "drives the input 'a'"),
        (".names a b f\n11 1\n00 0\n", "line 6 mixes"),
        (".names a b f\n1 1\n", "line 5 is no row"),
        (".name a b f\n11 1\n", "line 4 has an unknown"),
    ],
)
def test_what_has_no_truth_table_is_refused_by_name(body, message):
    with pytest.raises(InputError, match=message):
        read(HEAD + body)


NAMES = " ".join(f"x{at}" for at in range(60))
TERMS = f"10{'-' * 58} 1~\n{'-' * 58}1- ~1\n{'-' * 59}0 ~1\n"
WIDE = [
    f".i 60\n.o 2\n{TERMS}",
    f".i 60\n.o 2\n.type fr\n{TERMS}{'-' * 58}01 ~0\n",
    f".inputs {NAMES}\n.outputs y0 y1\n.names x0 x1 y0\n10 1\n.names x58 x59 y1\n01 0\n",
]


@pytest.mark.parametrize("text", WIDE, ids=["fd", "fr", "blif"])
def test_an_output_of_a_wide_circuit_comes_with_its_own_inputs(text):
    with pytest.raises(LimitError, match="outputs='y0'"):
        read(text)
    for key in ("y1", 1, "1", [-1]):
        dataset = read(text, outputs=key)
        assert (dataset.features, dataset.outputs) == (["x58", "x59"], ["y1"])
        assert column(dataset) == "1011"
    assert read(text, outputs=[1, 0]).features == ["x0", "x1", "x58", "x59"]
    assert fit(dataset).model().score(File("again", text.encode()), outputs="y1") == 1
    with pytest.raises(InputError, match="no output 'y2'"):
        read(text, outputs="y2")


def test_an_input_that_is_read_but_does_not_matter_is_left_out():
    for dataset in (
        read(HEAD + ".names a b f\n11 1\n01 1\n", outputs="f"),
        read("a b | g f\n1 1 | 1 1\n0 0 | 0 0\n0 1 | 0 1\n1 0 | 0 0\n", outputs="f"),
    ):
        assert dataset.features == ["b"] and dataset.outputs == ["f"]
        assert dataset.inputs.tolist() == dataset.targets.tolist()


def test_outputs_are_picked_from_any_circuit_and_its_model_reads_the_whole():
    second = load("all:2", outputs="0xc")
    assert (second.features, column(second)) == (["x1"], "01")
    assert fit(second).model().score("all:2") == 1
    assert load(load("all:2"), outputs=[0]).features == ["x0"]


def test_a_bus_of_outputs_goes_by_its_name():
    text = ".inputs a\n.outputs s[0] s[1] a\n.names a s[0]\n0 1\n.names s[1]\n"
    assert read(text, outputs="s").outputs == ["s[0]", "s[1]"]
