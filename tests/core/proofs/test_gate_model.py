import numpy as np
import pytest

from gatelearn import Dataset, InputError, Model, analyze, load
from gatelearn.proofs import gate_model


def test_a_gate_predicts_like_any_model_after_saving(tmp_path):
    gate_model("majority:5", analyze("majority:5")).save(tmp_path / "gate.json")
    model = Model.load(tmp_path / "gate.json")
    assert (model.activations, model.bias.tolist()) == (("heaviside",), [-3])
    assert model.predict([[1, 1, 1, 0, 0], [1, 0, 0, 0, 1]]).tolist() == [1, 0]


@pytest.mark.parametrize(
    "inputs",
    [
        [[0.1, 5], [0.2, 7], [0.4, 5], [0.3, 4]],
        [[0], [1], [1 + 2**-52], [5]],
        [[-1e308, 0], [0, -1e308], [1e308, 1e308], [1e308, 1e307]],
        [[1e-300, 0], [0, 1e10], [3e-300, 0], [1e-300, 1e10]],
    ],
)
def test_a_table_gets_a_model_in_its_own_labels(inputs):
    dataset = Dataset(inputs, labels := ["no", "no", "yes", "yes"])
    assert gate_model(dataset, analyze(dataset)).predict(inputs).tolist() == labels


def test_a_gap_that_floats_cannot_keep_is_refused():
    generator = np.random.default_rng(0)
    flat = generator.normal(size=(30, 2)) @ generator.normal(size=(2, 30))
    dataset = Dataset(flat, np.arange(30) % 2)
    with pytest.raises(InputError, match="too close for floats"):
        gate_model(dataset, analyze(dataset))


@pytest.mark.parametrize("separable", [1, 2])
def test_a_circuit_keeps_its_separable_outputs(tmp_path, separable):
    bits = np.array([[0, 0, 0], [1, 0, 1], [1, 0, 1], [0, 1, 1]])[:, : 1 + separable]
    dataset = Dataset.from_outputs(bits, outputs=["sum", "carry", "any"][: 1 + separable])
    gate_model(dataset, analyze(dataset)).save(tmp_path / "gate.json")
    model = Model.load(tmp_path / "gate.json")
    assert model.outputs == dataset.outputs[1:]
    assert model.predict(dataset.inputs).reshape(4, -1).tolist() == bits[:, 1:].tolist()


def test_a_classifier_needs_every_class():
    line = Dataset([[1], [2], [3]], ["a", "b", "c"])
    with pytest.raises(InputError, match="found for 'b'"):
        gate_model(line, analyze(line))
    triangle = Dataset([[0, 0], [2, 0], [0, 2]], ["a", "b", "c"])
    assert gate_model(triangle, analyze(triangle)).score(triangle) == 1


def test_verdicts_of_another_dataset_are_refused():
    with pytest.raises(InputError, match="does not hold"):
        gate_model("or", analyze("and"))


def test_sonar_gets_a_perfect_model(data_dir):
    sonar = load(data_dir / "sonar.all-data")
    assert gate_model(sonar, analyze(sonar)).score(sonar) == 1
