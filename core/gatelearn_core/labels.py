"""Turns the user's labels into true-or-false targets, and remembers the way back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.errors import InputError, listing

Label = bool | int | float | str


@dataclass(frozen=True)
class Labels:
    """What a dataset's outputs mean.

    binary: one output, and `values` is (false, true). classes: one output for each of `values`.
    circuit: independent outputs of 0 and 1.
    """

    kind: Literal["binary", "classes", "circuit"]
    values: tuple[Label, ...] = (0, 1)


def code_labels(column: NDArray[Any]) -> tuple[NDArray[np.bool_], Labels]:
    """Targets (rows by outputs) for a column of labels, or for a 2-D array of bits."""
    if column.ndim == 2 and column.shape[1] > 1:
        return column.astype(bool), Labels("circuit")
    column = column.reshape(-1)
    values = np.unique(column).tolist()
    if set(values) <= {0, 1}:
        return (column == 1)[:, None], Labels("binary")
    if len(values) == 1:
        raise InputError(f"every label is {listing(values)}; give rows of two classes")
    if len(values) == 2:
        return (column == values[1])[:, None], Labels("binary", tuple(values))
    return column[:, None] == np.array(values), Labels("classes", tuple(values))
