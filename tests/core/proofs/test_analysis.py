import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gatelearn import Dataset, InputError, analyze, load

AWKWARD = [0.0, -0.0, 0.1, 0.2, 0.3, 0.1 + 0.2, 1, 1 + 2**-52, 1e308, -1e308, 1e-300, 5e-324]


@pytest.mark.parametrize(("arity", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882)])
def test_threshold_functions_are_as_many_as_published(arity, count):
    answers = [verdict.separable for verdict in analyze(f"all:{arity}", trials=0)]
    assert (answers.count(True), answers.count(False)) == (count, 2**2**arity - count)


def test_xor_is_refuted_by_its_four_rows():
    (verdict,) = analyze("xor")
    assert (verdict.separable, verdict.witness) == (False, {0: 1, 1: 1, 2: 1, 3: 1})


def test_easy_gates_load_no_solver():
    script = (
        "import sys, gatelearn; gatelearn.analyze('xor'); gatelearn.analyze('majority:5');"
        "print({'highspy', 'flint', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_gate_whose_inputs_each_act_one_way_can_still_be_refuted(holds):
    dataset = Dataset.from_function(lambda a, b, c, d: a & b | c & d, 4)
    (verdict,) = analyze(dataset)
    assert verdict.separable is False
    assert holds(verdict, dataset)


def test_weights_are_small_python_integers_without_minimize():
    (verdict,) = analyze("comparator:8")
    assert verdict.weights == tuple(sign * 2**bit for sign in (1, -1) for bit in range(7, -1, -1))
    assert {type(number) for number in (*verdict.weights, verdict.threshold)} == {int}
    assert not verdict.minimal


def test_dont_cares_are_free():
    (verdict,) = analyze(Dataset.from_outputs([0, 1, 1, 0], cares=[1, 1, 1, 0]))
    assert (verdict.weights, verdict.threshold) == ((1, 1), 1)


def test_constant_and_unassigned_outputs_need_no_weights(holds):
    dataset = Dataset.from_outputs([[0, 1, 0], [0, 1, 1]], cares=[[1, 1, 0], [1, 1, 0]])
    for verdict in analyze(dataset, minimize=True):
        assert (verdict.weights, verdict.minimal, verdict.margin) == ((0,), True, None)
        assert holds(verdict, dataset)


@given(st.integers(0, 2**32), st.integers(2, 6), st.sampled_from([np.uint8, np.float32, float]))
def test_truth_tables_in_any_order_and_type_get_proofs(holds, seed, arity, dtype):
    generator = np.random.default_rng(seed)
    rows = generator.permutation(Dataset.rows_of(arity))
    sums = (rows - 0.5) @ generator.normal(size=(arity, 4))
    targets = sums + generator.normal(size=sums.shape) * [0, 0, 0.3, 3] > 0
    cares = generator.random(sums.shape) < [1, 0.5, 1, 0.7]
    dataset = Dataset(rows.astype(dtype), targets, cares=cares)
    verdicts = analyze(dataset)
    assert verdicts[0].separable and verdicts[1].separable
    assert all(holds(verdict, dataset) for verdict in verdicts)


@given(
    arrays(
        float, st.tuples(st.integers(2, 9), st.integers(1, 3)), elements=st.sampled_from(AWKWARD)
    )
    | arrays(
        np.float32, (7, 2), elements=st.floats(allow_nan=False, allow_infinity=False, width=32)
    )
)
@pytest.mark.filterwarnings("error")
def test_any_floats_get_a_proof(holds, inputs):
    dataset = Dataset(inputs, np.arange(len(inputs)) % 2)
    assert holds(analyze(dataset)[0], dataset)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_float_stands_for_its_shortest_decimal(dtype):
    # As binary fractions, these three points are not on one line.
    dataset = Dataset(np.array([[0.1, 1], [0.2, 2], [0.3, 3]], dtype), [0, 1, 0])
    assert analyze(dataset)[0].witness == {0: 1, 1: 2, 2: 1}


def test_a_gap_in_the_last_digit_is_found():
    (verdict,) = analyze(Dataset([[0], [1], [1 + 2**-52], [5]], [0, 0, 1, 1]))
    assert 1 < verdict.threshold / verdict.weights[0] <= Fraction("1.0000000000000002")


def test_a_repeated_row_with_both_labels_is_the_whole_witness():
    inputs = np.random.default_rng(0).normal(size=(50, 5))
    inputs[7, 0] = 0.0
    inputs[30] = [-0.0, *inputs[7, 1:]]
    assert analyze(Dataset(inputs, np.arange(50) < 20))[0].witness == {7: 1, 30: 1}


def table(shape):
    generator = np.random.default_rng(1)
    inputs = generator.normal(size=(20, 200) if shape == "wide" else (300, 12))
    sums = inputs @ generator.normal(size=inputs.shape[1])
    if shape == "badly scaled":
        inputs *= 10.0 ** generator.integers(-290, 290, 12)
    elif shape == "far from 0":
        inputs += 1e9
    elif shape == "constant column":
        inputs = np.column_stack([inputs, np.full(300, 0.7)])
    elif shape == "derived columns":
        inputs = np.column_stack([inputs, inputs[:, :4] + inputs[:, 4:8]])
    elif shape == "one wild value":
        inputs = np.column_stack([inputs, [1e308, *generator.normal(size=299)]])
    return inputs, np.column_stack([sums > 0, generator.random(len(sums)) < 0.5])


@pytest.mark.parametrize(
    "shape",
    ["wide", "badly scaled", "far from 0", "constant column", "derived columns", "one wild value"],
)
def test_awkward_tables_get_proofs(holds, shape):
    dataset = Dataset(*table(shape))
    verdicts = analyze(dataset)
    assert [verdict.separable for verdict in verdicts] == [True, shape == "wide"]
    assert all(holds(verdict, dataset) for verdict in verdicts)


def test_classes_that_differ_only_by_rounding_are_separated(holds):
    generator = np.random.default_rng(2)
    parts = generator.normal(size=(200, 6))
    nudges = generator.choice([-1e-13, 1e-13], 200)
    dataset = Dataset(np.column_stack([parts, parts.sum(axis=1) + nudges]), nudges > 0)
    (verdict,) = analyze(dataset)
    assert verdict.separable
    assert holds(verdict, dataset)


def test_circuit_files_have_their_known_verdicts_and_least_sums(data_dir):
    expected = json.loads((data_dir / "expected.json").read_text())
    circuits = {name: facts["outputs"] for name, facts in expected.items() if "outputs" in facts}
    assert circuits
    for name, outputs in circuits.items():
        found = [
            (verdict.separable, sum(map(abs, verdict.weights)) if verdict.minimal else None)
            for verdict in analyze(data_dir / name, minimize=True)
        ]
        assert found == [(each["separable"], each["min_weight_sum"]) for each in outputs], name


def test_table_files_have_their_known_verdicts(data_dir, holds):
    expected = json.loads((data_dir / "expected.json").read_text())
    readings = [
        (name, each) for name, facts in expected.items() for each in facts.get("readings", [])
    ]
    assert readings
    for name, reading in readings:
        options = {
            "target": reading.get("label_column"),
            "ignore": reading.get("dropped_columns", ()),
        }
        if "?" in reading["how"]:
            options["missing"] = "drop"
        dataset = load(data_dir / name, **options)
        assert dataset.inputs.shape == (reading["rows"], reading["features"]), name
        known = {label.lstrip("+"): answer for label, answer in reading["separable"].items()}
        for verdict in analyze(dataset):
            answers = {known[verdict.output]} if len(known) > 2 else set(known.values())
            assert {verdict.separable} == answers, name
            assert holds(verdict, dataset), name


@pytest.mark.parametrize(
    "options",
    [
        {"time_limit": 0},
        {"time_limit": float("nan")},
        {"time_limit": float("inf")},
        {"noise": -0.1},
        {"trials": 10**7},
        {"seed": -1},
        {"minimise": True},
    ],
)
def test_a_bad_option_is_refused_by_name(options):
    with pytest.raises(InputError, match=next(iter(options))):
        analyze("and", **options)


def test_options_may_be_numpy_scalars():
    options = {"minimize": np.True_, "time_limit": np.float32(9), "seed": np.int64(3)}
    assert analyze("and", **options)[0].minimal
