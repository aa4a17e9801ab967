"""Where each row of a dataset stood in what the user gave."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.inputs import read_only


class Origins(NamedTuple):
    """For each row its line in a file, from 1, or else its position in a table, from 0."""

    numbers: NDArray[np.int64]
    are_lines: bool

    def jumps(self) -> NDArray[np.int64]:
        """The position and number of each row that does not follow on from the row before it."""
        rows = np.append(0, np.flatnonzero(np.diff(self.numbers) != 1) + 1)
        return np.column_stack([rows, self.numbers[rows]])

    @classmethod
    def from_jumps(cls, jumps: NDArray[np.int64], count: int, are_lines: bool) -> Origins:
        rows, numbers = jumps.T
        offsets = np.repeat(numbers - rows, np.diff(rows, append=count))
        return cls(read_only(np.arange(count) + offsets), are_lines)
