"""The default on real tables, beside scikit-learn's StandardScaler and LogisticRegression.

Each table is split 30 times into three quarters to train on and a quarter to score on, with each
class giving its share. Both get the same rows. The tables are those bundled with scikit-learn, and
the public files in the folder that GATELEARN_TEST_DATA names. A lower log loss is better.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gatelearn
from benchmarks.timing import one_core
from gatelearn.sklearn import PerceptronClassifier

FACTS_HEADER = ["table", "rows x inputs", "classes", "logistic", "ours", "difference"]
FACTS_HEADER += ["its log loss", "ours"]
SPLITS = 30
BUNDLED = ["iris", "wine", "breast_cancer", "digits"]
FILES: dict[str, dict[str, Any]] = {
    "sonar.all-data": {},
    "winequality-red.csv": {},
    "heart_scale": {},
    "hw1_15_train.dat": {},
    "breast-cancer-wisconsin.data": {"ignore": 0, "missing": "drop"},
    "house-votes-84.data": {"target": 0, "missing": "mean"},
}


def tables() -> Iterator[tuple[str, Any, Any]]:
    for name in BUNDLED:
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)
    if folder := os.environ.get("GATELEARN_TEST_DATA"):
        others = {path: {} for path in sorted(Path(folder, "tables").glob("*.csv"))}
        for path, options in (
            {Path(folder, name): each for name, each in FILES.items()} | others
        ).items():
            dataset = gatelearn.load(path, **options)
            targets = dataset.targets
            yield (
                path.name,
                dataset.inputs,
                targets.argmax(axis=1) if targets[0, 1:].size else targets[:, 0],
            )


def scores(inputs: Any, labels: Any) -> Any:
    """The mean accuracy and log loss of the peer, and ours."""
    found = []
    splits = StratifiedShuffleSplit(SPLITS, test_size=0.25, random_state=0)
    for train, test in splits.split(inputs, labels):
        peer = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        for model in (peer, PerceptronClassifier()):
            model.fit(inputs[train], labels[train])
            known = test[np.isin(labels[test], model.classes_)]
            loss = log_loss(
                labels[known], model.predict_proba(inputs[known]), labels=model.classes_
            )
            found.append([100 * model.score(inputs[test], labels[test]), loss])
    return np.reshape(found, (SPLITS, 2, 2)).mean(axis=0)


def facts() -> list[list[str]]:
    rows, results = [], []
    with one_core(), warnings.catch_warnings(action="ignore"):
        for name, inputs, labels in tables():
            results.append(scores(inputs, labels))
            shape = f"{len(inputs):,} x {inputs.shape[1]}"
            rows.append([name, shape, str(len(set(labels))), *_figures(results[-1])])
    return [*rows, ["mean", "", "", *_figures(np.mean(results, axis=0))]]


def _figures(result: Any) -> list[str]:
    (theirs, their_loss), (ours, our_loss) = result
    accuracies = [f"{theirs:.1f}%", f"{ours:.1f}%", f"{ours - theirs:+.1f}"]
    return [*accuracies, f"{their_loss:.3f}", f"{our_loss:.3f}"]
