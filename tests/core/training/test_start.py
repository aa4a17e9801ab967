"""Going on from a model."""

import numpy as np
import pytest

from gatelearn import InputError, fit

FIRST = {
    "size": [1.5, 8.0, 1.2, 7.5, 2.0, 1.8],
    "hue": ["red", "green", "red", "red", "green", "yellow"],
    "kind": ["cherry", "apple", "cherry", "apple", "grape", "grape"],
}
STILL = {"learning_rate": 1e-300, "epochs": 1}


@pytest.fixture(scope="module")
def first():
    return fit(FIRST).model()


def by_name(model):
    return {
        (output, feature): model.weights[row, column]
        for row, output in enumerate(model.outputs)
        for column, feature in enumerate(model.features)
    }


def test_weights_follow_the_names_of_columns_categories_and_classes(first):
    later = {"hue": ["blue", "red", "red"], "size": [3, 1, 9], "kind": ["plum", "cherry", "apple"]}
    model = fit(later, start=first, **STILL).model()
    assert sorted(model.labels) == ["apple", "cherry", "grape", "plum"]
    expected = dict.fromkeys(by_name(model), 0) | by_name(first)
    assert by_name(model) == pytest.approx(expected)


def test_a_batch_may_lack_a_class(first):
    later = {name: cells[:4] for name, cells in FIRST.items()}
    model = fit(later, start=first).model()
    assert model.labels == first.labels
    assert model.score(later) == 1 and model.predict([[2.0, "yellow"]]).tolist() == ["grape"]


def test_two_halves_of_a_run_make_the_whole():
    options = {"keep": "last", "exact": False}
    half = fit("xor:3", epochs=3, **options).model()
    rest, whole = fit("xor:3", start=half, epochs=4, **options), fit("xor:3", epochs=7, **options)
    assert np.array_equal(rest.model().weights, whole.model().weights)


def test_a_start_that_does_not_fit_is_refused(first):
    with pytest.raises(InputError, match="size"):
        fit({"mass": [1, 2.5, 4], "kind": ["apple", "grape", "apple"]}, start=first)
    with pytest.raises(InputError, match="leave those out"):
        fit(FIRST, start=first, bias=0)
