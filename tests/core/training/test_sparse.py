"""Sparse rows go through the same rule as dense ones, and are never written out."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import gatelearn
from gatelearn import Dataset, InputError, LimitError, fit
from gatelearn.sklearn import PerceptronClassifier
from gatelearn_core.data import dataset_bytes
from tests.sameness import same_runs
from tests.tables import documents, write_libsvm


@given(
    st.sampled_from([3, 16, 17, 32, 90]),
    st.integers(0, 99),
    st.fixed_dictionaries(
        {
            "keep": st.sampled_from(["best", "last"]),
            "shuffle": st.booleans(),
            "holdout": st.sampled_from([0, 0.3]),
            "margin": st.sampled_from([0, 0.25]),
            "weights": st.sampled_from([-1, 0]),
        }
    ),
)
def test_sparse_rows_train_as_dense_ones_do(width, seed, settings):
    # In eighths, no sum is rounded, whatever its order.
    matrix = (sparse.random_array((60, width), density=0.3, rng=seed) * 8).ceil() / 8
    labels, options = np.arange(60) % 3, settings | {"epochs": 4, "standardize": False}
    options |= {"bias": 0, "learning_rate": 0.5, "exact": False}
    trained, dense = fit(matrix, labels, **options), fit(matrix.toarray(), labels, **options)
    assert trained.dataset.is_sparse and same_runs(trained, dense)
    assert np.array_equal(trained.model().sums(matrix), dense.model().sums(matrix.toarray()))


def test_a_matrix_that_could_never_be_written_out_is_learned_scored_and_stored():
    matrix, labels = documents(3000, 200_000)
    trained = fit(matrix, labels, holdout=0.2)
    assert trained.settings["standardize"] is False and trained.holdout_accuracy() > 0.85
    model, dataset = trained.model(), trained.dataset
    assert model.score(dataset) == (model.predict(matrix) == labels).mean()
    assert model.probabilities(matrix[:3]).shape == (3, 2)
    again = dataset_bytes.decode(dataset_bytes.encode(dataset))
    assert np.array_equal(model.sums(again), model.sums(matrix))
    assert fit(matrix[:50], labels[:50], start=model, epochs=1).accuracy() > 0.9
    with pytest.raises(LimitError, match="needs every cell"):
        gatelearn.analyze(dataset)


def test_the_estimator_takes_any_sparse_format():
    matrix, labels = documents(200, 500)
    expected = fit(matrix, labels).model()
    for form in matrix, matrix.tocoo(), sparse.csc_matrix(matrix):
        estimator = PerceptronClassifier().fit(form, labels)
        assert np.array_equal(estimator.coef_, expected.weights)
        assert np.array_equal(estimator.predict(form), expected.predict(matrix))


def test_repeated_and_unsorted_cells_add_up():
    matrix = sparse.csr_array(([1, 1, 1], [20, 3, 20], [0, 3, 3]), shape=(2, 30))
    dataset = Dataset(matrix, [0, 1])
    assert np.array_equal(dataset.inputs, matrix.toarray()) and not dataset.is_binary
    model = fit(dataset).model()
    assert model.sums(matrix) == pytest.approx(model.sums(matrix.toarray()))
    assert matrix.indices.tolist() == [20, 3, 20]


def test_bad_sparse_rows_are_refused():
    matrix, labels = documents(20, 100)
    model = fit(matrix, labels).model()
    with pytest.raises(InputError, match="have 99 inputs, but the model needs 100"):
        model.predict(matrix[:, :99])
    matrix.data[matrix.indptr[7]] = np.nan
    with pytest.raises(InputError, match=f"row 7, column {matrix.indices[matrix.indptr[7]]} "):
        Dataset(matrix, labels)
    matrix.indices[-1] = 100
    with pytest.raises(InputError, match="wrong indices"):
        model.predict(matrix)


@given(st.integers(0, 2000), st.integers(1, 255))
def test_damaged_bytes_are_refused_or_safe_to_train_on(at, flip):
    encoded = bytearray(b"".join(dataset_bytes.encode(Dataset(*documents(6, 40)))))
    encoded[at % len(encoded)] ^= flip
    try:
        rows = dataset_bytes.decode([bytes(encoded)]).matrix
    except InputError:
        return
    assert rows.starts[-1] == len(rows.columns) and (np.diff(rows.starts) >= 0).all()
    assert 0 <= rows.columns.min() <= rows.columns.max() < rows.width


def test_a_libsvm_file_stays_sparse_and_later_files_line_up(tmp_path):
    matrix, labels = documents(2000, 150_000)
    path = write_libsvm(tmp_path / "train.svm", matrix, labels)
    model, expected = fit(path).model(), fit(matrix, labels).model().predict(matrix)
    assert model.predict(path).tolist() == expected.tolist()
    assert model.score(path) == model.score(gatelearn.load(path)) == (expected == labels).mean()
    for text in "1 1:2\n", "1 1:2 999999:5\n":
        (path := tmp_path / "new.svm").write_text(text)
        assert model.sums(path).item() == 2 * model.weights[0, 0] + model.bias[0]


def test_a_small_libsvm_file_has_proofs_and_figures(tmp_path):
    (path := tmp_path / "xor.svm").write_text("0\n1 1:1\n1 40:1\n0 1:1 40:1\n")
    trained = fit(path, weights=0, bias=0, epochs=5)
    assert trained.dataset.is_sparse and not gatelearn.load(path, sparse=False).is_sparse
    assert trained.verdict().witness and "weights" in trained.plot()
    assert same_runs(trained, fit(gatelearn.load(path, sparse=False), weights=0, bias=0, epochs=5))


def test_a_wide_one_hot_column_is_sparse_and_its_numbers_are_standardized():
    generator = np.random.default_rng(0)
    towns, ages = generator.integers(0, 1000, 20_000), generator.normal(5e4, 1e3, 20_000)
    labels = (ages - 5e4) / 1e3 + 2 * (towns % 2) > 1
    table = {"town": [f"t{town}" for town in towns], "age": ages, "buys": labels}
    trained = fit(table, holdout=0.2)
    assert trained.dataset.is_sparse and trained.holdout_accuracy() > 0.9
    model = trained.model()
    few = {name: cells[:9] for name, cells in table.items()}
    assert model.sums(table)[:9] == pytest.approx(model.sums(few))
