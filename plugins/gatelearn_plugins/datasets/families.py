"""Families of Boolean functions, for sweeps."""

import random
from typing import Annotated

import numpy as np
from pydantic import Field

from gatelearn import Dataset, check_arity


def all_functions(inputs: Annotated[int, Field(ge=1, le=4)]) -> Dataset:
    """Every function of up to 4 inputs: one output each, named as `table:` would write it."""
    rows = Dataset.rows_of(inputs)
    tables = np.arange(2 ** len(rows), dtype=np.uint16)
    bit_of_row = rows @ (1 << np.arange(inputs, dtype=np.uint16))
    spelling = f"#0{len(rows) // 4 + 2}x" if inputs > 1 else "#04b"
    return Dataset.from_outputs(
        tables >> bit_of_row[:, None] & 1 == 1,
        outputs=[format(number, spelling) for number in range(len(tables))],
    )


def random_threshold(
    inputs: Annotated[int, Field(ge=1)], seed: Annotated[int, Field(ge=0)] = 0
) -> Dataset:
    """A separable function: random integer weights, and a threshold that splits the rows evenly."""
    check_arity(inputs)
    # Python promises the same random() for a seed in every version; numpy does not.
    draw = random.Random(seed).random
    sums = np.zeros(1, np.int32)
    for _ in range(inputs):
        weight = (1 + int(draw() * 4 * inputs)) * (1 if draw() < 0.5 else -1)
        sums = np.column_stack([sums, sums + weight]).ravel()
    return Dataset.from_outputs(2 * sums > sums[-1])
