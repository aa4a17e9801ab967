"""What a stored job and an in-memory fit both offer: runs, summaries, models, frames and CSV."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from gatelearn.results.run_pages import Page, Runs
from gatelearn.results.tables import Library, frame, history_table, runs_table
from gatelearn_core.errors import Conflict, InputError
from gatelearn_core.models.model import Model
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.runs import GROUPINGS, MEASURES, Run, RunSource
from gatelearn_core.training.settings import Settings
from gatelearn_core.wording import brief, suggestion
from gatelearn_core.writing import write_file

if TYPE_CHECKING:
    from gatelearn_core.data.dataset import Dataset


class Summary(list[dict[str, Any]]):
    """One dict for each group of ended runs."""

    def __init__(self, groups: Iterable[dict[str, Any]], by: Sequence[str]) -> None:
        super().__init__(groups)
        self.columns = [*by, *MEASURES]

    def frame(self, library: Library = "polars") -> Any:
        block = [[group[column] for group in self] for column in self.columns]
        return frame((self.columns, [block]), library)


class Results:
    """The results of training."""

    source: RunSource

    @property
    def runs(self) -> Runs:
        """The runs, ordered by output, activation, learning rate and seed: a lazy sequence."""
        return Runs(self.source)

    @property
    def settings(self) -> dict[str, Any]:
        """The settings or options, with their defaults. They can be submitted again."""
        return self.source.settings()

    @cached_property
    def dataset(self) -> Dataset:
        """The rows that were worked on."""
        return self.source.dataset()

    def summary(self, by: str | Sequence[str] | None = None) -> Summary:
        """Runs, how many converged and in how many epochs, and mean accuracy, for each group.

        `by` names any of output, activation, learning_rate, seed and outcome.
        """
        fields = groupings(by)
        return Summary(self.source.summary(fields), fields)

    def best_runs(self) -> list[Run]:
        """For each output, the run with the highest training accuracy."""
        return [next(Page(self.source, [row]).runs()) for row in self.source.best_rows()]

    def model(self) -> Model:
        """A model of each output's best run."""
        rows, schema = self.source.best_rows(), self.source.schema()
        if len(rows) < schema.output_count:
            raise Conflict("some outputs have no run yet; wait for the job, or retry it")
        activations, biases = [row.activation for row in rows], [row.bias for row in rows]
        return Model(schema, activations, [row.weights for row in rows], biases)

    def accuracy(self) -> float:
        """The model's accuracy on the rows that it was trained on."""
        return self.model().accuracy(self.dataset, ~self._held_out)

    def holdout_accuracy(self) -> float | None:
        """The model's accuracy on the held-out rows, if there are any."""
        return self.model().accuracy(self.dataset, self._held_out) if self._held_out.any() else None

    def runs_frame(self, library: Library = "polars") -> Any:
        """A polars or pandas data frame with a row for each run."""
        return frame(runs_table(self.source), library)

    def history_frame(self, library: Library = "polars") -> Any:
        """A polars or pandas data frame with a row for each epoch of each run."""
        return frame(history_table(self.source), library)

    def csv(self, what: Literal["runs", "history"] = "runs") -> Iterator[bytes]:
        """The runs or the history as chunks of CSV, in constant memory."""
        from gatelearn_core.export.csv import write_csv

        if what not in ("runs", "history"):
            raise InputError(f"cannot write {brief(what)} as CSV; choose 'runs' or 'history'")
        return write_csv(*(runs_table if what == "runs" else history_table)(self.source))

    def to_csv(
        self, path: str | os.PathLike[str], what: Literal["runs", "history"] = "runs"
    ) -> None:
        """Write the runs or the history to a CSV file."""
        write_file(path, self.csv(what))

    def plot(self, figure: str | None = None, *, run: int | None = None) -> Any:
        """The dashboard's figures, for a notebook: all that apply, or the one that is named."""
        from gatelearn.figures import plot

        return plot(self, figure, run=run)

    @cached_property
    def _held_out(self) -> Any:
        return held_out_rows(self.dataset, Settings(**self.settings))


def groupings(by: str | Sequence[str] | None) -> tuple[str, ...]:
    """The columns that `by` names."""
    names = by.split(",") if isinstance(by, str) else by or ()
    fields = tuple(dict.fromkeys(str(name).strip().replace("-", "_") for name in names))
    for field in fields:
        if field not in GROUPINGS:
            remedy = suggestion(field, GROUPINGS)
            raise InputError(f"cannot group runs by {brief(field)}; {remedy}", field="by")
    return fields
