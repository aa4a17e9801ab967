import json
from collections import Counter

import numpy as np
import pytest
from sklearn.linear_model import Perceptron

from gatelearn import fit, load


@pytest.fixture(scope="module")
def expected(data_dir):
    return json.loads((data_dir / "expected.json").read_text())


@pytest.fixture(scope="module")
def tables(data_dir, expected):
    def dataset(name, reading):
        ignore = reading.get("dropped_columns") if "id dropped" in reading["how"] else ()
        missing = "drop" if "?" in reading["how"] else None
        return load(
            data_dir / name, target=reading.get("label_column"), ignore=ignore, missing=missing
        )

    found = [
        (dataset(name, reading), reading)
        for name, entry in expected.items()
        for reading in entry.get("readings", [])
    ]
    assert found
    return found


def classes_of(dataset):
    targets = dataset.targets
    codes = targets.argmax(axis=1) if targets.shape[1] > 1 else targets[:, 0].astype(int)
    return np.array(dataset.labels.values)[codes]


def test_every_table_reads_as_expected(tables):
    for dataset, reading in tables:
        counts = {label.lstrip("+"): count for label, count in reading["class_counts"].items()}
        assert dataset.inputs.shape == (reading["rows"], reading["features"]), dataset.name
        assert Counter(classes_of(dataset).astype(str)) == counts, dataset.name


def test_every_logic_file_reads_as_expected(data_dir, expected):
    circuits = {name: entry for name, entry in expected.items() if "outputs" in entry}
    assert circuits
    for name, entry in circuits.items():
        dataset = load(data_dir / name)
        on, off = (
            (dataset.targets & dataset.cares).sum(0),
            (~dataset.targets & dataset.cares).sum(0),
        )
        assert len(dataset.features) == entry["inputs"], name
        assert on.tolist() == [output["on"] for output in entry["outputs"]], name
        assert off.tolist() == [output["off"] for output in entry["outputs"]], name


def test_default_accuracy_is_at_least_that_of_scikit_learn(data_dir, tables):
    for dataset, _ in tables:
        labels, model = classes_of(dataset), fit(dataset).model()
        accuracy = (model.predict(dataset.inputs) == labels).mean()
        assert accuracy == model.score(dataset) == model.score(data_dir / dataset.name)
        assert accuracy >= Perceptron().fit(dataset.inputs, labels).score(dataset.inputs, labels)


def test_the_published_solution_of_the_homework(data_dir):
    plain = {"weights": 0, "bias": 0, "learning_rate": 1, "shuffle": False, "standardize": False}
    run = fit(data_dir / "hw1_15_train.dat", **plain).runs[0]
    assert (run.history.errors.sum(), run.bias) == (45, -3)
    assert list(run.weights) == pytest.approx([3.0841436, -1.583081, 2.391305, 4.5287635])
