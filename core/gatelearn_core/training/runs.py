"""What training gives back: runs, their histories, and summaries of many."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.jobs import Source


class Outcome(StrEnum):
    CONVERGED = "converged"
    EXHAUSTED = "exhausted"
    DIVERGED = "diverged"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, eq=False, slots=True)
class History:
    """One entry for each epoch. `weights` and `bias` are None unless they were recorded."""

    errors: NDArray[np.int64]
    loss: NDArray[np.float64]
    weights: NDArray[np.float64] | None = None
    bias: NDArray[np.float64] | None = None

    @classmethod
    def of(cls, errors: Any, loss: Any, snapshots: Any = None) -> History:
        """From sequences, where a snapshot is the weights and then the bias."""
        counts, losses = np.asarray(errors, np.int64), np.asarray(loss, np.float64)
        if snapshots is None or len(counts) == 0:
            return cls(counts, losses)
        vectors = np.asarray(snapshots, np.float64)
        return cls(counts, losses, vectors[:, :-1], vectors[:, -1])

    def __len__(self) -> int:
        return len(self.errors)

    def __getitem__(self, epochs: slice) -> History:
        if self.weights is None or self.bias is None:
            return History(self.errors[epochs], self.loss[epochs])
        return History(
            self.errors[epochs], self.loss[epochs], self.weights[epochs], self.bias[epochs]
        )


class RunRow(NamedTuple):
    """One perceptron, as the `runs` table has it. `outcome` is None until the run has ended."""

    run: int
    output: str
    activation: str
    learning_rate: float
    seed: int
    outcome: Outcome | None
    epochs: int
    accuracy: float
    holdout_accuracy: float | None
    weights: list[float]
    bias: float

    @classmethod
    def parsed(cls, values: Iterable[Any]) -> RunRow:
        """From the fields in order, with the outcome as text."""
        fields = list(values)
        fields[_OUTCOME] = _OUTCOMES[fields[_OUTCOME]]
        return cls._make(fields)


_OUTCOME = RunRow._fields.index("outcome")
_OUTCOMES = {None: None} | {outcome.value: outcome for outcome in Outcome}


class Run(RunRow):
    """One perceptron: one output, one combination of settings. Its history loads on first use."""

    _history_of: Callable[[int], History]

    @classmethod
    def of(cls, row: RunRow, history_of: Callable[[int], History]) -> Run:
        run = tuple.__new__(cls, row)
        run._history_of = history_of
        return run

    @property
    def weights(self) -> NDArray[np.float64]:  # type: ignore[override]
        """The weights for the user's raw inputs."""
        return np.array(super().weights)

    @cached_property
    def history(self) -> History:
        return self._history_of(self.run)

    def __getstate__(self) -> dict[str, History]:
        """A pickled run takes its history along, not its connection."""
        return {"history": self.history}


GROUPINGS = ("output", "activation", "learning_rate", "seed", "outcome")
MEASURES = (
    "runs",
    "converged",
    "converged_share",
    "epochs_to_converge",
    "accuracy",
    "holdout_accuracy",
)


def merit(accuracy: Any, converged: Any) -> Any:
    """What runs are ranked by, from arrays or from SQL's columns. `converged` is 0 or 1."""
    return accuracy + converged


class RunSource(Source, Protocol):
    def count(self) -> int:
        """How many runs have begun."""

    def rows(self, *, first_run: int = 0, skip: int = 0, limit: int) -> list[RunRow]:
        """Runs in order, numbered from `first_run` up, less the first `skip` of those."""

    def histories(self, first_run: int, last_run: int) -> dict[int, History]:
        """The histories of these runs and those between. A run with no epoch has none."""

    def summary(self, by: tuple[str, ...]) -> list[dict[str, Any]]:
        """The `by` columns and MEASURES of each group of ended runs, by its first run."""

    def best_rows(self) -> list[RunRow]:
        """The runs that make the best model, one for each output that has begun."""
