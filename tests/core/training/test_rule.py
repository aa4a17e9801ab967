import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Perceptron, SGDClassifier

import gatelearn
from gatelearn import Dataset, fit
from gatelearn_core.plugins import registry
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.trace import trace

RAW = {"standardize": False, "shuffle": False, "keep": "last"}
FIXED_BIAS = {"activation": "heaviside", "bias": -0.7, "learn_bias": False}


def table(rows, width, seed=0):
    generator = np.random.default_rng(seed)
    inputs = generator.normal(size=(rows, width))
    labels = inputs @ generator.normal(size=width) + generator.normal(size=rows) > 0
    labels[:2] = True, False
    return inputs, labels


@pytest.mark.parametrize(
    ("settings", "errors", "weights", "bias"),
    [
        (FIXED_BIAS | {"weights": 0.5}, [0], [0.5, 0.5], -0.7),
        (FIXED_BIAS | {"weights": 0.2}, [1, 1, 0], [0.4, 0.4], -0.7),
        ({"weights": 0, "bias": 0}, [1, 3, 3, 2, 1, 0], [0.2, 0.1], -0.2),
    ],
)
def test_and_has_the_textbook_answers(settings, errors, weights, bias):
    (run,) = fit("and", **settings).runs
    assert (run.outcome, run.epochs, run.accuracy) == ("converged", len(errors), 1)
    assert run.history.errors.tolist() == errors
    assert [*run.weights, run.bias] == pytest.approx([*weights, bias])


def test_the_history_has_each_epochs_weights():
    history = fit("and", weights=0.2, **FIXED_BIAS).runs[0].history
    assert history.weights == pytest.approx(np.array([[0.3, 0.3], [0.4, 0.4], [0.4, 0.4]]))
    assert history.bias.tolist() == [-0.7] * 3
    assert history.loss.tolist() == [0.25, 0.25, 0]


@pytest.mark.parametrize("gate", ["and", "or", "not", "table:0x0", "table:0xf"])
def test_simple_gates_converge_from_any_drawn_start(gate):
    assert fit(gate, seed=range(2000), epochs=100).summary()[0]["converged"] == 2000


def test_xor_is_still_wrong_after_a_thousand_epochs():
    (run,) = fit("xor").runs
    assert (run.outcome, run.epochs) == ("exhausted", 1000)
    assert run.accuracy < 1
    assert run.history.errors.min() > 0


def test_exactly_the_threshold_functions_of_four_inputs_converge():
    assert fit("all:4", epochs=100).summary()[0]["converged"] == 1882


def by_hand(inputs, labels, activation, weights, bias, rate, epochs):
    history = []
    for _ in range(epochs):
        errors, loss = 0, 0.0
        for row, label in zip(inputs.tolist(), labels, strict=True):
            z = 0.0
            for weight, x in zip(weights, row, strict=True):
                z += weight * x
            output = activation.function(z + bias)
            error = (activation.high if label else activation.low) - output
            errors += (output > (activation.low + activation.high) / 2) != label
            loss += error * error
            weights = [w + rate * error * x for w, x in zip(weights, row, strict=True)]
            bias += rate * error
        history.append((errors, loss / len(labels), weights, bias))
    return history


@given(
    st.sampled_from(["step", "heaviside", "sigmoid", "tanh", "linear"]),
    st.integers(1, 15),
    st.sampled_from([3, 40, 1100]),
    st.integers(0, 1000),
)
def test_under_sixteen_inputs_every_bit_is_as_on_paper(name, width, rows, seed):
    inputs, labels = table(rows, width, seed)
    start = {"weights": 0.25, "bias": -0.5, "learning_rate": 0.01}
    (run,) = fit(Dataset(inputs, labels), activation=name, epochs=3, **start, **RAW).runs
    activation, got = registry.activation(name), run.history
    expected = by_hand(inputs, labels, activation, [0.25] * width, -0.5, 0.01, run.epochs)
    assert list(zip(got.errors, got.loss, got.weights.tolist(), got.bias, strict=True)) == expected


@pytest.mark.parametrize("width", [16, 17, 31, 32, 33, 100])
def test_wide_rows_follow_the_rule(width):
    inputs, labels = table(200, width)
    (run,) = fit(Dataset(inputs, labels), weights=0.25, bias=0, epochs=4, **RAW).runs
    *_, (errors, _, weights, bias) = by_hand(
        inputs, labels, registry.activation("step"), [0.25] * width, 0, 0.1, 4
    )
    assert (run.history.errors[-1], run.weights.tolist(), run.bias) == (errors, weights, bias)


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
@pytest.mark.parametrize(
    ("file", "positive"), [("sonar.all-data", "R"), ("iris.data", "Iris-virginica")]
)
def test_real_data_gives_scikit_learns_weights(data_dir, activation, file, positive):
    dataset = gatelearn.load(data_dir / file, positive=positive)
    start = np.linspace(-0.37, 0.41, len(dataset.features))
    shared = {"tol": None, "max_iter": 20, "shuffle": False, "eta0": 0.01}
    peer = Perceptron(**shared)
    if activation == "sigmoid":
        peer = SGDClassifier("log_loss", penalty=None, learning_rate="constant", **shared)
    peer.fit(dataset.inputs, dataset.targets[:, 0], coef_init=start.copy(), intercept_init=[0.123])
    settings = {"weights": start, "bias": 0.123, "learning_rate": 0.01, "epochs": 20}
    (run,) = fit(dataset, activation=activation, **settings, **RAW).runs
    assert run.epochs == 20
    assert [*run.weights, run.bias] == pytest.approx([*peer.coef_[0], *peer.intercept_], abs=1e-12)


def test_the_best_epoch_is_kept_and_the_later_on_a_tie():
    inputs, labels = table(30, 2)
    for run in fit(Dataset(inputs, labels), seed=range(20), epochs=30, keep="best").runs:
        history = run.history
        wrong = ((inputs @ history.weights.T + history.bias > 0) != labels[:, None]).sum(axis=0)
        best = np.flatnonzero(wrong == wrong.min())[-1]
        assert run.weights.tolist() == history.weights[best].tolist()
        assert run.accuracy == (30 - wrong[best]) / 30


def test_keep_last_keeps_and_scores_the_last_epoch():
    dataset = Dataset(*table(300, 3))
    trained = fit(dataset, keep="last", epochs=7)
    (run,) = trained.runs
    assert run.weights.tolist() == run.history.weights[-1].tolist()
    assert run.accuracy == trained.model().score(dataset) < 1


def test_a_clean_epoch_is_not_enough_to_converge():
    # All rows are right as they are met, but the steps on the last two turn the first wrong.
    dataset = Dataset([[0.5], [0.4], [0.4]], [1, 0, 0])
    start = {"weights": 1, "bias": -0.499, "learning_rate": 0.01, "epochs": 1}
    (run,) = fit(dataset, activation="sigmoid", **start, **RAW).runs
    assert run.history.errors.tolist() == [0]
    assert (run.outcome, run.accuracy) == ("exhausted", 2 / 3)


def test_standardizing_is_folded_back_into_the_weights():
    inputs, labels = table(200, 3)
    inputs = inputs * [1, 1000, 0.001] + [5, -3e4, 7]
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0)
    settings = {"activation": "sigmoid", "epochs": 5, "keep": "last"}
    (folded,) = fit(Dataset(inputs, labels), **settings).runs
    (plain,) = fit(Dataset((inputs - mean) / deviation, labels), standardize=False, **settings).runs
    assert folded.weights == pytest.approx(plain.weights / deviation)
    assert folded.bias == pytest.approx(plain.bias - plain.weights @ (mean / deviation))


def test_a_given_start_is_in_the_datas_own_units():
    inputs = np.array([[100.0, 1], [200, 1], [300, 1], [400, 1]])
    start = np.array([1.0, 3.0])
    (run,) = fit(Dataset(inputs, [0, 0, 1, 1]), weights=start, bias=-253).runs
    assert run.epochs == 1
    assert [*run.weights, run.bias] == pytest.approx([1, 3, -253])
    assert start.tolist() == [1, 3]


def test_a_fixed_bias_stays_put_under_standardizing():
    inputs, labels = table(50, 2)
    (run,) = fit(Dataset(inputs + 9, labels), bias=0.5, learn_bias=False, epochs=9).runs
    assert set(run.history.bias) == {0.5}


def test_a_constant_column_gets_no_weight():
    inputs, labels = table(50, 2)
    (run,) = fit(Dataset(np.column_stack([inputs, np.full(50, 0.1e18)]), labels), epochs=9).runs
    assert run.weights[2] == 0
    assert run.accuracy > 0.7


def test_only_a_whole_truth_table_is_met_in_order():
    gate = gatelearn.load("xor:3")
    part = Dataset(gate.inputs[1:], gate.targets[1:, 0])
    assert [step.row for step in trace(gate, Settings(epochs=2))] == [*range(8)] * 2
    rows = [step.row for step in trace(part, Settings(epochs=2))]
    assert sorted(rows[:7]) == sorted(rows[7:]) == [*range(7)]
    assert rows[:7] != rows[7:]


def test_shuffles_and_starts_are_uniform():
    steps = trace(Dataset([[0.0], [1], [2]], [0, 1, 0]), Settings(epochs=333))
    orders = np.reshape([step.row for step in steps], (-1, 3))
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(counts) == 6 and counts.min() > 30
    starts = [run.bias for run in fit("and", seed=range(4000), epochs=1, learn_bias=False).runs]
    assert np.histogram(starts, bins=4, range=(-1, 1))[0].tolist() == pytest.approx(
        [1000] * 4, rel=0.1
    )


def test_a_dont_care_row_is_as_good_as_absent():
    inputs, labels = table(60, 3)
    cares = np.arange(60) % 3 > 0
    inputs[~cares] *= 1e6
    (marked,) = fit(Dataset(inputs, labels, cares=cares), epochs=20).runs
    (absent,) = fit(Dataset(inputs[cares], labels[cares]), epochs=20).runs
    assert marked == absent


def test_an_output_that_cares_for_no_row_converges_at_once():
    dataset = Dataset([[0], [1]], [[0, 1], [1, 0]], cares=[[1, 0], [1, 0]])
    run = fit(dataset).runs[1]
    assert (run.outcome, run.accuracy, run.history.loss.tolist()) == ("converged", 1, [0])


def test_held_out_rows_touch_neither_training_nor_scaling():
    inputs, labels = table(100, 3)
    trained = fit(Dataset(inputs, labels), holdout=0.2, epochs=20)
    held = held_out_rows(trained.dataset, Settings(holdout=0.2))
    (run,) = trained.runs
    (without,) = fit(Dataset(inputs[~held], labels[~held]), epochs=20).runs
    assert held.sum() == 20
    assert labels[held].sum() == pytest.approx(labels.sum() / 5, abs=1)
    assert (run.weights.tolist(), run.accuracy) == (without.weights.tolist(), without.accuracy)
    right = trained.model().predict(inputs[held]) == labels[held]
    assert run.holdout_accuracy == trained.holdout_accuracy() == right.mean()


def test_an_unbounded_activation_gets_a_rate_that_suits_the_data():
    inputs, labels = table(100, 30)
    (run,) = fit(Dataset(inputs * 50, labels), activation="linear", epochs=30, **RAW).runs
    assert run.learning_rate == pytest.approx(0.1 / (((inputs * 50) ** 2).sum(axis=1) + 1).mean())
    assert run.outcome != "diverged"


def test_a_diverged_run_keeps_its_last_finite_state():
    bad, good = fit("xor:3", activation="linear", learning_rate=[5, 0.01], epochs=2000).runs
    assert (bad.outcome, good.outcome) == ("diverged", "exhausted")
    assert 0 < bad.epochs == len(bad.history.loss) < 2000
    assert np.isfinite(bad.history.loss).all()
    assert bad.weights.tolist() == bad.history.weights[-1].tolist()
    assert (
        good[1:] == fit("xor:3", activation="linear", learning_rate=0.01, epochs=2000).runs[0][1:]
    )


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("activation", ["step", "sigmoid", "linear"])
def test_huge_inputs_never_store_a_nan(activation, standardize):
    dataset = Dataset([[1e308, -1e308], [-1e308, 1e308], [1e308, 1e308]], [0, 1, 0])
    with warnings.catch_warnings(action="error"):
        runs = fit(dataset, activation=activation, standardize=standardize, seed=range(5)).runs
    for run in runs:
        assert np.isfinite([*run.weights, run.bias, run.learning_rate, *run.history.loss]).all()
        assert run.outcome != "converged" or run.accuracy == 1


def test_sigmoid_saturates_quietly():
    with warnings.catch_warnings(action="error"):
        (run,) = fit("not", activation="sigmoid", weights=2000, bias=-1000, epochs=1).runs
    assert run.history.loss.tolist() == [1]
    assert math.isfinite(run.bias)


def test_an_enormous_budget_costs_nothing_until_it_is_used():
    (run,) = fit("and", epochs=2**63 - 1).runs
    assert run.outcome == "converged"
    assert run.history.weights is None


def test_a_trace_shows_the_runs_own_steps():
    steps = trace(gatelearn.load("and"), Settings(weights=0, bias=0))
    assert len(steps) == 24
    assert steps[3] == (1, 3, [1, 1], 0, 0, 1, [0.1, 0.1], 0.1)
    (run,) = fit("and", weights=0, bias=0).runs
    assert [step.weights for step in steps[3::4]] == run.history.weights.tolist()


def test_a_start_that_overflows_is_kept_as_it_was_given():
    (run,) = fit(Dataset([[1e10], [3e10]], [0, 1]), weights=1e300, bias=2).runs
    assert (run.outcome, run.epochs, run.weights.tolist(), run.bias) == ("diverged", 0, [1e300], 2)


def test_inputs_and_labels_may_be_given_apart():
    trained = fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
    assert trained.runs[0] == fit("and").runs[0]
    assert "1 of 1 run(s) converged" in repr(trained)
