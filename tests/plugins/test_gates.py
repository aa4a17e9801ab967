import itertools

import pytest

from gatelearn import InputError, analyze, load


@pytest.mark.parametrize(
    ("reference", "function"),
    [
        ("and", lambda a, b: a and b),
        ("AND:3", lambda a, b, c: a and b and c),
        ("or:3", lambda a, b, c: a or b or c),
        ("nand", lambda a, b: not (a and b)),
        ("nor", lambda a, b: not (a or b)),
        ("xor:3", lambda a, b, c: a ^ b ^ c),
        ("xnor", lambda a, b: a == b),
        ("not", lambda a: not a),
        ("implies", lambda a, b: a <= b),
        ("majority:4", lambda a, b, c, d: a + b + c + d > 2),
        ("at-least:2, 3", lambda a, b, c: a + b + c >= 2),
        ("mux", lambda select, a, b: b if select else a),
        ("comparator:2", lambda a1, a0, b1, b0: (a1, a0) > (b1, b0)),
        ("table:0x2", lambda x0, x1: x0 and not x1),
        ("table:0b0010", lambda x0, x1: x0 and not x1),
        ("table:0x0A", lambda x0, x1, x2: x0 and not x2),
    ],
)
def test_a_gate_is_its_truth_table_in_textbook_order(reference, function):
    gate = load(reference)
    rows = list(itertools.product((0, 1), repeat=function.__code__.co_argcount))
    assert list(map(tuple, gate.inputs.tolist())) == rows
    assert gate.targets[:, 0].tolist() == [bool(function(*row)) for row in rows]


@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_each_output_of_all_is_the_table_that_it_is_named_for(inputs):
    family = load(f"all:{inputs}")
    assert len(family.outputs) == 2**2**inputs
    for name, column in zip(family.outputs, family.targets.T, strict=True):
        assert column.tolist() == load(f"table:{name}").targets[:, 0].tolist()


def test_a_random_threshold_function_is_separable_and_depends_on_its_seed():
    gates = [load(f"random-threshold:8,{seed}") for seed in range(5)]
    assert len({gate.targets.tobytes() for gate in gates}) == 5
    assert all(analyze(gate)[0].separable and 0.4 < gate.targets.mean() <= 0.5 for gate in gates)


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("and:64", "64 inputs .* limit of 24"),
        ("comparator:13", "26 inputs"),
        ("random-threshold:99,1", "99 inputs"),
        ("and:" + "9" * 5000, "INPUTS of 'and'"),
        ("and:0", "greater than or equal to 1; write and"),
        ("and:two", "valid integer"),
        ("and:2,3", "got 2 argument"),
        ("not:2", "write not"),
        ("at-least:2", "write at-least:K,INPUTS"),
        ("at-least:5,3", "K comes first"),
        ("all:5", "less than or equal to 4"),
        ("table:1000", "write the prefix"),
        ("table:0b100", "leading zeros"),
        ("majorty:5", "did you mean 'majority'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_reference_says_how_to_write_it(reference, message):
    with pytest.raises(InputError, match=message):
        load(reference)
