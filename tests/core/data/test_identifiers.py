import numpy as np
import pytest

from gatelearn import Dataset, InputError, fit, load
from gatelearn_core.reading.loading import load_upload


def table(name, values):
    noise = np.random.default_rng(0).normal(size=len(values))
    return {name: list(values), "noise": noise, "y": np.arange(len(values)) % 2}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("rownames", range(1, 41)),
        ("id", [842302, 17, 84300903, 5]),
        ("PassengerId", range(892, 900)),
        ("order_id", [2**60 + n for n in range(5)]),
        ("No.", range(1, 7)),
        ("index", np.random.default_rng(0).permutation(40)[:30]),
        ("Probe", range(1, 101)),
        ("name", ["Ann", "Bo", "Cy", "Di"]),
        ("Day", [f"D{n}" for n in range(1, 15)]),
        ("who", [f"Person {n * 7}" for n in range(30)]),
    ],
)
def test_a_column_that_counts_or_names_the_rows_is_left_out_unless_kept(name, values):
    columns = table(name, values)
    dataset = load(columns)
    assert dataset.features == ["noise"]
    assert f"left out column {name!r}, which only counts or names the rows" in dataset.describe()
    if name != "order_id":
        assert load(columns, keep_columns=name).features[0].startswith(name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", range(1, 201)),
        ("hours", range(100)),
        ("gap (mm)", range(100)),
        ("thickness", range(1, 31)),
        ("built", range(1900, 2020)),
        ("income", np.random.default_rng(0).permutation(10**6)[:200]),
        ("Id", [0.5, 1.25, 2.0, 3.5]),
        ("NO", [12, 48, 31, 7]),
        ("shop_id", [1, 2, 3] * 4),
        ("humid", [71, 80, 65, 90]),
    ],
)
def test_a_measurement_stays_though_no_value_repeats(name, values):
    assert load(table(name, values)).features == [name, "noise"]


@pytest.mark.parametrize("spelling", ["{}mm", "Mar {}, 2020", "EUR {}"])
def test_values_written_as_text_are_not_taken_for_names(spelling):
    with pytest.raises(InputError, match="ignore='a'"):
        load(table("a", [spelling.format(n) for n in range(1, 31)]))


def test_the_only_input_stays():
    assert load({"n": range(1, 11), "one": [1] * 10, "y": [0] * 5 + [1] * 5}).features[0] == "n"


def test_a_counter_needs_no_header_in_a_long_file_or_beside_a_truth_table():
    lines = "".join(f"{n},{n * 7 % 11},{n // 20}\n" for n in range(40))
    assert load_upload("a.csv", lines.encode()).features == ["x1"]
    assert load_upload("a.csv", b"m,a,b,y\n0,0,0,0\n1,0,1,0\n2,1,0,0\n3,1,1,1").is_truth_table


def test_a_frame_beside_its_labels_loses_its_id_but_an_array_nothing():
    columns = table("id", range(40))
    labels = columns.pop("y")
    assert Dataset(columns, labels).features == ["noise"]
    assert Dataset(columns, labels, keep_columns="id").features == ["id", "noise"]
    array = np.column_stack(list(columns.values()))
    assert Dataset(array, labels, missing="drop").features == ["x0", "x1"]


def test_real_ids_are_left_out(data_dir):
    assert "id" not in load(data_dir / "kaggle-wdbc.csv", target="diagnosis").features
    swiss = load(data_dir / "tables" / "SwissLabor.csv")
    assert "rownames" not in swiss.features
    assert fit(swiss, holdout=0.25, epochs=20).holdout_accuracy() < 0.9
