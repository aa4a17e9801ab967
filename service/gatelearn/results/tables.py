"""Runs and histories as tables: a header, and blocks of rows that come one by one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

import numpy as np

from gatelearn.results.run_pages import Runs, history_span, row_pages
from gatelearn_core.errors import InputError
from gatelearn_core.training.runs import History, RunRow, RunSource
from gatelearn_core.wording import brief

Library = Literal["polars", "pandas"]
Block = list[Any]  # some rows of a table, as one list or array for each column
Blocks = tuple[list[str], Iterable[Block]]

_OUTCOME = RunRow._fields.index("outcome")


def runs_table(source: RunSource) -> Blocks:
    def block(page: list[RunRow]) -> Block:
        *fields, weights, bias = map(list, zip(*page, strict=True))
        fields[_OUTCOME] = [outcome and outcome.value for outcome in fields[_OUTCOME]]
        return [*fields, *np.array(weights).T, bias]

    return [*RunRow._fields[:-2], *_weight_columns(source)], map(block, row_pages(source))


def history_table(source: RunSource) -> Blocks:
    first = next((run for run in Runs(source) if run.epochs), None)
    recorded = first is not None and first.history.weights is not None
    fields = ["errors", "loss", *(["weights", "bias"] if recorded else [])]

    def block(histories: dict[int, History]) -> Block:
        lengths = [len(history) for history in histories.values()]
        starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
        errors, loss, *vectors = (
            np.concatenate([getattr(history, field) for history in histories.values()])
            for field in fields
        )
        numbers, epochs = (
            np.repeat(list(histories), lengths),
            np.arange(1, len(starts) + 1) - starts,
        )
        return [numbers, epochs, errors, loss, *([*vectors[0].T, vectors[1]] if vectors else [])]

    header = ["run", "epoch", "errors", "loss", *(_weight_columns(source) if recorded else [])]
    return header, map(block, _history_pages(source))


def frame(table: Blocks, library: Library) -> Any:
    if library not in ("polars", "pandas"):
        raise InputError(f"cannot make a {brief(library)} frame; choose 'polars' or 'pandas'")
    if not find_spec(library):
        raise InputError(f"{library} is not installed; install it, or use 'polars'")
    import polars as pl  # slow to import

    header, blocks = table
    parts = [pl.DataFrame(dict(zip(header, block, strict=True))) for block in blocks]
    whole = pl.concat(parts, how="vertical_relaxed") if parts else pl.DataFrame(schema=header)
    whole = whole.cast({pl.Null: pl.Float64})
    if library == "polars":
        return whole
    # polars' own to_pandas would need pyarrow.
    return import_module("pandas").DataFrame({column.name: column.to_numpy() for column in whole})


def _weight_columns(source: RunSource) -> list[str]:
    return [*(f"weight[{name}]" for name in source.schema().features), "bias"]


def _history_pages(source: RunSource) -> Iterator[dict[int, History]]:
    for rows in row_pages(source):
        while rows:
            last = history_span(rows)
            found = source.histories(rows[0].run, last)
            if trained := {run: found[run] for run in sorted(found) if len(found[run])}:
                yield trained
            rows = [row for row in rows if row.run > last]
