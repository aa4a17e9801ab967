"""The results of training, alike for a stored job and an in-memory fit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

from gatelearn.results.contract import Results
from gatelearn.results.run_pages import Page, Runs
from gatelearn.results.summary import Summary, groupings
from gatelearn.results.tables import Library, frame, history_table, runs_table
from gatelearn_core.errors import InputError
from gatelearn_core.models.evaluation import Evaluation
from gatelearn_core.models.model import Model
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.training.holdout import evaluated
from gatelearn_core.training.runs import Run, RunSource
from gatelearn_core.training.selection import combination, model_of, settings_of
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.verdicts import quick_verdicts
from gatelearn_core.wording import brief, suggestion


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

    def verdict(self, output: str | int | None = None, *, time_limit: float = 10) -> Verdict:
        names = self.dataset.outputs
        if output is None:
            short = (row.output for row in self.source.best_rows() if row.outcome != "converged")
            output = next(short, 0)
        if output not in names and output not in range(len(names)):
            raise InputError(
                f"there is no output {brief(output)}; {suggestion(str(output), names)}",
                field="output",
            )
        position = names.index(output) if isinstance(output, str) else int(output)
        return quick_verdicts(self.dataset, self._settings, [position], time_limit)[0]

    def model(self, run: int | None = None) -> Model:
        rows = self.source.best_rows() if run is None else combination(self.source, run)
        return model_of(self.source, rows)

    def accuracy(self) -> float:
        return self.evaluation("training").accuracy

    def holdout_accuracy(self) -> float | None:
        return self.evaluation("held-out").accuracy if self._settings.holdout else None

    def evaluation(
        self, rows: Literal["training", "held-out"] | None = None, *, run: int | None = None
    ) -> Evaluation:
        return evaluated(self.model(run), self.dataset, self._settings, rows)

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
    def _settings(self) -> Settings:
        return settings_of(self.source)
