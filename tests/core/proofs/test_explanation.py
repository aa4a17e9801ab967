from fractions import Fraction

import numpy as np
import pytest

from gatelearn import Dataset, File, Verdict, analyze, load
from gatelearn.proofs import explain
from gatelearn_core.proofs.explanation import rule


def explained(dataset, **options):
    return explain(analyze(dataset, **options)[0], dataset)


def test_xor_shows_the_sum_that_rules_out_every_weight():
    text = explained("xor")
    assert "not linearly separable, because" in text
    assert "(0,1) + (1,0) = (0,0) + (1,1)" in text


def test_an_input_that_acts_in_both_directions_is_named_with_its_rows():
    text = explained("expr:s & a | ~s & b")
    assert "s acts in both directions" in text
    assert "turns y on at (1,0,0) and off at (0,1,0)" in text
    some_rows = Dataset([[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1], [1, 1, 0]], [0, 1, 1, 0, 0])
    assert "on at (0,0,1) and off at (0,1,1)" in explained(some_rows)


def test_a_unate_function_is_not_said_to_act_in_both_directions():
    text = explained("expr:a & b | c & d")
    assert "not linearly separable" in text and "directions" not in text


def test_multipliers_and_decimals_show_as_typed():
    assert "2·(0.2) = (0.1) + (0.3)" in explained(
        Dataset(np.float32([[0.1], [0.2], [0.3]]), [0, 1, 0])
    )


def test_a_gate_shows_its_rule_and_whether_it_is_least():
    text = explained("comparator", minimize=True)
    assert "2·a1 + a0 - 2·b1 - b0 >= 1" in text
    assert "add up to 6, the least possible" in text
    assert "at 0.5, the margin is 0.5" in text
    assert "not proved" in explained("comparator")


def test_constant_contradictory_and_undecided_outputs_say_so():
    assert "no row is true" in explained("table:0b00")
    assert "row 2 is true and row 0 is false" in explained(Dataset([[5], [6], [5]], [0, 1, 1]))
    assert "time limit" in explain(Verdict("y", None), "and")


def test_a_witness_leads_to_the_lines_of_the_file():
    def from_file(text):
        return explained(load(File("a.csv", text.encode()), missing="drop"))

    assert "line 5 is true and line 3 is false" in from_file("a,y\n?,1\n5,0\n6,1\n5,1\n")
    assert "are 4 on the left and 3, 5 on the right" in from_file("a,y\n?,1\n1,0\n2,1\n3,0\n")
    wide = "".join(f"{f'{cell},' * 30}{label}\n" for cell, label in ["?0", "10", "21", "30"])
    assert "true in lines  3\n  false in lines 2, 4" in from_file(wide)


@pytest.mark.parametrize("height", [50, 300])
def test_a_wide_table_gets_a_short_explanation(height):
    generator = np.random.default_rng(0)
    text = explained(Dataset(generator.normal(size=(height, 60)), np.arange(height) % 2))
    assert ("is linearly separable" in text) == (height == 50)
    assert len(text) < 600


@pytest.mark.parametrize(
    ("weights", "bias", "text"),
    [
        (np.array([0.2, 0.1, 0]), np.float64(-0.2), "0.2·a + 0.1·b - 0.2"),
        ([-1, 0, 11], 0, "-a + 11·c"),
        ([0, 0, 0], 0, "0"),
        ([0.0, 0.0, 0.0], -1.0, "-1"),
        ([1000, 10**5000 + 1, 0], Fraction(1, 3), "1000·a + ~1.00000e+5000·b + ~0.333333"),
        ([1, 2, 3], Fraction(5, 2), "a + 2·b + ... (1 more) + 2.5"),
    ],
)
def test_a_rule_reads_like_a_formula(weights, bias, text):
    assert rule("abc", weights, bias, most=2) == text


def test_names_cannot_steer_the_terminal():
    assert rule(["a\x1b[2J\nb"], [1]) == "a?[2J?b"
