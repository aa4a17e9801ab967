"""All that can be asked of a job or a fit, and the answers of a kind that has no such result.

Its lists are then empty, so that one loop can go through jobs of every kind. Anything else is
refused in plain words. Each kind overrides what it has.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from gatelearn.results.summary import Summary, groupings
from gatelearn.results.tables import Library
from gatelearn_core.errors import Conflict
from gatelearn_core.jobs import Source
from gatelearn_core.writing import write_file

if TYPE_CHECKING:
    from gatelearn.results.network import Network
    from gatelearn_core.data.dataset import Dataset
    from gatelearn_core.models.evaluation import Evaluation
    from gatelearn_core.models.model import Model
    from gatelearn_core.proofs.verdict import Verdict
    from gatelearn_core.training.runs import Run


class Results:
    kind: str
    source: Source

    @property
    def settings(self) -> dict[str, Any]:
        """The settings or options, with their defaults. They can be submitted again."""
        return self.source.settings()

    @cached_property
    def dataset(self) -> Dataset:
        """The rows that were worked on."""
        return self.source.dataset()

    @property
    def runs(self) -> Sequence[Run]:
        """The runs, ordered by output, activation, learning rate and seed: a lazy sequence."""
        return []

    def summary(self, by: str | Sequence[str] | None = None) -> Summary:
        """Runs, how many converged and in how many epochs, and mean accuracy, for each group.

        `by` names any of output, activation, learning_rate, seed and outcome. A classifier's
        accuracies are those of its whole models, unless the groups are by output.
        """
        return Summary([], groupings(by))

    def best_runs(self) -> list[Run]:
        """The runs that make the model with the highest training accuracy, one for each output."""
        return []

    @property
    def verdicts(self) -> list[Verdict]:
        """An analysis's verdicts so far, in the order of the outputs."""
        return []

    def verdict(self, output: str | int | None = None, *, time_limit: float = 10) -> Verdict:
        """Whether one neuron can get all the training rows of an output right, with a proof.

        Without `output`, it is about the first whose best run did not converge.
        """
        raise self._lacks("training rows")

    def model(self, run: int | None = None) -> Model:
        """The best model or, for an analysis, that of its proved weights.

        With `run`, it is the model of that run and, for the other outputs, of the same settings.
        """
        raise self._lacks("model")

    def accuracy(self) -> float:
        """The model's accuracy on the rows that it was trained on."""
        raise self._lacks("accuracy")

    def holdout_accuracy(self) -> float | None:
        """The model's accuracy on the held-out rows, if there are any."""
        raise self._lacks("held-out rows")

    def evaluation(
        self, rows: Literal["training", "held-out"] | None = None, *, run: int | None = None
    ) -> Evaluation:
        """How the model does beside the majority guess: by default on any held-out rows."""
        raise self._lacks("evaluation")

    def network(self) -> Network:
        """A synthesis's best network so far, checked on every row."""
        raise self._lacks("network")

    def predictor(self, run: int | None = None) -> Model | Network:
        """What predicts for this kind of job: its model or its network."""
        return self.model(run)

    def runs_frame(self, library: Library = "polars") -> Any:
        """A polars or pandas data frame with a row for each run."""
        raise self._lacks("runs")

    def history_frame(self, library: Library = "polars") -> Any:
        """A polars or pandas data frame with a row for each epoch of each run."""
        raise self._lacks("history")

    def csv(self, what: Literal["runs", "history"] = "runs") -> Iterator[bytes]:
        """The runs or the history as chunks of CSV, in constant memory."""
        raise self._lacks("runs or history")

    def to_csv(
        self, path: str | os.PathLike[str], what: Literal["runs", "history"] = "runs"
    ) -> None:
        """Write the runs or the history to a CSV file."""
        write_file(path, self.csv(what))

    def plot(self, figure: str | None = None, *, run: int | None = None) -> Any:
        """The dashboard's figures, for a notebook: all that apply, or the one that is named."""
        raise self._lacks("figures")

    def _lacks(self, what: str) -> Conflict:
        return Conflict(f"a job of {self.kind} has no {what}; ask that of a job of another kind")
