"""Runs and histories as tables: a header, and blocks of rows that come one by one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import chain
from typing import Any, Literal

import numpy as np

from gatelearn.run_pages import NUMBERS_IN_A_PAGE, Runs
from gatelearn_core.errors import InputError, brief
from gatelearn_core.runs import Run, RunRow, RunSource

Library = Literal["polars", "pandas"]
Block = list[Any]  # some rows of a table, as one list or array for each column
Table = tuple[list[str], Iterable[Block]]

_OUTCOME = RunRow._fields.index("outcome")


def runs_table(source: RunSource) -> Table:
    def block(page: list[Run]) -> Block:
        *fields, weights, bias = map(list, zip(*page, strict=True))
        fields[_OUTCOME] = [outcome and outcome.value for outcome in fields[_OUTCOME]]
        return [*fields, *np.array(weights).T, bias]

    return [*RunRow._fields[:-2], *_weight_columns(source)], map(block, Runs(source).pages())


def history_table(source: RunSource) -> Table:
    first = next((run for run in Runs(source) if run.epochs), None)
    recorded = first is not None and first.history.weights is not None
    fields = ["errors", "loss", *(["weights", "bias"] if recorded else [])]

    def block(runs: list[Run]) -> Block:
        lengths = [len(run.history) for run in runs]
        starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
        errors, loss, *vectors = (
            np.concatenate([getattr(run.history, field) for run in runs]) for field in fields
        )
        numbers = np.repeat([run.run for run in runs], lengths)
        snapshots = [*vectors[0].T, vectors[1]] if vectors else []
        return [numbers, np.arange(1, len(starts) + 1) - starts, errors, loss, *snapshots]

    header = ["run", "epoch", "errors", "loss", *(_weight_columns(source) if recorded else [])]
    return header, map(block, _by_epochs(source, NUMBERS_IN_A_PAGE // len(header)))


def frame(table: Table, library: Library) -> Any:
    if library not in ("polars", "pandas"):
        raise InputError(f"cannot make a {brief(library)} frame; choose 'polars' or 'pandas'")
    try:
        module = import_module(library)
    except ImportError:
        raise InputError(f"{library} is not installed; install it, or use 'polars'") from None
    header, blocks = table
    columns = [
        np.concatenate(parts) if isinstance(parts[0], np.ndarray) else [*chain.from_iterable(parts)]
        for parts in zip(*blocks, strict=True)
    ]
    return module.DataFrame(dict(zip(header, columns or [[]] * len(header), strict=True)))


def _weight_columns(source: RunSource) -> list[str]:
    return [*(f"weight[{name}]" for name in source.schema().features), "bias"]


def _by_epochs(source: RunSource, most: int) -> Iterator[list[Run]]:
    """The runs that have a history, in lists of about `most` epochs."""
    runs, epochs = list[Run](), 0
    for run in Runs(source):
        if run.epochs:
            runs.append(run)
        if (epochs := epochs + run.epochs) > most:
            yield runs
            runs, epochs = [], 0
    if runs:
        yield runs
