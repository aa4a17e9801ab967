"""Which runs make the model, and how groups of runs did.

A classifier's neurons work together, and their sums compare only if they were trained alike. So its
model is one combination of settings for all classes, and its accuracy is that of such a model. Any
other output stands alone.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import Conflict, InputError
from gatelearn_core.models.model import Model
from gatelearn_core.models.neurons import Neurons
from gatelearn_core.plugins import registry
from gatelearn_core.training.columns import Columns
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.preparation.exactness import Decimals
from gatelearn_core.training.runs import Outcome, RunRow, RunSource, merit
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.summaries import summarized
from gatelearn_core.wording import brief

_WEIGHTS_AT_ONCE = 2**18
_SUMS_AT_ONCE = 2**18


class LocalRuns(RunSource, ABC):
    """A RunSource that has the runs at hand. A subclass ranks and groups single neurons."""

    _kept_scores: Columns | None = None

    @abstractmethod
    def best_neurons(self) -> list[RunRow]:
        """For each output, the run with the highest `merit`, and of several the earliest."""

    @abstractmethod
    def summary_of_neurons(self, by: tuple[str, ...]) -> list[dict[str, Any]]: ...

    @cached_property
    def options(self) -> Settings:
        return Settings(**self.settings())

    def best_rows(self) -> list[RunRow]:
        if not self._is_classifier or (each := self._combinations) == 1:
            return self.best_neurons()
        scores = self._scores()
        shape = self.schema().output_count, each
        converged = (scores["outcome"] == Outcome.CONVERGED.value).reshape(shape).all(axis=0)
        merits = merit(scores["accuracy"][:each], converged)
        return combination(self, int(np.nan_to_num(merits, nan=-1).argmax()))

    def summary(self, by: tuple[str, ...]) -> list[dict[str, Any]]:
        if not self._is_classifier or "output" in by:
            return self.summary_of_neurons(by)
        scores = self._scores()
        ended = scores["outcome"] != ""
        if not ended.any():
            return []
        columns = {field: column[ended] for field, column in scores.items()}
        return summarized(columns, by, columns["outcome"] == Outcome.CONVERGED.value, {})

    @property
    def _is_classifier(self) -> bool:
        return self.schema().labels.kind == "classes"

    @property
    def _combinations(self) -> int:
        return self.options.runs_per_output

    def _scores(self) -> Columns:
        scores = self._kept_scores or _scored(self)
        if (scores["outcome"] != "").all():
            self._kept_scores = scores
        return scores


def settings_of(source: RunSource) -> Settings:
    return source.options if isinstance(source, LocalRuns) else Settings(**source.settings())


def combination(source: RunSource, run: int) -> list[RunRow]:
    """Each output's run that has the settings of this one, as far as they have begun."""
    each, outputs = settings_of(source).runs_per_output, source.schema().output_count
    if not (hasattr(run, "__index__") and 0 <= run < each * outputs):
        message = f"run is {brief(run)}; give a number from 0 to {each * outputs - 1}"
        raise InputError(message, field="run")
    numbers = range(int(run) % each, each * outputs, each)
    found = (row for number in numbers for row in source.rows(first_run=number, limit=1))
    return list({row.run: row for row in found if row.run in numbers}.values())


def model_of(source: RunSource, rows: Sequence[RunRow]) -> Model:
    """From a run for each output."""
    schema = source.schema()
    if len(rows) < schema.output_count:
        raise Conflict("some outputs have no run yet; wait for the job, or retry it")
    settings = settings_of(source)
    averaged = settings.keep == "average" and all(row.outcome != Outcome.DIVERGED for row in rows)
    activations, biases = [row.activation for row in rows], [row.bias for row in rows]
    exact = exact_runs(source.dataset(), settings, rows) if settings.exact else ()
    return Model(schema, activations, [row.weights for row in rows], biases, exact, averaged)


def exact_runs(dataset: Dataset, settings: Settings, rows: Sequence[RunRow]) -> list[bool]:
    """Which of the runs were calculated in decimals."""
    if not settings.exact:
        return [False] * len(rows)
    decimals, kinds = (
        Decimals(dataset, settings),
        [(row.activation, row.learning_rate) for row in rows],
    )
    grids = {
        (name, rate): decimals.grid(registry.activation(name), rate) for name, rate in set(kinds)
    }
    return [grids[kind] > 0 for kind in kinds]


def _scored(source: RunSource) -> Columns:
    """A classifier's runs by number, each with the accuracies of its combination's model.

    Those are NaN until every class of the combination has begun.
    """
    dataset, settings = source.dataset(), settings_of(source)
    each, classes = settings.runs_per_output, dataset.schema.output_count
    held, cared = held_out_rows(dataset, settings), np.any(dataset.cares, axis=1)
    kinds = {"activation": str, "learning_rate": float, "seed": int, "outcome": str, "epochs": int}
    columns: Columns = {
        field: np.full(each * classes, kind(), object if kind is str else kind)
        for field, kind in kinds.items()
    }
    shares = np.full((2, each), np.nan)
    step = max(1, _WEIGHTS_AT_ONCE // (classes * (dataset.schema.feature_count + 16)))
    for first in range(0, each, step):
        size, rows = min(step, each - first), []
        for start in range(first, each * classes, each):
            rows += [
                row for row in source.rows(first_run=start, limit=size) if row.run < start + size
            ]
        numbers = np.array([row.run for row in rows], int)
        for field, kind in kinds.items():
            columns[field][numbers] = [getattr(row, field) or kind() for row in rows]
        whole = np.flatnonzero(np.bincount(numbers % each, minlength=1) == classes)
        if members := [rows[at] for at in np.flatnonzero(np.isin(numbers % each, whole))]:
            shares[:, whole] = _accuracies(
                dataset, settings, members, np.array([cared & ~held, cared & held])
            )
    accuracy, holdout_accuracy = np.tile(shares, classes)
    return columns | {"accuracy": accuracy, "holdout_accuracy": holdout_accuracy}


def _accuracies(dataset: Dataset, settings: Settings, rows: Sequence[RunRow], masks: Any) -> Any:
    """For each mask of the dataset's rows, the accuracy of each combination among these runs."""
    weights, biases = np.array([row.weights for row in rows]), np.array([row.bias for row in rows])
    # The largest sum decides, so any activation will do, and no plugin need be installed or run.
    neurons = Neurons(["step"] * len(rows), weights, biases, exact_runs(dataset, settings, rows))
    classes, truth = dataset.schema.output_count, dataset.targets.argmax(axis=1)
    right = np.zeros((len(masks), len(rows) // classes))
    for start in range(0, len(truth), step := max(16, _SUMS_AT_ONCE // len(rows))):
        block = slice(start, start + step)
        sums = neurons.respond(dataset.matrix[block])[0]
        hits = sums.reshape(len(sums), classes, -1).argmax(axis=1) == truth[block, None]
        right += [hits[mask].sum(axis=0) for mask in masks[:, block]]
    with np.errstate(invalid="ignore"):
        return right / masks.sum(axis=1, keepdims=True)
