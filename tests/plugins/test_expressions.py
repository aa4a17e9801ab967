import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatelearn import Dataset, InputError, LimitError, PluginError, load


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("a & (b | ~c)", lambda a, b, c: a and (b or not c)),
        ("a AND (b or Not c)", lambda a, b, c: a and (b or not c)),
        ("a | b & c", lambda a, b, c: a or (b and c)),
        ("a || b ^ c && a", lambda a, b, c: a or b != (c and a)),
        ("(a + b)' * c", lambda a, b, c: not (a or b) and c),
        ("¬a ∨ b ⊕ c", lambda a, b, c: not a or b != c),
        ("a -> b -> c", lambda a, b, c: not (a and b) or c),
        ("a <-> b implies c", lambda a, b, c: a == (not b or c)),
        ("(a nand b) nor c", lambda a, b, c: a and b and not c),
        ("a xnor b xor !!c", lambda a, b, c: (a == b) != c),
        ("c & true & ~a | b & 0", lambda a, b, c: c and not a),
    ],
)
def test_an_expression_gives_its_truth_table(formula, function):
    dataset = load(f"expr:{formula}")
    assert dataset.features == ["a", "b", "c"]
    assert dataset.targets.tolist() == Dataset.from_function(function, 3).targets.tolist()


def test_numbered_inputs_are_in_numeric_order():
    assert load("expr:x10 & x2 & x1").features == ["x1", "x2", "x10"]


def test_deep_brackets_need_no_recursion():
    assert load(f"expr:{'~(' * 5001}a{')' * 5001}").targets.ravel().tolist() == [1, 0]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a &", "ends too early"),
        ("(a", "closing bracket"),
        ("a)", "closes nothing"),
        ("a b", "'b' at character 3"),
        ("a nand b nand c", "add brackets"),
        ("1", "no inputs"),
        ("print('x')", "'\\(' at character 6"),
    ],
)
def test_a_fault_is_named_by_its_place(formula, message):
    with pytest.raises(InputError, match=message):
        load(f"expr:{formula}")


def test_too_many_inputs_are_refused():
    with pytest.raises(LimitError):
        load("expr:" + "&".join(f"x{n}" for n in range(64)))


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([*"ab01&|~()' ,²", "->", " nor "]), max_size=9).map("".join)
    | st.text()
)
def test_garbage_gives_a_truth_table_or_a_clear_error(formula):
    try:
        dataset = load(f"expr:{formula}")
    except InputError as error:
        assert not isinstance(error, PluginError)
    else:
        assert len(dataset.targets) == 2 ** len(dataset.features)


@pytest.mark.parametrize(
    ("formula", "meaning"),
    [
        ("AB + BC + AC", "A&B | B&C | A&C"),
        ("xy + yz + zx", "x&y | y&z | x&z"),
        ("A'B + AB’", "A ^ B"),
        ("S'A + SB", "~S&A | S&B"),
        ("(a + b)(a + c)'", "(a | b) & ~(a | c)"),
        ("x1x2 + x2x10", "x2 & (x1 | x10)"),
    ],
)
def test_letters_side_by_side_are_a_product(formula, meaning):
    ours, theirs = load(f"expr:{formula}"), load(f"expr:{meaning}")
    assert (ours.features, ours.targets.tolist()) == (theirs.features, theirs.targets.tolist())


@pytest.mark.parametrize(
    "formula",
    ["rain + snow", "CS + WE", "go + no", "cat | act", "AB & CD", '"AB" + "BC"', "d0 + d1"],
)
def test_words_stay_names(formula):
    assert load(f"expr:{formula}").features == sorted(re.findall(r"\w+", formula))


@pytest.mark.parametrize("formula", ["AB + CD", "AB + Cin", "SA + SB", "a | bc"])
def test_what_may_be_a_name_or_a_product_is_refused(formula):
    with pytest.raises(InputError, match=r"write \w & \w for the product, or \"\w\w\""):
        load(f"expr:{formula}")
