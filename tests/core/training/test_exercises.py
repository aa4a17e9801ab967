"""Exercises come out as on paper."""

import re
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gatelearn
from gatelearn import Dataset, Model, fit
from gatelearn.results.formula import NO_FORMULA, formula
from gatelearn_core.training.settings import Settings

BITS = list(product((0, 1), repeat=2))
FIRES = {"step": lambda z: z > 0, "heaviside": lambda z: z >= 0}


def decimals(low, high, steps=10):
    return st.integers(low, high).map(lambda count: Fraction(count, steps))


@st.composite
def exercises(draw):
    width = draw(st.integers(1, 3))
    cells = draw(st.sampled_from([decimals(0, 1, 1), decimals(-2, 2, 1), decimals(-9, 9)]))
    rows = draw(st.lists(st.tuples(*[cells] * width), min_size=2, max_size=6))
    labels = [0, 1, *(draw(st.integers(0, 1)) for _ in rows[2:])]
    numbers = {
        "weights": [draw(decimals(-5, 5)) for _ in range(width)],
        "bias": draw(decimals(-5, 5)),
        "learning_rate": draw(st.one_of(decimals(1, 3), decimals(1, 25, 100))),
        "margin": draw(decimals(0, 2)),
    }
    return rows, labels, draw(st.sampled_from(list(FIRES))), numbers


def total(weights, row, bias):
    return sum(weight * cell for weight, cell in zip(weights, row, strict=True)) + bias


def on_paper(rows, labels, fires, epochs, weights, bias, learning_rate, margin):
    """For each row met: its sum, whether it was wrong, and the weights and bias afterwards."""
    for row, label in list(zip(rows, labels, strict=True)) * epochs:
        z = total(weights, row, bias)
        step = learning_rate * (label - fires(z - margin if label else z + margin))
        weights, bias = [w + step * x for w, x in zip(weights, row, strict=True)], bias + step
        yield z, fires(z) != label, weights, bias


def floats(fractions):
    return np.array(fractions, float).tolist()


@settings(max_examples=300)
@given(exercises())
def test_a_decimal_exercise_equals_exact_fractions(exercise):
    rows, labels, activation, numbers = exercise
    dataset, fires = Dataset(floats(rows), labels), FIRES[activation]
    options = {name: floats(value) for name, value in numbers.items()}
    options |= {"activation": activation, "epochs": 12, "keep": "last"}
    trained = fit(dataset, **options)
    (run,) = trained.runs
    sums, wrong, weights, biases = zip(
        *on_paper(rows, labels, fires, run.epochs, **numbers), strict=True
    )
    steps = [(each.sum, each.weights, each.bias) for each in gatelearn.trace(dataset, **options)]
    assert steps == list(zip(floats(sums), floats(weights), floats(biases), strict=True))
    assert run.history.errors.tolist() == np.reshape(wrong, (run.epochs, -1)).sum(axis=1).tolist()
    assert run.history.weights.tolist() == floats(weights[len(rows) - 1 :: len(rows)])
    assert [*run.weights, run.bias] == floats([*weights[-1], biases[-1]])
    answers = [int(fires(total(weights[-1], row, biases[-1]))) for row in rows]
    assert Model.from_json(trained.model().to_json()).predict(floats(rows)).tolist() == answers


def test_nand_from_zero_is_the_textbooks():
    (run,) = fit("nand", weights=0, bias=0).runs
    assert (run.epochs, run.weights.tolist(), run.bias) == (6, [-0.2, -0.1], 0.3)


def test_floats_can_still_be_asked_for():
    assert fit("nand", weights=0, bias=0, exact=False).runs[0].epochs == 4


def test_the_dead_zone_rule_is_a_margin():
    dataset = Dataset(BITS[::-1], [1, -1, -1, -1])
    (run,) = fit(dataset, weights=0, bias=0, learning_rate=1, margin=0.2).runs
    assert (run.outcome, run.epochs, run.weights.tolist(), run.bias) == (
        "converged",
        10,
        [2, 3],
        -4,
    )


def test_sign_has_the_targets_minus_one_and_one():
    steps = gatelearn.trace("or", activation="sign", weights=0, bias=0, learning_rate=1)
    assert [(step.output, step.error) for step in steps[:2]] == [(-1, 0), (-1, 2)]


@pytest.mark.parametrize(
    ("rows", "start", "raw"),
    [
        ([(-1, -1), (-1, 1), (1, -1), (1, 1)], {}, True),
        ([(*bits, 1) for bits in BITS], {}, True),
        ([(0, 2.5), (0, 7), (5, 2.5), (5, 7)], {}, True),
        ([(1, 2), (3, 1), (2, 5), (4, 4)], {"weights": 0}, True),
        ([(1, 2), (3, 1), (2, 5), (4, 4)], {}, False),
        ([(row, row % 7) for row in range(51)], {"weights": 0}, False),
    ],
)
def test_truth_tables_and_exercises_are_met_raw_and_in_order(rows, start, raw):
    dataset = Dataset(rows, np.arange(len(rows)) > 0)
    steps = gatelearn.trace(dataset, **start)[: len(rows)]
    assert ([tuple(step.inputs) for step in steps] == rows) == raw
    used = fit(dataset, **start).settings
    assert (used["standardize"], used["shuffle"]) == (not raw, not raw)


@pytest.mark.parametrize("options", [{}, {"exact": False}, {"learning_rate": 1 / 3}])
def test_a_printed_formula_answers_as_its_model_does(options):
    trained = fit("all:3", weights=0, bias=0, epochs=9, **options)
    dataset, checked = trained.dataset, 0
    for run, answers in zip(trained.runs, trained.model().predict(dataset).T, strict=True):
        text = formula(run, dataset.features, dataset, Settings(**trained.settings), most=3)
        if text != NO_FORMULA:
            inside = re.sub(r"(?<![x\d])[\d.]+(e-\d+)?", r"F('\g<0>')", text[4:]).replace("·", "*")
            for row, answer in zip(dataset.inputs.tolist(), answers, strict=True):
                names = dict(zip(dataset.features, row, strict=True))
                assert (eval(inside, {"F": Fraction}, names) > 0) == answer, text
            checked += 1
    assert checked > 200 if options else checked == 256
