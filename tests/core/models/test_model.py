import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatelearn import Dataset, InputError, Model, fit, load

GATE = [[0, 0], [0, 1], [1, 0], [1, 1]]
FRUIT = {
    "size": [1.0, 2, 8, 9, 1, 9],
    "hue": ["red", "green", "red", "blue", "blue", "green"],
    "kind": ["cherry", "grape", "apple", "melon", "grape", "melon"],
}


@pytest.fixture(scope="module")
def fruit():
    return fit(load(FRUIT)).model()


@pytest.fixture
def write(tmp_path):
    def file(text, name="rows.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return file


@pytest.mark.parametrize(("false", "true"), [(0, 1), (-1, 1), (2, 4), ("no", "yes")])
def test_answers_come_in_the_users_labels(false, true):
    labels = [false, false, false, true]
    model = fit(Dataset(GATE, labels)).model()
    assert model.predict(GATE).tolist() == labels
    assert model.weights.tolist() == fit("and").model().weights.tolist()


@pytest.mark.parametrize("outputs", [[1, 0], [0, 0, 0, 0], [1, 1, 1, 1]])
def test_not_and_constant_tables_are_learned(outputs):
    assert fit(outputs).model().predict(load(outputs)).tolist() == outputs


def test_a_circuit_answers_every_output_and_dont_cares_do_not_count():
    outputs = np.array([[0, 0], [0, 1], [0, 1], [1, 1]])
    model = fit(Dataset(GATE, outputs, outputs=["all", "any"])).model()
    assert model.predict(GATE).tolist() == outputs.tolist()
    wrong = outputs ^ [[1, 0], [0, 0], [0, 0], [0, 0]]
    assert model.score(Dataset(GATE, wrong[:, ::-1], outputs=["any", "all"])) == 7 / 8
    assert model.score(Dataset(GATE, wrong, cares=wrong == outputs, outputs=["all", "any"])) == 1
    assert model.score({"x1": [0, 1], "any": [0, 1], "x0": [0, 0], "all": [0, 1]}) == 3 / 4


def test_the_strongest_output_wins_even_where_none_fires():
    schema = Dataset([[0], [1], [2]], ["a", "b", "c"]).schema
    model = Model(schema, ["step"] * 3, [[0], [1], [0]], [-3, -5, -4])
    assert model.predict([[0], [4]]).tolist() == ["a", "b"]
    assert model.sums([[4]]).tolist() == [[-3, -1, -4]]


def test_one_class_against_the_rest_scores_on_the_whole_table():
    model = fit(load(FRUIT, positive="melon")).model()
    assert model.predict(FRUIT).tolist()[2:4] == ["not melon", "melon"]
    assert model.score(FRUIT) == model.score(load(FRUIT)) == 1


def test_columns_are_matched_by_name_in_any_order_and_case(fruit, write):
    shuffled = {"note": list("abcdef"), "HUE": FRUIT["hue"], "Size": FRUIT["size"]}
    for rows in (
        pd.DataFrame(shuffled),
        pl.DataFrame(shuffled).to_dicts(),
        write(pl.DataFrame(shuffled).write_csv()),
        list(zip(FRUIT["size"], FRUIT["hue"], strict=True)),
        load(FRUIT).inputs,
        load(shuffled | {"y": [0, 1] * 3}, ignore="note"),
    ):
        assert fruit.predict(rows).tolist() == FRUIT["kind"]


def test_rows_with_fewer_categories_and_classes_are_coded_as_in_training(fruit, write):
    assert fruit.score(load({name: column[:2] for name, column in FRUIT.items()})) == 1
    assert fruit.score(write("kind,hue,size\nMelon,BLUE,9\nmelon,red,1\n")) == 0.5
    assert (
        fruit.predict(write("9,blue\n")).tolist()
        == fruit.predict([9, "blue"]).tolist()
        == ["melon"]
    )
    assert fruit.predict(write("size,hue\n")).tolist() == fruit.predict([]).tolist() == []


def test_a_file_without_a_header_may_keep_or_lack_its_other_columns(write):
    model = fit(
        load(write("7,no,0,0\n8,no,0,1\n9,no,1,0\n5,yes,1,1\n"), target=1, ignore=0)
    ).model()
    for rows in ("1,?,1,1\n2,?,1,0\n", "1,1,1\n2,1,0\n", "1,1\n1,0\n"):
        assert model.predict(write(rows)).tolist() == ["yes", "no"]
    assert model.score(write("1,yes,1,1\n2,yes,1,0\n")) == 0.5


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"size": [1]}, "needs the column.* 'hue'"),
        ({"size": [1], "hue": ["gren"]}, "row 0 .*'hue' is 'gren'.*did you mean 'green'"),
        ({"size": ["1x"], "hue": ["red"]}, "row 0 .*'size' is '1x'"),
        ({"size": [1, None], "hue": ["red", "red"]}, "row 1 .*'size' is missing"),
        ([[1, "red", "apple"]], "3 values, but the model needs 2"),
        ([[1, 0, 0, 1], [np.inf, 0, 0, 1]], "row 1, column 0 .* inf"),
        (np.zeros((1, 2, 2)), "give rows of values"),
    ],
)
def test_rows_that_do_not_fit_are_named(fruit, rows, message):
    with pytest.raises(InputError, match=message):
        fruit.predict(rows)


def test_scoring_needs_known_labels(fruit):
    with pytest.raises(InputError, match="'kiwi' was not in the training data"):
        fruit.score(FRUIT | {"kind": ["kiwi"] * 6})
    renamed = {"truth": FRUIT["kind"], "size": FRUIT["size"], "hue": FRUIT["hue"]}
    with pytest.raises(InputError, match="target"):
        fruit.score(renamed)
    assert fruit.score(renamed, target="truth") == 1


def test_a_missing_cell_gets_the_training_mean():
    model = fit(load({"a": [0, 2, 10, None], "y": [0, 0, 1, 0]}, missing="mean")).model()
    other = load({"a": [None, 50, 70], "y": [0, 1, 1]}, missing="mean")
    for rows in ([[np.nan]], {"a": ["?"]}, other):
        assert model.sums(rows)[0] == model.sums([[4]])[0]


def test_libsvm_rows_are_padded_and_never_shift(write):
    model = fit(write("1 1:1 3:2\n-1 2:1 3:1\n-1 2:3\n", "train")).model()
    assert (model.sums(write("1 2:5\n0\n", "test")) == model.sums([[0, 5, 0], [0, 0, 0]])).all()
    assert model.sums(write("2:5 9:1\n", "test")) == model.sums([[0, 5, 0]])
    assert model.score(load(write("1 1:1\n-1 2:3\n", "test"))) == 1
    with pytest.raises(InputError, match="start at 0"):
        model.predict(write("1 0:1\n", "test"))
    from_zero = fit(write("1 0:1 2:2\n-1 1:1\n", "train")).model()
    assert from_zero.sums(write("1 1:5\n", "test")) == from_zero.sums([[0, 5, 0]])


@given(st.integers(0, 99), st.sampled_from([1, 3, 20, 37]), st.sampled_from([2, 3]))
def test_answers_are_the_same_row_by_row_in_a_batch_and_after_saving(seed, width, classes):
    inputs = np.random.default_rng(seed).integers(-3, 4, (12, width)) / 10
    dataset = Dataset(inputs, np.arange(12) % classes)
    trained = fit(dataset, epochs=3, weights=0, bias=0)
    model = trained.model()
    batch = model.predict(inputs).tolist()
    assert [model.predict([row])[0] for row in inputs.tolist()] == batch
    for again in (Model.from_json(model.to_json()), pickle.loads(pickle.dumps(model))):
        assert again.sums(inputs).tobytes() == model.sums(inputs).tobytes()
    assert classes > 2 or model.score(dataset) == trained.runs[0].accuracy


def test_a_frame_of_numbers_gets_the_sums_of_its_rows():
    inputs = np.random.default_rng(0).normal(size=(5000, 20))
    frame = pd.DataFrame(np.asfortranarray(inputs)).add_prefix("c")
    model = fit(Dataset(frame, inputs[:, 0] > 0), epochs=1).model()
    for rows in (frame, frame[frame.columns[::-1]], pl.from_pandas(frame)):
        assert np.array_equal(model.sums(rows), model.sums(inputs))
    frame.iloc[4000, 3] = np.nan
    with pytest.raises(InputError, match="row 4000, column 3"):
        model.predict(frame)


def test_the_model_file_is_versioned_json(fruit, tmp_path):
    path = tmp_path / "model.json"
    fruit.save(path)
    assert Model.load(path).predict(FRUIT).tolist() == FRUIT["kind"]
    saved = json.loads(path.read_text())
    for change, message in (
        ({"version": 3}, "upgrade"),
        ({"format": "other"}, "not a gatelearn model"),
        ({"weights": [[1.0], [1.0, 2.0]]}, "equally long"),
        ({"bias": [0.0]}, "do not fit"),
        ({"bias": [float("nan")] * 4}, "damaged"),
        ({"schema": saved["schema"] | {"feature_count": 3}}, "3 features"),
    ):
        path.write_text(json.dumps(saved | change))
        with pytest.raises(InputError, match=message):
            Model.load(path)


def test_the_callers_weights_are_left_alone():
    weights = np.array([[1.0, 1.0]])
    model = Model(load("and").schema, ["step"], weights, [-1.5])
    weights[:] = 0
    assert model.predict(GATE).tolist() == [0, 0, 0, 1]
