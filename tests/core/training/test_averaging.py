"""The default for tables, and the weights of classes."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gatelearn
from gatelearn import Dataset, fit
from tests.tables import noisy


@pytest.mark.parametrize(("rows", "epochs"), [(60, 100), (400, 50), (5000, 10)])
def test_a_table_gets_a_short_average(rows, epochs):
    trained = fit(*noisy(rows))
    assert (trained.settings["keep"], trained.runs[0].epochs) == ("average", epochs)


@pytest.mark.parametrize("given", [{"weights": 0}, {"bias": 1}, {"keep": "best"}])
def test_a_given_start_keeps_the_textbooks_rule(given):
    used = fit(*noisy(), **given).settings
    assert (used["keep"], used["epochs"]) == ("best", 1000)


def test_a_logic_file_that_lists_some_rows_keeps_the_textbooks_rule(tmp_path):
    (path := tmp_path / "some.pla").write_text(".i 3\n.o 1\n.type fr\n001 1\n010 0\n111 1\n.e\n")
    assert fit(path).settings["keep"] == "best"


def test_the_kept_weights_are_the_mean_of_the_runs_times_a_positive_number():
    dataset, options = Dataset(*noisy(14, 2, seed=3)), {"standardize": False, "epochs": 7}
    steps = gatelearn.trace(dataset, **options)
    mean = np.mean([[*step.weights, step.bias] for step in steps], axis=0)
    (run,) = fit(dataset, **options).runs
    factors = np.array([*run.weights, run.bias]) / mean
    assert factors[0] > 0 and factors == pytest.approx([factors[0]] * 3)


def test_the_learning_rate_leaves_an_average_as_it_is():
    slow, quick = fit(*noisy(), learning_rate=[1 / 64, 4]).runs
    assert slow.weights == pytest.approx(quick.weights)


@pytest.mark.parametrize("classes", [2, 4])
def test_it_does_as_well_as_logistic_regression(classes):
    inputs, labels = noisy(6000, 8, classes)
    train, test = slice(1000), slice(1000, None)
    peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(inputs[train], labels[train])
    model = fit(inputs[train], labels[train]).model()
    accuracy = (model.predict(inputs[test]) == labels[test]).mean()
    assert accuracy > peer.score(inputs[test], labels[test]) - 0.015
    ours = log_loss(labels[test], model.probabilities(inputs[test]))
    assert ours < 1.15 * log_loss(labels[test], peer.predict_proba(inputs[test]))


def test_an_average_that_gets_every_row_right_has_converged():
    inputs = noisy()[0]
    inputs = inputs[abs(inputs[:, 0] - 5) > 0.3]
    trained = fit(inputs, inputs[:, 0] > 5)
    assert (trained.runs[0].outcome, trained.accuracy()) == ("converged", 1)
    assert 0 < trained.model().probabilities(inputs[:9] * 0 + 5).min() < 0.5


def test_errors_count_wrong_rows_and_not_rows_within_the_margin():
    (run,) = fit("and", weights=1, bias=-1.5, margin=9, learning_rate=0.01, epochs=3).runs
    assert (run.history.errors.tolist(), run.outcome) == ([0, 0, 0], "exhausted")
    assert run.bias == -1.56


def test_a_class_weight_multiplies_the_step():
    start = {"weights": 0, "bias": 0, "learning_rate": 1}
    steps = gatelearn.trace("and", class_weight={1: 3, 0: 0.5}, **start)
    assert [step.bias for step in steps[3:5]] == [3, 2.5]


def test_balanced_weights_find_a_rare_class():
    generator = np.random.default_rng(0)
    labels = generator.random(3000) < 0.04
    inputs = generator.normal(size=(3000, 3)) + 0.8 * labels[:, None]
    plain, balanced = (
        fit(inputs, labels, holdout=0.3, class_weight=each).evaluation()
        for each in (None, "balanced")
    )
    assert plain.balanced_accuracy < 0.58 and balanced.balanced_accuracy > 0.7
