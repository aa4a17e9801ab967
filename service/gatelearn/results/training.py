"""The results of training, alike for a stored job and an in-memory fit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

from gatelearn.results.contract import Results
from gatelearn.results.run_pages import Page, Runs
from gatelearn.results.summary import Summary, groupings
from gatelearn.results.tables import Library, frame, history_table, runs_table
from gatelearn_core.errors import Conflict, InputError
from gatelearn_core.models.model import Model
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.runs import Run, RunSource
from gatelearn_core.training.settings import Settings
from gatelearn_core.wording import brief


class TrainingResults(Results):
    kind = "training"
    source: RunSource

    @property
    def runs(self) -> Runs:
        return Runs(self.source)

    def summary(self, by: str | Sequence[str] | None = None) -> Summary:
        fields = groupings(by)
        return Summary(self.source.summary(fields), fields)

    def best_runs(self) -> list[Run]:
        return [next(Page(self.source, [row]).runs()) for row in self.source.best_rows()]

    def model(self) -> Model:
        rows, schema = self.source.best_rows(), self.source.schema()
        if len(rows) < schema.output_count:
            raise Conflict("some outputs have no run yet; wait for the job, or retry it")
        activations, biases = [row.activation for row in rows], [row.bias for row in rows]
        return Model(schema, activations, [row.weights for row in rows], biases)

    def accuracy(self) -> float:
        return self.model().accuracy(self.dataset, ~self._held_out)

    def holdout_accuracy(self) -> float | None:
        return self.model().accuracy(self.dataset, self._held_out) if self._held_out.any() else None

    def runs_frame(self, library: Library = "polars") -> Any:
        return frame(runs_table(self.source), library)

    def history_frame(self, library: Library = "polars") -> Any:
        return frame(history_table(self.source), library)

    def csv(self, what: Literal["runs", "history"] = "runs") -> Iterator[bytes]:
        from gatelearn_core.export.csv import write_csv

        if what not in ("runs", "history"):
            raise InputError(f"cannot write {brief(what)} as CSV; choose 'runs' or 'history'")
        return write_csv(*(runs_table if what == "runs" else history_table)(self.source))

    def plot(self, figure: str | None = None, *, run: int | None = None) -> Any:
        from gatelearn.figures import plot_training

        return plot_training(self.source, figure, run)

    @cached_property
    def _held_out(self) -> Any:
        return held_out_rows(self.dataset, Settings(**self.settings))
