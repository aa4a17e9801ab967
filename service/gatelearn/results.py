"""What a stored job and an in-memory fit both offer: runs, summaries, models, frames and CSV."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from gatelearn_core.errors import Conflict, InputError, brief, suggestion
from gatelearn_core.model import Model
from gatelearn_core.runs import GROUPINGS, MEASURES, History, Run, RunRow, RunSource
from gatelearn_core.settings import Settings
from gatelearn_core.training.holdout import held_out_rows

if TYPE_CHECKING:
    from gatelearn_core.dataset import Dataset

Library = Literal["polars", "pandas"]
Block = list[Any]  # some rows of a table, as one list or array for each column

MOST_RUNS_IN_A_PAGE = 2000
_NUMBERS_IN_A_PAGE = 250_000


class Runs(Sequence[Run]):
    """A job's runs in order, read a page at a time. While the job works, those that have begun."""

    def __init__(self, source: RunSource) -> None:
        self._source = source

    def __len__(self) -> int:
        return self._source.count()

    @overload
    def __getitem__(self, index: int) -> Run: ...
    @overload
    def __getitem__(self, index: slice) -> list[Run]: ...
    def __getitem__(self, index: int | slice) -> Run | list[Run]:
        if isinstance(index, slice):
            wanted = range(len(self))[index]
            if wanted.step != 1:
                return [self[position] for position in wanted]
            return [run for page in self._pages(wanted.start, len(wanted)) for run in page]
        position = operator.index(index)
        position += len(self) if position < 0 else 0
        if 0 <= position < 2**31 and (rows := self._source.rows(skip=position, limit=1)):
            return _Page(self._source, rows).runs()[0]
        raise IndexError(f"there is no run at position {index}; the job has {len(self):,} so far")

    def __iter__(self) -> Iterator[Run]:
        for page in self._pages():
            yield from page

    def __repr__(self) -> str:
        return f"<{len(self):,} runs>"

    def _pages(self, skip: int = 0, most: int = 2**63) -> Iterator[list[Run]]:
        width = self._source.schema().feature_count
        size, first_run = max(1, min(MOST_RUNS_IN_A_PAGE, _NUMBERS_IN_A_PAGE // width)), 0
        while most > 0:
            rows = self._source.rows(first_run=first_run, skip=skip, limit=min(size, most))
            if rows:
                yield _Page(self._source, rows).runs()
            if len(rows) < size:
                return
            first_run, skip, most = rows[-1].run + 1, 0, most - len(rows)


class _Page:
    """Fetches histories for neighbours too, so that a loop over runs is not a query for each."""

    def __init__(self, source: RunSource, rows: list[RunRow]) -> None:
        self._source, self._rows = source, rows
        self._histories: dict[int, History] = {}

    def runs(self) -> list[Run]:
        return [Run.of(row, self._history_of) for row in self._rows]

    def _history_of(self, run: int) -> History:
        if run not in self._histories:
            last, numbers = run, 0
            for row in self._rows:
                if row.run >= run:
                    numbers += row.epochs * (len(row.weights) + 3)
                    if numbers > _NUMBERS_IN_A_PAGE:
                        break
                    last = row.run
            self._histories = self._source.histories(run, last)
        return self._histories.get(run) or History.of([], [])


class Summary(list[dict[str, Any]]):
    """One dict for each group of ended runs."""

    def __init__(self, groups: Iterable[dict[str, Any]], by: Sequence[str]) -> None:
        super().__init__(groups)
        self.columns = [*by, *MEASURES]

    def frame(self, library: Library = "polars") -> Any:
        block = [[group[column] for group in self] for column in self.columns]
        return _frame(library, self.columns, [block])


class Results:
    """The results of training."""

    _source: RunSource

    @property
    def runs(self) -> Runs:
        """The runs, ordered by output, activation, learning rate and seed: a lazy sequence."""
        return Runs(self._source)

    @property
    def settings(self) -> dict[str, Any]:
        """The settings or options, with their defaults. They can be submitted again."""
        return self._source.settings()

    @cached_property
    def dataset(self) -> Dataset:
        """The rows that were worked on."""
        return self._source.dataset()

    def summary(self, by: str | Sequence[str] | None = None) -> Summary:
        """Runs, how many converged and in how many epochs, and mean accuracy, for each group.

        `by` names any of output, activation, learning_rate, seed and outcome.
        """
        fields = groupings(by)
        return Summary(self._source.summary(fields), fields)

    def best_runs(self) -> list[Run]:
        """For each output, the run with the highest training accuracy."""
        return [_Page(self._source, [row]).runs()[0] for row in self._source.best_rows()]

    def model(self) -> Model:
        """A model of each output's best run."""
        rows, schema = self._source.best_rows(), self._source.schema()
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
        return _frame(library, *self._runs_table())

    def history_frame(self, library: Library = "polars") -> Any:
        """A polars or pandas data frame with a row for each epoch of each run."""
        return _frame(library, *self._history_table())

    def csv(self, what: Literal["runs", "history"] = "runs") -> Iterator[bytes]:
        """The runs or the history as chunks of CSV, in constant memory."""
        from gatelearn_core.csv_output import write_csv

        if what not in ("runs", "history"):
            raise InputError(f"cannot write {brief(what)} as CSV; choose 'runs' or 'history'")
        return write_csv(*(self._runs_table() if what == "runs" else self._history_table()))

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

    def _weight_columns(self) -> list[str]:
        return [*(f"weight[{name}]" for name in self._source.schema().features), "bias"]

    def _runs_table(self) -> tuple[list[str], Iterator[Block]]:
        def blocks() -> Iterator[Block]:
            for page in self.runs._pages():
                *fields, weights, bias = map(list, zip(*page, strict=True))
                fields[_OUTCOME] = [outcome and outcome.value for outcome in fields[_OUTCOME]]
                yield [*fields, *np.array(weights).T, bias]

        return [*RunRow._fields[:-2], *self._weight_columns()], blocks()

    def _history_table(self) -> tuple[list[str], Iterator[Block]]:
        first = next((run for run in self.runs if run.epochs), None)
        recorded = first is not None and first.history.weights is not None

        def blocks() -> Iterator[Block]:
            for histories in self._history_pages():
                lengths = [len(history) for history in histories.values()]
                starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
                fields = ["errors", "loss", *(["weights", "bias"] if recorded else [])]
                errors, loss, *vectors = (
                    np.concatenate([getattr(history, field) for history in histories.values()])
                    for field in fields
                )
                epochs = np.arange(1, len(starts) + 1) - starts
                snapshots = [*vectors[0].T, vectors[1]] if vectors else []
                yield [np.repeat(list(histories), lengths), epochs, errors, loss, *snapshots]

        header = ["run", "epoch", "errors", "loss", *(self._weight_columns() if recorded else [])]
        return header, blocks()

    def _history_pages(self) -> Iterator[dict[int, History]]:
        histories: dict[int, History] = {}
        epochs = 0
        for run in self.runs:
            if run.epochs:
                histories[run.run] = run._history_of(run.run)
                epochs += run.epochs
            if epochs * self._source.schema().feature_count > _NUMBERS_IN_A_PAGE:
                yield histories
                histories, epochs = {}, 0
        if histories:
            yield histories


_OUTCOME = RunRow._fields.index("outcome")


def groupings(by: str | Sequence[str] | None) -> tuple[str, ...]:
    """The columns that `by` names."""
    names = by.split(",") if isinstance(by, str) else by or ()
    fields = tuple(dict.fromkeys(str(name).strip().replace("-", "_") for name in names))
    for field in fields:
        if field not in GROUPINGS:
            remedy = suggestion(field, GROUPINGS)
            raise InputError(f"cannot group runs by {brief(field)}; {remedy}", field="by")
    return fields


def write_file(path: str | os.PathLike[str], chunks: Iterable[bytes]) -> None:
    try:
        with Path(path).expanduser().open("wb") as file:
            file.writelines(chunks)
    except OSError as error:
        raise InputError(
            f"cannot write {brief(str(path), 200)} ({error.strerror}); choose another path"
        ) from None


def _frame(library: Library, header: list[str], blocks: Iterable[Block]) -> Any:
    if library not in ("polars", "pandas"):
        raise InputError(f"cannot make a {brief(library)} frame; choose 'polars' or 'pandas'")
    try:
        module = import_module(library)
    except ImportError:
        raise InputError(f"{library} is not installed; install it, or use 'polars'") from None
    columns = [
        np.concatenate(parts) if isinstance(parts[0], np.ndarray) else [*chain.from_iterable(parts)]
        for parts in zip(*blocks, strict=True)
    ]
    return module.DataFrame(dict(zip(header, columns or [[]] * len(header), strict=True)))
