"""One plugin of each kind. pyproject.toml names them as entry points."""

from typing import Annotated

import numpy as np
from pydantic import Field

import gatelearn


def _softsign(z: float) -> float:
    """z / (1 + |z|): like tanh, but slower to saturate."""
    return z / (1 + abs(z))


softsign = gatelearn.Activation(_softsign, low=-1, high=1)


def carry(bits: Annotated[int, Field(ge=1)] = 2) -> gatelearn.Dataset:
    """The carry out of adding two numbers of BITS bits."""
    gatelearn.check_arity(2 * bits)
    numbers = np.arange(2**bits)
    return gatelearn.Dataset.from_outputs((numbers[:, None] + numbers).ravel() >> bits)


@gatelearn.reader(".minterms")
def minterms(file: gatelearn.File) -> gatelearn.Dataset:
    """The number of inputs, then the numbers of the true rows: `2 3` is AND."""
    words = file.text().split()
    if not words or not all(word.isdecimal() and len(word) < 10 for word in words):
        raise gatelearn.InputError("it is not a list of whole numbers; write as in: 2 3")
    inputs, *true_rows = map(int, words)
    gatelearn.check_arity(inputs)
    if max(true_rows, default=0) >= 2**inputs:
        raise gatelearn.InputError(f"row {max(true_rows)} is past the table; give more inputs")
    return gatelearn.Dataset.from_outputs(np.isin(np.arange(2**inputs), true_rows))
