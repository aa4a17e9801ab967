import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

import gatelearn
from gatelearn import Dataset, InputError, LimitError
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.settings import Settings

GATE = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.mark.parametrize("kind", [np.uint8, np.float32, np.float64, bool])
def test_a_fitting_array_is_shared_and_stays_writable_for_its_owner(kind):
    inputs, labels = np.array(GATE, kind), np.array([[0, 1], [0, 1], [0, 1], [1, 0]], bool)
    dataset = Dataset(inputs, labels, cares=labels)
    assert np.shares_memory(dataset.inputs, inputs)
    assert inputs.flags.writeable and labels.flags.writeable
    assert not any(
        each.flags.writeable for each in (dataset.inputs, dataset.targets, dataset.cares)
    )


@pytest.mark.parametrize(
    ("inputs", "kind"),
    [
        (GATE, np.uint8),
        (np.array(GATE) - 1, np.float64),
        (np.array(GATE) * 256, np.float64),
        (np.array(GATE, ">f8"), np.float64),
        (np.array(GATE, np.float16), np.float64),
        (np.asfortranarray(GATE, np.float32), np.float32),
        (np.frombuffer(b"x" + np.array(GATE, float).tobytes(), offset=1).reshape(4, 2), np.float64),
        (pd.DataFrame(GATE) / 2, np.float64),
        (pl.DataFrame(np.array(GATE, np.float32) / 3), np.float32),
    ],
)
def test_other_inputs_keep_their_values_in_a_form_that_the_loop_reads(inputs, kind):
    made = Dataset(inputs, [0, 0, 0, 1]).inputs
    assert made.dtype == kind and made.flags.c_contiguous and made.flags.aligned
    assert made.tolist() == np.asarray(inputs).tolist()


def test_a_sparse_matrix_is_filled_out():
    assert Dataset(scipy.sparse.csr_array(GATE), [0, 0, 0, 1]).inputs.tolist() == GATE


@pytest.mark.parametrize(
    ("inputs", "labels", "message"),
    [
        ([[0, 1], [2, np.nan]], [0, 1], "row 1, column 1 .* nan"),
        ([[0, 1], [-np.inf, 0]], [0, 1], "row 1, column 0 .* -inf"),
        (np.ma.array([[0, 1], [2, 3]], mask=[[0, 1], [0, 0]]), [0, 1], "row 0, column 1"),
        ([[0, 1], [2, None]], [0, 1], "row 1 .*column 1 .*missing"),
        ([[0, 1], [2, 3], [4, "5x"]], [0, 1, 1], "row 2 .*column 1 .*'5x'"),
        ([[0, 1], [1]], [0, 1], "row 1 of the inputs has 1 value"),
        ([], [], "no rows"),
        ([1, 2], [0, 1], "give rows of values"),
        (GATE, [0, 1], "4 rows but 2 labels"),
        (GATE, [0, 1, np.nan, 1], "label of row 2 is nan"),
        (GATE, ["a", "b", np.nan, "a"], "label of row 2 is nan"),
        (GATE, ["a", "b", None, "a"], "label of row 2 is None"),
        (GATE, ["a", "b", "\ud800", "a"], "not printable"),
        (GATE, [[0, 1], [1, 1], [2, 0], [0, 0]], "row 2, column 0 of the labels is 2"),
        (GATE, ["yes"] * 4, "all 'yes'"),
        ([[0.5], [2]], [1, 1], "all 1"),
        (np.arange(50.0)[:, None], np.sin(np.arange(50)), "continuous"),
    ],
)
def test_bad_rows_are_named_in_one_line(inputs, labels, message):
    with pytest.raises(InputError, match=message) as caught:
        Dataset(inputs, labels)
    assert "\n" not in str(caught.value)


def test_huge_finite_inputs_are_accepted():
    assert Dataset([[1e308, -1e308], [1e308, 1e308]], [0, 1]).inputs[0, 1] == -1e308


@pytest.mark.parametrize(("false", "true"), [(0, 1), (-1, 1), (2, 4), ("no", "Yes"), (0.5, 1.5)])
def test_the_later_of_two_labels_is_true(false, true):
    dataset = Dataset(GATE, [true, false, false, true])
    assert dataset.targets.ravel().tolist() == [True, False, False, True]
    assert dataset.labels.values == (false, true)


def test_grades_are_classes_with_an_output_each():
    grades = np.arange(60) % 6 + 3
    dataset = Dataset(np.arange(60)[:, None], grades)
    assert dataset.outputs == ["3", "4", "5", "6", "7", "8"]
    assert (dataset.targets.argmax(axis=1) + 3 == grades).all()


@pytest.mark.parametrize(("labels", "positive"), [("4565", 5), ([4, 5, 6, 5], "5"), ("ABCB", "b")])
def test_positive_matches_however_it_is_spelt(labels, positive):
    dataset = Dataset(GATE, list(labels), positive=positive)
    assert dataset.targets.tolist() == [[False], [True], [False], [True]]


def test_an_unknown_positive_lists_the_labels():
    with pytest.raises(InputError, match="choose from 'a', 'b'"):
        Dataset(GATE, list("abab"), positive="c")


def test_a_function_is_called_on_the_rows_in_textbook_order():
    dataset = Dataset.from_function(lambda x0, x1: x0 and not x1, 2)
    assert dataset.inputs.tolist() == GATE
    assert dataset.targets.ravel().tolist() == [0, 0, 1, 0]
    with pytest.raises(LimitError):
        Dataset.from_function(max, 64)


def test_a_truth_table_is_known_in_any_order():
    assert Dataset(np.array(GATE[::-1], float), [0, 0, 0, 1]).is_truth_table
    assert not Dataset([*GATE[:3], [0, 0]], [0, 0, 0, 1]).is_truth_table
    late = np.zeros((200_000, 2))
    late[-1, -1] = 0.5
    assert not Dataset(late, np.arange(200_000) % 2).is_binary


def test_one_column_of_cares_serves_every_output():
    dataset = Dataset(GATE, GATE, cares=[1, 0, 1, 1])
    assert dataset.has_dont_cares and dataset.cares[1].tolist() == [False, False]
    assert not Dataset(GATE, GATE, cares=[1, 1, 1, 1]).has_dont_cares


def test_dropping_a_row_drops_its_label_and_cares():
    rows = [[1, 2], [np.nan, 3], [4, 5], [6, 7], [8, 9]]
    dataset = Dataset(rows, ["a", "c", "b", None, "a"], cares=[1, 1, 0, 1, 1], missing="drop")
    assert dataset.inputs.tolist() == [[1, 2], [4, 5], [8, 9]]
    assert dataset.targets.ravel().tolist() == [0, 1, 0]
    assert dataset.cares.ravel().tolist() == [1, 0, 1]


def test_refilling_takes_the_means_of_the_seen_rows_alone():
    rows = [[1, "a"], [3, "b"], [None, None], [101, "b"]]
    dataset = Dataset(rows, [0, 1, 0, 1], missing="mean")
    refilled = dataset.refilled(np.array([True, True, True, False]))
    assert dataset.inputs[2].tolist() == pytest.approx([35, 2 / 3])
    assert refilled.inputs[2].tolist() == list(refilled.schema.fill) == [2, 0.5]
    whole = Dataset(GATE, [0, 1, 0, 1], missing="mean")
    assert whole.refilled(np.ones(4, bool)) is whole


def test_held_out_rows_do_not_change_the_model():
    random = np.random.default_rng(0)
    inputs, labels = random.normal(size=(50, 3)), random.integers(2, size=50)
    inputs[::4, 1] = np.nan
    first = gatelearn.fit(Dataset(inputs, labels, missing="mean"), holdout=0.2, epochs=5)
    inputs[held_out_rows(first.dataset, Settings(holdout=0.2))] *= 1000
    second = gatelearn.fit(Dataset(inputs, labels, missing="mean"), holdout=0.2, epochs=5)
    assert first.model().to_json() == second.model().to_json()


def test_arrays_and_gates_need_no_data_frame_library():
    script = (
        "import sys, gatelearn; gatelearn.load('and'); gatelearn.Dataset([[0], [2]], ['a', 'b']);"
        "print({'polars', 'pandas', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
