"""A default fit on real tables, through the scikit-learn estimator, on one core.

The tables are those of the accuracy benchmark, and each side fits three quarters of the rows. The
peers are a StandardScaler with a LogisticRegression, and with a Perceptron. All have their default
settings. Each time is the best of seven turns, and a ratio is the peer's time over ours. The
accuracies are on the other quarter.
"""

from __future__ import annotations

import statistics
import warnings
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import train_test_split as split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.accuracy import tables
from benchmarks.timing import best_of, duration, one_core
from gatelearn.sklearn import PerceptronClassifier

FACTS_HEADER = ["table", "ours", "against logistic", "against Perceptron"]


def facts() -> list[list[str]]:
    rows, ratios, accuracies = [], [], []
    with one_core(), warnings.catch_warnings(action="ignore"):
        for name, inputs, labels in tables():
            train, test, train_labels, test_labels = split(inputs, labels, random_state=0)
            peers = LogisticRegression(), Perceptron()
            models = [PerceptronClassifier(), *(make_pipeline(StandardScaler(), p) for p in peers)]
            fits = (partial(model.fit, train, train_labels) for model in models)
            ours, *theirs = best_of(*fits, repeats=7)
            ratios.append([seconds / ours for seconds in theirs])
            accuracies.append([model.score(test, test_labels) for model in models])
            rows.append([name, duration(ours), *(f"{ratio:.1f}x" for ratio in ratios[-1])])
    means = (f"{statistics.geometric_mean(each):.1f}x" for each in zip(*ratios, strict=True))
    return [
        *rows,
        ["geometric mean", "", *means],
        ["mean accuracy", *(f"{each:.1%}" for each in np.mean(accuracies, axis=0))],
    ]
