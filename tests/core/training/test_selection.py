"""Which runs make a model, and whose accuracy is shown."""

import pytest

from gatelearn import Dataset, InputError, fit
from tests.tables import noisy

RATES = [0.001, 0.1, 10]
OPTIONS = {"keep": "best", "epochs": 8, "holdout": 0.25}


@pytest.fixture(scope="module")
def trained():
    dataset = Dataset(*noisy(300, 4, classes=4))
    alone = [fit(dataset, learning_rate=rate, **OPTIONS) for rate in RATES]
    return fit(dataset, learning_rate=RATES, **OPTIONS), alone


def test_a_classifier_takes_the_best_settings_for_all_its_classes(trained):
    sweep, alone = trained
    best = max(alone, key=lambda each: each.accuracy())
    assert sweep.model().to_json() == best.model().to_json()
    by_class = [max(sweep.runs[at : at + 3], key=lambda run: run.accuracy) for at in (0, 3, 6, 9)]
    assert len({run.learning_rate for run in by_class}) > 1


def test_a_classifiers_summary_has_its_models_accuracies(trained):
    sweep, alone = trained
    groups = sweep.summary(by="learning_rate")
    assert [(group["accuracy"], group["holdout_accuracy"]) for group in groups] == [
        pytest.approx((each.accuracy(), each.holdout_accuracy())) for each in alone
    ]


def test_the_model_of_a_run_has_that_runs_settings_for_every_class(trained):
    sweep, alone = trained
    assert sweep.model(run=7).to_json() == alone[1].model().to_json()
    assert sweep.evaluation(run=7).accuracy == alone[1].holdout_accuracy()
    with pytest.raises(InputError, match="from 0 to 11"):
        sweep.model(run=12)


def test_a_circuit_chooses_for_each_output():
    sweep = fit("all:2", seed=range(5), epochs=1)
    best = sweep.best_runs()
    assert len({run.seed for run in best}) > 1
    assert [run.accuracy for run in best] == [
        max(run.accuracy for run in sweep.runs if run.output == name)
        for name in sweep.dataset.outputs
    ]


def test_a_verdict_comes_on_request():
    assert fit("xor", epochs=3).verdict().separable is False
    assert fit("majority:5", epochs=1).verdict().separable is True
    with pytest.raises(InputError, match="no output 'z'"):
        fit("xor", epochs=3).verdict("z")
