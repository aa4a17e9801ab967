import json
import pickle
from fractions import Fraction

import pytest

from gatelearn import Verdict, analyze

HUGE = 7**20_000
VERDICTS = [
    Verdict("y", None),
    Verdict("y", True, (1, -(2**53), 0), 2, True, None, Fraction(1, 2), 0.25),
    Verdict("y", True, (HUGE, -1), Fraction(-1, HUGE)),
    Verdict("y", False, witness={3: HUGE, 12: 1}),
]


@pytest.mark.parametrize("verdict", VERDICTS)
def test_json_loses_nothing_even_through_a_reader_that_has_only_floats(verdict):
    text = json.dumps(verdict.to_json(), sort_keys=True)
    assert Verdict.from_json(json.loads(text, parse_int=lambda word: int(float(word)))) == verdict


def test_small_numbers_stay_numbers_in_json():
    values = analyze("and")[0].to_json()
    assert (values["weights"], values["threshold"], values["margin"]) == ([1, 1], 2, "1/2")


@pytest.mark.parametrize("verdict", VERDICTS)
def test_a_verdict_prints_hashes_and_pickles_whatever_its_size(verdict):
    assert len(repr(verdict)) < 300
    assert {pickle.loads(pickle.dumps(verdict))} == {verdict}
