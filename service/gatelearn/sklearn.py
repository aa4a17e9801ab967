"""A scikit-learn estimator on gatelearn's training loop. It needs `gatelearn[sklearn]`."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gatelearn.memory import fit
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.labels import one_class
from gatelearn_core.errors import InputError
from gatelearn_core.models.model import Model

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("gatelearn.sklearn needs scikit-learn; install gatelearn[sklearn]") from error

_FORMS = {"dtype": [np.float64, np.float32, np.uint8], "accept_sparse": "csr"}


class PerceptronClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Perceptrons, one against the rest where there are more than two classes.

    The parameters are gatelearn's settings, with the same defaults. Where one is a sequence, each
    class keeps its best run. `coef_` and `intercept_` apply to the raw inputs, `n_iter_` is the
    most epochs that a kept run took, and `histories_` has the history of each.
    """

    def __init__(
        self,
        *,
        activation: Any = "step",
        learning_rate: Any = None,
        epochs: int = 1000,
        seed: Any = 0,
        weights: Any = None,
        bias: float | None = None,
        learn_bias: bool = True,
        standardize: bool | None = None,
        shuffle: bool | None = None,
        keep: str = "best",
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

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        inputs, y = validate_data(self, X, y, **_FORMS)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) == 1:
            raise InputError(f"y has one class: {one_class(self.classes_.item(0))}")
        # Given as bits, any number of classes passes: scikit-learn has judged the labels already.
        bits = codes if len(self.classes_) == 2 else codes[:, None] == np.arange(len(self.classes_))
        trained = fit(Dataset(inputs, bits), record_weights=False, **self.get_params())
        self._model: Model = trained.model()
        self.coef_, self.intercept_ = self._model.weights, self._model.bias
        self.n_iter_ = max(run.epochs for run in trained.best_runs())
        self.histories_ = [run.history for run in trained.best_runs()]
        return self

    def decision_function(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """The weighted sums: one for each row, or with more than two classes one for each class."""
        inputs = self._checked(X)
        sums = self._model.sums(inputs)
        return sums[:, 0] if len(self.classes_) == 2 else sums

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        inputs = self._checked(X)
        two = len(self.classes_) == 2
        codes = self._model.predict(inputs) if two else self._model.sums(inputs).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[codes]
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _checked(self, rows: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, rows, reset=False, **_FORMS)
