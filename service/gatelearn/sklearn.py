"""A scikit-learn estimator on gatelearn's training loop. It needs `gatelearn[sklearn]`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gatelearn.memory import fit
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.inputs import as_array, as_inputs
from gatelearn_core.data.labels import Labels, one_class
from gatelearn_core.data.schema import Schema
from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_dataset_bytes
from gatelearn_core.models.model import NO_PROBABILITIES, Model
from gatelearn_core.plugins import registry

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("gatelearn.sklearn needs scikit-learn; install gatelearn[sklearn]") from error

_FORMS = {"dtype": [np.float64, np.float32, np.uint8], "accept_sparse": "csr"}


class _NoProbabilities(InputError, AttributeError):
    """scikit-learn's ensembles ask with hasattr."""


class PerceptronClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Perceptrons, one against the rest where there are more than two classes.

    The parameters are gatelearn's settings, with the same defaults. Where one is a sequence, the
    best combination is kept. `seed` may also be None or a RandomState, to draw one. `model_` is
    the Model, `coef_` and `intercept_` apply to the raw inputs, `n_iter_` is the most epochs that
    a kept run took, and `histories_` has the history of each.
    """

    def __init__(
        self,
        *,
        activation: Any = "step",
        learning_rate: Any = None,
        epochs: int | None = None,
        seed: Any = 0,
        weights: Any = None,
        bias: float | None = None,
        learn_bias: bool = True,
        standardize: bool | None = None,
        shuffle: bool | None = None,
        keep: str | None = None,
        margin: float | None = None,
        class_weight: Any = None,
        start: Model | None = None,
        exact: bool | None = None,
    ) -> None:
        self.activation = activation
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.seed = seed
        self.weights = weights
        self.bias = bias
        self.learn_bias = learn_bias
        self.standardize = standardize
        self.shuffle = shuffle
        self.keep = keep
        self.margin = margin
        self.class_weight = class_weight
        self.start = start
        self.exact = exact

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        inputs, y = validate_data(self, X, y, **_FORMS)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        settings = self.get_params(deep=False) | {"record_weights": False}
        if self.seed is None or isinstance(self.seed, np.random.RandomState):
            settings["seed"] = check_random_state(self.seed).randint(2**31)
        trained = fit(self._dataset(inputs, tuple(classes.tolist()), codes), **settings)
        self.model_ = model = trained.model()
        # A start may know classes that these rows lack.
        self.classes_ = classes if self.start is None else np.array(model.labels)
        self.coef_, self.intercept_ = model.weights, model.bias
        self.histories_ = [run.history for run in trained.best_runs()]
        self.n_iter_ = max(map(len, self.histories_))
        return self

    def decision_function(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """The weighted sums: with more than two classes, one for each class.

        With two classes there is one for each row, shifted so that it is above 0 for the later.
        """
        inputs = self._checked(X)
        sums = self.model_.sums(inputs)
        if len(self.classes_) > 2:
            return sums
        level, direction = registry.activation(self.model_.activations[0]).turning_point or (0, 1)
        scores: NDArray[np.float64] = direction * (sums[:, 0] - level)
        # A tie, or an activation that turns more than once, leaves the sign to the prediction.
        is_later = self.model_.positions(inputs) == 1
        size = np.where(is_later, np.maximum(abs(scores), np.finfo(float).tiny), abs(scores))
        return np.where(is_later, size, -size)

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        inputs = self._checked(X)
        labels: NDArray[Any] = self.classes_[self.model_.positions(inputs)]
        return labels

    @property
    def predict_proba(self) -> Callable[[Any], NDArray[np.float64]]:
        """Rows by classes. It exists where the sums are log-odds: for an average, or sigmoid."""
        if hasattr(self, "model_"):
            possible = self.model_.has_probabilities
        else:
            textbook = any(each is not None for each in (self.weights, self.bias, self.start))
            averages = self.keep == "average" or not (self.keep or textbook)
            possible = self.activation == "sigmoid" or (averages and self.activation != "linear")
        if not possible:
            raise _NoProbabilities(NO_PROBABILITIES)
        return self._predict_proba

    def _predict_proba(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        inputs = self._checked(X)
        return self.model_.probabilities(inputs)

    def _dataset(self, rows: Any, classes: tuple[Any, ...], codes: NDArray[Any]) -> Dataset:
        """Any number of classes passes, since scikit-learn has judged the labels already."""
        if len(classes) == 1 and self.start is None:
            raise InputError(f"y has one class: {one_class(classes[0])}")
        if len(classes) == 1 and self.start:
            classes += (next(label for label in self.start.labels if label != classes[0]),)
        inputs, by_class = as_inputs(as_array(rows, "inputs")), len(classes) > 2
        check_dataset_bytes(inputs.nbytes + len(codes) * len(classes))
        targets = codes[:, None] == (np.arange(len(classes)) if by_class else 1)
        labels = Labels("classes" if by_class else "binary", classes)
        names = tuple(getattr(self, "feature_names_in_", ())) or None
        return Dataset.assembled(
            Schema(inputs.shape[1], targets.shape[1], labels, names), inputs, targets
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _checked(self, rows: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, rows, reset=False, **_FORMS)
