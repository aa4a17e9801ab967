"""A proof must be about the user's numbers, and not about the floats nearest to them."""

import decimal
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from gatelearn import Dataset, File, InputError, load


def parquet(frame):
    frame.write_parquet(stream := io.BytesIO())
    return File("a.parquet", stream.getvalue())


def text(content):
    return load(File("rows", content.encode()))


SOURCES = {
    "array": lambda n: Dataset(np.array([[1], [n]]), [0, 1]),
    "beside a float": lambda n: Dataset([[0.5], [n]], [0, 1]),
    "beside a gap": lambda n: Dataset([[1], [n], [None]], [0, 1, 1], missing="drop"),
    "masked": lambda n: Dataset(np.ma.array([[1], [n]]), [0, 1]),
    "rows": lambda n: load([[0.5, 0], [n, 1]]),
    "records": lambda n: load([{"t": 0.5, "y": 0}, {"t": n, "y": 1}]),
    "pandas": lambda n: load(pd.DataFrame({"t": [1, n], "y": [0, 1]})),
    "nullable": lambda n: load(
        pd.DataFrame({"t": pd.array([1, n, None]), "y": [0, 1, 1]}), missing="drop"
    ),
    "decimal": lambda n: load(pl.DataFrame({"t": map(decimal.Decimal, [1, n]), "y": [0, 1]})),
    "parquet": lambda n: load(parquet(pl.DataFrame({"t": [1, n], "y": [0, 1]}))),
    "csv": lambda n: text(f"0.5,0\n{n},1\n"),
    "with a point": lambda n: text(f"0.5,0\n{n}.0,1\n"),
    "large csv": lambda n: text("0.50000000000000000000000,0\n" * 10_000 + f"{n},1\n"),
    "libsvm": lambda n: text(f"0 1:1\n1 1:{n}\n"),
    "arff": lambda n: text(
        f"@relation r\n@attribute t real\n@attribute y {{0,1}}\n@data\n1,0\n{n},1"
    ),
}


@pytest.mark.parametrize("source", SOURCES)
def test_an_integer_is_held_exactly_or_refused(source):
    for number in (2**53 + 1, -(2**53) - 1, 2**63 - 1):
        with pytest.raises(InputError, match=f"{number}.*a float cannot hold; subtract"):
            SOURCES[source](number)
    for number in (2**53, -(2**62)):
        assert int(SOURCES[source](number).inputs[-1, 0]) == number


@pytest.mark.parametrize("number", [2**64 - 1, 10**30])
@pytest.mark.parametrize("source", ["beside a float", "records", "csv"])
def test_so_is_one_beyond_64_bits(source, number):
    with pytest.raises(InputError, match="a float cannot hold"):
        SOURCES[source](number)


def test_a_large_float_is_no_such_integer():
    for cell in ("1.7e23", "123456789012345660.0", f"{1e29 / 7:.18e}", repr(1e29 / 7)):
        assert text(f"{cell},0\n1,1\n").inputs.max() == float(cell)
    assert load([[1.7e23, 0], [1, 1]]).inputs.max() == 1.7e23
