from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gatelearn import Dataset, analyze, load
from gatelearn_core.proofs.noise import noise_yield
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.proofs.solving.space import Problem, Space


def test_a_midway_threshold_lifts_the_yield_of_majority_from_31_to_over_99_percent():
    dataset, options = load("majority:5"), AnalysisOptions(trials=20_000)
    (verdict,) = analyze(dataset, trials=options.trials)
    assert (verdict.threshold, verdict.margin, verdict.midpoint) == (3, 0.5, Fraction(5, 2))
    assert verdict.noise_yield > 0.99
    on_the_edge = noise_yield(Problem(Space(dataset), 0), np.ones(5), 3, options, lambda: None)
    assert 0.29 < on_the_edge < 0.33


@given(st.integers(0, 2**32), st.integers(1, 11), st.sampled_from([0.02, 0.1, 0.4]), st.booleans())
def test_the_yield_is_that_of_trying_every_row_in_every_trial(seed, arity, noise, complete):
    generator = np.random.default_rng(seed)
    rows = generator.permutation(Dataset.rows_of(arity))
    targets = (rows - 0.5) @ generator.choice([-2, -1, 1, 1, 3], arity) > 0
    cares = complete | (generator.random(len(rows)) < 0.8)
    cares[[targets.argmin(), targets.argmax()]] = True
    (verdict,) = analyze(Dataset(rows, targets, cares=cares), noise=noise, trials=1100, seed=seed)
    nominal = np.array([*verdict.weights, verdict.midpoint], float)
    noisy = nominal * (1 + noise * np.random.default_rng(seed).normal(size=(1100, arity + 1)))
    fires = noisy[:, :-1] @ rows[cares].T >= noisy[:, -1:]
    assert verdict.noise_yield == (fires == targets[cares]).all(axis=1).mean()


def test_no_trials_give_no_yield_and_no_noise_a_full_one():
    assert analyze("and", trials=0)[0].noise_yield is None
    assert analyze("and", noise=0)[0].noise_yield == 1


def test_a_yield_that_outlasts_the_time_limit_is_left_out():
    (verdict,) = analyze("majority:18", trials=10**6, noise=0.1, time_limit=0.5)
    assert (verdict.separable, verdict.margin, verdict.noise_yield) == (True, 0.5, None)
