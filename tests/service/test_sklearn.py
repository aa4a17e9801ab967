import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import check_estimator

from gatelearn import Dataset, fit
from gatelearn.sklearn import PerceptronClassifier
from gatelearn_core.training.settings import Settings
from tests.tables import noisy


def test_it_passes_scikit_learns_own_checks():
    results = check_estimator(PerceptronClassifier(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_it_works_in_a_pipeline_under_a_grid_search():
    inputs, labels = load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(PolynomialFeatures(), PerceptronClassifier(epochs=50))
    grid = {"perceptronclassifier__learning_rate": np.array([0.01, 0.1])}
    assert (
        GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(inputs, labels).best_score_
        > 0.9
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_it_trains_exactly_as_fit_does(classes):
    inputs, labels = load_iris(return_X_y=True)
    labels = np.array(["a", "b", "c"])[labels % classes]
    estimator = PerceptronClassifier(epochs=20, seed=3).fit(inputs, labels)
    model = fit(Dataset(inputs, labels), epochs=20, seed=3).model()
    assert estimator.coef_.tobytes() == model.weights.tobytes()
    assert estimator.predict(inputs).tolist() == model.predict(inputs).tolist()
    assert max(len(history.errors) for history in estimator.histories_) == estimator.n_iter_ == 20


@pytest.mark.parametrize("activation", ["step", "sigmoid", "linear"])
def test_the_sign_of_the_decision_function_is_the_prediction(activation):
    inputs, labels = noisy()
    estimator = PerceptronClassifier(activation=activation).fit(inputs, labels)
    assert ((estimator.decision_function(inputs) > 0) == estimator.predict(inputs)).all()


def test_it_has_probabilities_where_the_sums_are_log_odds():
    inputs, labels = noisy(classes=3)
    estimator = PerceptronClassifier(seed=None).fit(inputs, labels)
    assert (estimator.predict_proba(inputs).argmax(axis=1) == estimator.predict(inputs)).all()
    with pytest.raises(AttributeError, match='keep="average"'):
        PerceptronClassifier(keep="last", epochs=2).fit(inputs, labels).predict_proba(inputs)


def test_its_defaults_are_those_of_the_settings():
    assert Settings(**PerceptronClassifier().get_params()).model_dump() == Settings().model_dump()
