"""Made-up tables that one neuron a class can nearly get right."""

import numpy as np
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import normalize


def noisy(rows=200, width=4, classes=2, seed=0):
    """Inputs of very different scales, and labels that are drawn from a logistic model."""
    generator = np.random.default_rng(seed)
    inputs = generator.normal(size=(rows, width))
    sums = inputs @ generator.normal(size=(width, classes)) * 1.5
    labels = (sums + generator.gumbel(size=sums.shape)).argmax(axis=1)
    labels[:classes] = range(classes)
    return inputs * 10.0 ** (np.arange(width) % 3) + 5, labels


def documents(rows, width, words=40, bias=0.4):
    """Sparse counts, scaled to length 1. Each class prefers half of the common words."""
    generator = np.random.default_rng(0)
    labels = np.arange(rows) % 2
    columns = (width ** generator.random((rows, words))).astype(int) - 1  # as in Zipf's law
    is_telling = generator.random(columns.shape) < bias
    columns = np.where(is_telling, columns - columns % 2 + labels[:, None], columns)
    cells = np.repeat(np.arange(rows), words), columns.ravel()
    counts = sparse.csr_array((np.ones(rows * words), cells), shape=(rows, width))
    return normalize(counts), labels


def write_libsvm(path, matrix, labels):
    indices = (each.astype(np.int32) for each in (matrix.indices, matrix.indptr))
    narrow = sparse.csr_matrix((matrix.data, *indices), matrix.shape)
    dump_svmlight_file(narrow, labels, str(path), zero_based=False)
    return path
