"""A default fit on sparse text, through the scikit-learn estimator, beside LinearSVC on one core.

The documents are made up: words follow Zipf's law, each class prefers half of them a little, and
the counts are weighted by tf-idf. Each time is the best of five turns. The accuracies are on as
many further documents.
"""

from __future__ import annotations

import warnings
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from benchmarks.timing import Result, best_of, one_core
from gatelearn.sklearn import PerceptronClassifier
from tests.tables import documents

SHAPES = [(1500, 24_000, 300), (20_000, 100_000, 150)]  # documents, vocabulary, words in each


def compared(rows: int, width: int, words: int) -> Result:
    counts, labels = documents(2 * rows, width, words, bias=0.15)
    matrix = sparse.csr_matrix(TfidfTransformer().fit_transform(counts))
    matrix = sparse.csr_matrix((matrix.data, matrix.indices.astype(np.int32), matrix.indptr))
    models = LinearSVC(), PerceptronClassifier()
    fits = (partial(model.fit, matrix[:rows], labels[:rows]) for model in models)
    seconds = best_of(*fits)
    theirs, ours = (f"{model.score(matrix[rows:], labels[rows:]):.1%}" for model in models)
    return Result(f"{rows:,} x {width:,}, {ours} right", f"LinearSVC, {theirs} right", *seconds, 3)


def measure() -> list[Result]:
    with one_core(), warnings.catch_warnings(action="ignore"):
        return [compared(*shape) for shape in SHAPES]
