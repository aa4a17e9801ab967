import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp

from gatelearn import Dataset, InputError, analyze
from gatelearn_core.proofs.solving.minimal import minimize
from gatelearn_core.proofs.solving.rounding import gate_rule
from gatelearn_core.proofs.solving.space import Problem, Space


def least_sum(dataset):
    """By one integer program on all rows."""
    cared = dataset.cares[:, 0]
    rows, true = dataset.inputs[cared].astype(float), dataset.targets[cared, 0]
    matrix = np.column_stack([rows, -rows, np.ones(len(rows)), -np.ones(len(rows))])
    sides = LinearConstraint(matrix, np.where(true, 0, -np.inf), np.where(true, np.inf, -1))
    costs = [1] * 2 * rows.shape[1] + [0, 0]
    return round(milp(costs, constraints=sides, integrality=1, options={"mip_rel_gap": 0}).fun)


@pytest.mark.parametrize(("arity", "largest"), [(2, 1), (3, 2), (4, 3)])
def test_the_largest_weight_needed_is_as_published(arity, largest):
    gates = [each for each in analyze(f"all:{arity}", minimize=True, trials=0) if each.separable]
    assert all(gate.minimal for gate in gates)
    assert max(map(abs, itertools.chain(*(gate.weights for gate in gates)))) == largest


@given(st.integers(0, 2**32), st.integers(3, 8), st.sampled_from([1, 0.6, 0.3]))
def test_the_sum_is_that_of_a_plain_integer_program(holds, seed, arity, share):
    generator = np.random.default_rng(seed)
    rows = generator.permutation(Dataset.rows_of(arity))
    cares = (generator.random(len(rows)) < share) | (np.arange(len(rows)) == 0)
    dataset = Dataset(rows, (rows - 0.4) @ generator.normal(size=arity) > 0, cares=cares)
    (verdict,) = analyze(dataset, minimize=True)
    assert verdict.minimal
    assert sum(map(abs, verdict.weights)) == least_sum(dataset)
    assert holds(verdict, dataset)


@pytest.mark.parametrize(
    "weights",
    [(40, -30, 30, 0, 11, -9, 9), (130, 70, 60, 60, 40, 40, 40, 30, 20), (9, 9, 9, 5, 5, -5)],
)
def test_the_integer_program_shrinks_a_wasteful_complete_gate(weights):
    rows = Dataset.rows_of(len(weights))
    dataset = Dataset(rows, rows @ np.array(weights) > sum(weights) // 2)
    problem, found = Problem(Space(dataset), 0), []

    def no_limit():
        pass

    start = gate_rule(problem, np.array(weights, float), no_limit)
    assert minimize(problem, start, found.append, no_limit, no_limit)
    assert found[-1].size == least_sum(dataset)


def test_at_the_time_limit_the_best_gate_comes_back_unproved(hard_gate):
    (verdict,) = analyze(hard_gate, minimize=True, time_limit=1.5)
    assert (verdict.separable, verdict.minimal) == (True, False)
    assert verdict.check(hard_gate)
    assert sum(map(abs, verdict.weights)) <= sum(map(abs, analyze(hard_gate)[0].weights))


def test_minimize_refuses_inputs_that_are_not_bits():
    with pytest.raises(InputError, match="0 or 1"):
        analyze(Dataset([[0.5], [2]], [0, 1]), minimize=True)
