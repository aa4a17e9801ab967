"""Icarus, ABC and a plain reader of .th files each confirm the exports of networks."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from gatelearn import Dataset, Gate, InputError, Network, analyze, load, synthesize
from gatelearn.proofs import blif, testbench, th, verilog


def with_its_table(features, gates, outputs, rows=None):
    """A network, and the table that plain Python works out for it."""
    rows = Dataset.rows_of(len(features)) if rows is None else rows
    values = dict(zip(features, rows.T.astype(object), strict=True))
    for gate in gates:
        terms = (values[name] * w for name, w in zip(gate.inputs, gate.weights, strict=True))
        values[gate.name] = (sum(terms, np.zeros(len(rows), object)) >= gate.threshold).astype(int)
        values[gate.name] = values[gate.name].astype(object)
    targets = np.column_stack([values[signal] for signal in outputs.values()]).astype(int)
    dataset = Dataset(rows, targets, features=features, outputs=list(outputs))
    return dataset, Network(dataset.schema, tuple(gates), outputs)


def corner_cases():
    features = ["a[0]", "wire", "b c\n.end", "#g1$0\\", "unused"]
    gates = [
        Gate("g1", ("a[0]", "wire"), (1, 1), 2),
        Gate("module", ("a[0]", "wire", "g1"), (1, 1, -2), 1),
        Gate("not", ("module",), (-1,), 0),
        Gate("one", (), (), 0),
        Gate("zero", (), (), 1),
        Gate("odd", ("b c\n.end", "one", "b c\n.end", "#g1$0\\", "zero"), (2, 1, -3, 0, 5), 1),
        Gate("always", ("wire", "g1"), (-1, 2), -1),
        Gate("never", ("wire", "g1"), (-1, 2), 3),
        Gate("huge", ("wire", "#g1$0\\", "not"), (2**70, -(2**70) - 1, 1), 0),
    ]
    carriers = ["module", "module", "not", "one", "zero", "a[0]", "odd", "always", "never", "huge"]
    names = ["g1", "*/ `x\n", "wire", "输出", "1", "a[0]", "y.1", "y<2>", "y 3", "y_3"]
    return with_its_table(features, gates, dict(zip(names, carriers, strict=True)))


def random_gates(width, count, reach, rows=None):
    generator = np.random.default_rng(width)
    features, gates = [f"x{at}" for at in range(width)], []
    for number in range(count):
        inputs = (*features, *(gate.name for gate in gates))
        weights = generator.integers(-reach, reach + 1, len(inputs)).tolist()
        gates.append(Gate(f"g{number}", inputs, tuple(weights), sum(weights) // 2))
    return with_its_table(features, gates, {f"y{g.name}": g.name for g in gates}, rows)


def synthesized(reference, **limits):
    return load(reference), synthesize(reference, **limits)


CASES = {
    "corner cases": corner_cases,
    "narrow gates": lambda: random_gates(5, 3, 4),
    "wide gates": lambda: random_gates(10, 4, 300),
    "parity": lambda: synthesized("xor:5"),
    "every function of two": lambda: synthesized("all:2"),
}
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@pytest.fixture
def is_equivalent(tmp_path):
    if not shutil.which("berkeley-abc"):
        pytest.skip("install berkeley-abc to prove exported circuits equivalent")

    def is_equivalent(text, dataset):
        (tmp_path / "ours.blif").write_text(text, "ascii")
        rows = (
            " ".join("".join(str(int(bit)) for bit in part) for part in row)
            for row in zip(dataset.inputs, dataset.targets, strict=True)
        )
        heading = [f".i {len(dataset.features)}", f".o {len(dataset.outputs)}"]
        (tmp_path / "table.pla").write_text("\n".join([*heading, *rows, ".e\n"]))
        command = ["berkeley-abc", "-s", "-q", "cec -n table.pla ours.blif"]
        said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
        assert "Networks are" in said, said
        return "Networks are equivalent" in said

    return is_equivalent


@each_case
def test_icarus_passes_every_row(simulate, case):
    dataset, network = case()
    run = simulate(verilog(dataset, network), testbench(dataset, network))
    assert run.returncode == 0 and f"PASS: {len(dataset.inputs)} rows" in run.stdout


@each_case
def test_abc_proves_the_blif_equivalent(is_equivalent, case):
    dataset, network = case()
    assert is_equivalent(blif(dataset, network), dataset)


def test_abc_tells_a_wrong_blif(is_equivalent):
    assert is_equivalent(blif("majority:11", analyze("majority:11")), load("majority:11"))
    assert not is_equivalent(blif("majority:11", analyze("majority:11")), load("at-least:5,11"))


def run_gate_list(text, rows):
    heading, model, inputs, outputs, *lines = [line.split() for line in text.splitlines()]
    assert heading[:4] == ["Threshold", "logic", "gate", "list"]
    assert (model[0], inputs[0], outputs[0]) == (".model", ".input", ".output")
    gates = {
        signals[-1]: (signals[1:-1], list(map(int, numbers)))
        for signals, numbers in zip(lines[::2], lines[1::2], strict=True)
    }
    assert list(gates)[: len(outputs) - 1] == outputs[1:]
    assert all(gates[output][1] == [1, 1] for output in outputs[1:])
    assert [*inputs[1:], *gates] == [str(at + 1) for at in range(rows.shape[1] + len(gates))]

    def value(signal):
        if signal not in gates:
            return rows[:, int(signal) - 1].astype(object)
        sources, (*weights, threshold) = gates[signal]
        total = sum(w * value(source) for w, source in zip(weights, sources, strict=True))
        return (total >= threshold).astype(int).astype(object)

    return np.column_stack([value(output) for output in outputs[1:]])


@each_case
def test_the_gate_list_computes_the_table(case):
    dataset, network = case()
    assert (run_gate_list(th(dataset, network), dataset.inputs) == dataset.targets).all()


def test_an_analysis_has_a_gate_list_of_its_separable_outputs():
    dataset, verdicts = load("all:2"), analyze("all:2")
    kept = dataset.targets[:, [verdict.separable for verdict in verdicts]]
    assert (run_gate_list(th(dataset, verdicts), dataset.inputs) == kept).all()


def test_the_blif_of_a_very_wide_gate_stays_small():
    rows = np.random.default_rng(0).integers(2, size=(20, 100))
    assert len(blif(*random_gates(100, 1, 2000, rows)).splitlines()) < 6000


def test_blif_keeps_the_names_that_it_can_and_a_node_for_each_narrow_gate():
    assert ".inputs a[0] wire b_c_end g1_0 unused\n" in blif(*corner_cases())
    assert blif(*random_gates(5, 3, 4)).count(".names") == 3 + 3


@pytest.mark.parametrize("write", [verilog, testbench, blif, th])
def test_a_wrong_network_is_not_exported(write):
    dataset, network = random_gates(5, 3, 4)
    wrong = replace(network.gates[0], threshold=network.gates[0].threshold + 3)
    for table, design in [
        (dataset, replace(network, gates=(wrong, *network.gates[1:]))),
        ("xor:5", network),
    ]:
        with pytest.raises(InputError, match="does not compute this dataset"):
            write(table, design)
    with pytest.raises(InputError, match="cannot name a module"):
        write(dataset, network, module="a\n.end")
