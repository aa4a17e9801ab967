import ast
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gatelearn import Dataset, InputError, Verdict, analyze, load
from gatelearn_core.proofs import checker, decision
from gatelearn_core.proofs.solving.rounding import Rule


def test_the_checker_imports_nothing_of_the_solver():
    nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_text())))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    assert "fractions" in modules
    assert not [name for name in modules if name.startswith(("gatelearn", "highspy", "flint"))]


@pytest.mark.parametrize(
    "change",
    [
        {"threshold": 1},
        {"threshold": Fraction(201, 100)},
        {"threshold": 2.0},
        {"weights": (1, 0)},
        {"weights": (1, 1, 0)},
        {"weights": (2**64 + 1, 1)},
        {"weights": None},
        {"separable": False},
        {"separable": None},
    ],
)
def test_a_tampered_rule_is_rejected(change):
    dataset = load("and")
    (verdict,) = analyze(dataset)
    assert verdict.check(dataset)
    assert not replace(verdict, **change).check(dataset)


@pytest.mark.parametrize(
    "witness",
    [
        {},
        {0: 1, 1: 1},
        {1: 1, 2: 1, 3: 1},
        {0: 1, 1: 2, 2: 1, 3: 2},
        dict.fromkeys(range(4), 0),
        dict.fromkeys(range(4), -1),
        dict.fromkeys(range(4), 1.0),
        {0: 1, 1: 1, 2: 1, -1: 1},
        {0: 1, 1: 1, 2: 1, 4: 1},
    ],
)
def test_a_tampered_witness_is_rejected(witness):
    dataset = load("xor")
    (verdict,) = analyze(dataset)
    assert verdict.check(dataset)
    assert not replace(verdict, witness=witness).check(dataset)


def test_a_witness_may_not_lean_on_a_dont_care():
    assert not analyze("xor")[0].check(Dataset.from_outputs([0, 1, 1, 0], cares=[1, 1, 1, 0]))


def test_a_verdict_on_another_output_is_refused():
    with pytest.raises(InputError, match="no output 'z'"):
        Verdict("z", None).check(load("and"))


@settings(max_examples=150)
@given(
    st.sampled_from([np.uint8, np.float32, np.float64]).flatmap(
        lambda dtype: arrays(dtype, (6, 3), elements={"allow_nan": False, "allow_infinity": False})
    ),
    st.lists(st.integers(-9, 9) | st.integers() | st.fractions(), min_size=3, max_size=3),
    st.sampled_from([0, Fraction(1, 10**400)]),
)
def test_rows_on_the_very_threshold_are_judged_exactly(inputs, weights, nudge):
    sums = [sum(w * Fraction(str(x)) for w, x in zip(weights, row, strict=True)) for row in inputs]
    threshold, cares = sums[0] + nudge, np.ones(6, bool)
    targets = np.array([total >= threshold for total in sums])
    assert checker.separates(inputs, targets, cares, weights, threshold)
    assert list(checker.wrong_rows(inputs, ~targets, cares, weights, threshold)) == list(range(6))


def test_a_wrong_row_is_found_at_the_end_of_a_long_table():
    dataset = load("or:17")
    targets = dataset.targets[:, 0].copy()
    targets[-1] = False
    wrong = checker.wrong_rows(dataset.inputs, targets, dataset.cares[:, 0], [1] * 17, 1)
    assert list(wrong) == [2**17 - 1]


def test_a_wrong_guess_from_floats_never_becomes_the_verdict(monkeypatch, holds):
    monkeypatch.setattr(decision, "rounded_rule", lambda *_: Rule((1, 1, 1, 1), 2))
    dataset = load("comparator")
    (verdict,) = analyze(dataset)
    assert holds(verdict, dataset)
    assert verdict.margin > 0
