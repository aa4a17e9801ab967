import csv
import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gatelearn_core.export.csv import write_csv


def rows_of(header, blocks):
    return list(csv.reader(io.StringIO(b"".join(write_csv(header, blocks)).decode(), newline="")))


def test_formulas_stay_text_and_negative_numbers_stay_numbers():
    words = ["=1+1", "+cmd", "-x", "@SUM(A1)", "\t=1", " =1", "-1", "+2.5e3"]
    rows = rows_of(["=name", "n"], [[words, -np.arange(8) - 0.5]])
    assert rows[0] == ["'=name", "n"]
    assert [row[0] for row in rows[1:]] == [*(f"'{word}" for word in words[:6]), "-1", "+2.5e3"]
    assert rows[1][1] == "-0.5"


def test_blocks_may_differ_in_kind_and_lack_values():
    rows = rows_of(
        ["a", "b"], [[[None], [2**63 - 1]], [[], []], [["not 5", 5], np.array(["=", "x"])]]
    )
    assert rows[1:] == [["", str(2**63 - 1)], ["not 5", "'="], ["5", "x"]]


@given(st.text(st.sampled_from('ab,"\n\r é')), st.floats(allow_nan=False))
def test_text_and_numbers_read_back(text, number):
    (word, digits), *more = rows_of(["text", "number"], [[[f"x{text}"], [number]]])[1:]
    assert (word, float(digits), more) == (f"x{text}", number, [])


def test_it_streams():
    endless = ([[1]] for _ in iter(int, 1))
    chunks = write_csv(["a"], endless)
    assert [next(chunks), next(chunks)] == [b"a\n", b"1\n"]
