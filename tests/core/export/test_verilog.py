import numpy as np
import pytest

from gatelearn import Dataset, InputError, analyze, load
from gatelearn.proofs import testbench, verilog
from gatelearn_core.export.identifiers import KEYWORDS, identifiers


def exported(dataset, **options):
    verdicts = analyze(dataset)
    return verilog(dataset, verdicts, **options), testbench(dataset, verdicts, **options)


def passes(run, dataset):
    return run.returncode == 0 and f"PASS: {len(load(dataset).inputs)} rows" in run.stdout


@pytest.mark.parametrize(
    "gate", ["not", "table:0x2", "majority:5", "comparator:4", "all:3", "random-threshold:13"]
)
def test_exported_gates_pass_every_row(simulate, gate):
    assert passes(simulate(*exported(gate)), gate)


def test_listed_rows_of_very_many_inputs_pass(simulate):
    rows = np.random.default_rng(0).integers(2, size=(12, 1100))
    dataset = Dataset(rows.astype(float), np.arange(12) % 2)
    assert passes(simulate(*exported(dataset, module="wide")), dataset)


def test_circuit_files_pass(simulate, data_dir):
    for name in ["bw.pla", "dekoder.pla", "newxcpla1.pla", "ex16.truth", "ex30.train.pla"]:
        assert passes(simulate(*exported(data_dir / name)), data_dir / name), name


def test_a_wrong_gate_fails_and_names_its_rows(simulate):
    run = simulate(exported("at-least:2,5")[0], exported("majority:5")[1])
    assert run.returncode != 0
    assert "row 3, inputs 00011: output 0 is 1, not 0" in run.stdout
    assert "FAIL: 10 wrong" in run.stdout


def test_an_undriven_output_fails(simulate):
    gate, bench = exported("and")
    assert simulate(gate.replace("assign", "// assign"), bench).returncode != 0


def test_either_value_passes_on_a_dont_care(simulate):
    dataset = Dataset.from_outputs([0, 0, 1, 1], cares=[1, 0, 0, 1])
    for gate in ("and", "or"):
        assert passes(simulate(exported(gate)[0], exported(dataset)[1]), dataset)


@pytest.mark.parametrize("standard", ["2001", "2012"])
def test_any_names_compile(simulate, standard):
    names = [
        "a b",
        "a_b",
        "a-b",
        "2x",
        "größe",
        "输入",
        "*/ `x",
        '"\n$stop;',
        "x",
        "dut",
        "v" * 2000,
    ]
    names += sorted(KEYWORDS)
    rows = np.eye(len(names))[:4]
    dataset = Dataset(
        np.vstack([rows, rows[:1]]),
        [[1, 0], [0, 0], [1, 0], [0, 0], [1, 1]],
        features=names,
        outputs=["a_b", "left\nendmodule"],
    )
    assert passes(simulate(*exported(dataset), standard), dataset)


def test_valid_names_keep_their_spelling():
    assert identifiers(["a[0]", "a_0", "wire", "é", "3"]) == ["a_0_2", "a_0", "wire_", "e", "n3"]


def test_outputs_without_a_gate_are_left_out_by_name():
    adder = Dataset.from_outputs([[0, 0], [1, 0], [1, 0], [0, 1]], outputs=["sum", "carry"])
    gate = exported(adder)[0]
    assert "no single gate found: sum\n" in gate
    assert "wire carry" in gate and "wire sum" not in gate


@pytest.mark.parametrize(
    ("dataset", "module", "message"),
    [
        ("xor", "gate", "nothing to export"),
        (Dataset([[2], [3]], [0, 1]), "gate", "0 or 1"),
        ("and", "and", "try 'and_'"),
    ],
)
def test_what_cannot_be_exported_is_refused(dataset, module, message):
    with pytest.raises(InputError, match=message):
        exported(dataset, module=module)
