import numpy as np
import pytest
from sklearn import metrics

from gatelearn import Dataset, InputError, Model, fit
from tests.tables import noisy


@pytest.mark.parametrize("classes", [2, 5])
def test_an_evaluation_has_scikit_learns_figures(classes):
    inputs, labels = noisy(400, 3, classes)
    model = fit(inputs[:200], labels[:200]).model()
    truth, answers = labels[200:], model.predict(inputs[200:])
    found = model.evaluate(Dataset(inputs[200:], truth))
    assert (found.rows, found.count, found.accuracy) == ("given", 200, (truth == answers).mean())
    assert found.majority_accuracy == np.bincount(truth).max() / 200
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(truth, answers))
    assert found.confusion.tolist() == metrics.confusion_matrix(truth, answers).tolist()
    for ours, theirs in (
        (found.recall, metrics.recall_score),
        (
            found.precision,
            metrics.precision_score,
        ),
    ):
        expected = theirs(truth, answers, average=None, zero_division=np.nan)
        assert np.array(list(ours.values()), float) == pytest.approx(expected, nan_ok=True)


def test_a_fit_is_evaluated_on_held_out_rows_if_it_has_them():
    held, whole = fit(*noisy(), holdout=0.25), fit(*noisy())
    found = held.evaluation(), held.evaluation("training"), whole.evaluation()
    assert [(each.rows, each.count) for each in found] == [
        ("held-out", 50),
        ("training", 150),
        ("training", 200),
    ]
    with pytest.raises(InputError, match="holdout"):
        whole.evaluation("held-out")


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_follow_the_labels_and_survive_the_file(classes):
    inputs, codes = noisy(classes=classes)
    model = fit(inputs, np.array(["pear", "fig", "lime"])[codes]).model()
    rows = np.vstack([inputs, inputs[:5] * 1e200])
    chances = model.probabilities(rows)
    assert chances.sum(axis=1) == pytest.approx(1)
    likeliest = np.array(model.labels)[chances.argmax(axis=1)]
    assert likeliest[:200].tolist() == model.predict(inputs).tolist()
    assert np.array_equal(Model.from_json(model.to_json()).probabilities(rows), chances)


def test_sums_that_are_no_log_odds_give_no_probabilities():
    inputs, labels = noisy()
    for options in {"keep": "best"}, {"activation": "linear"}:
        with pytest.raises(InputError, match="not log-odds"):
            fit(inputs, labels, epochs=5, **options).model().probabilities(inputs)
    model = fit(inputs, labels, activation="sigmoid", keep="last", epochs=5).model()
    expected = 1 / (1 + np.exp(-model.sums(inputs)[:, 0]))
    assert model.probabilities(inputs)[:, 1] == pytest.approx(expected)
