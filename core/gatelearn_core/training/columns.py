"""Reads a batch's arrays as the columns of runs and histories."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.training import arguments
from gatelearn_core.training.batch import Batch, Epochs
from gatelearn_core.training.runs import Outcome

Columns = dict[str, NDArray[Any]]

OUTCOMES = np.empty(4, object)
OUTCOMES[[arguments.CONVERGED, arguments.EXHAUSTED, arguments.DIVERGED]] = list(Outcome)


def run_columns(batch: Batch, part: slice = slice(None)) -> Columns:
    """The fields of RunRow. `output`, `activation` and `outcome` are still positions."""
    runs, kept = batch.runs[part], batch.kept[part]
    trained, held = (counts[runs["output"]] for counts in batch.plan.row_counts)
    return {
        "run": batch.run_range.run_numbers(batch.plan.settings)[part],
        "output": runs["output"],
        "activation": np.full(len(runs), batch.run_range.activation),
        "learning_rate": runs["learning_rate"],
        "seed": runs["seed"],
        "outcome": runs["outcome"],
        "epochs": runs["epochs"],
        "accuracy": _share_right(runs["wrong"], trained, of_no_rows=1.0),
        "holdout_accuracy": _share_right(runs["held_wrong"], held, of_no_rows=np.nan),
        "weights": kept[:, :-1],
        "bias": kept[:, -1] + 0.0,  # SQLite cannot store -0.0
    }


def names_of(outputs: Sequence[str], activations: Sequence[str]) -> dict[str, Sequence[Any]]:
    """What the positions among `run_columns` stand for."""
    return {"output": outputs, "activation": activations, "outcome": OUTCOMES.tolist()}


def plain(columns: Columns, outputs: Sequence[str], activations: Sequence[str]) -> dict[str, Any]:
    """`run_columns` as Python lists, with names for positions and None for NaN."""
    lists = {field: column.tolist() for field, column in columns.items()}
    for field, names in names_of(outputs, activations).items():
        lists[field] = list(map(names.__getitem__, lists[field]))
    held = columns["holdout_accuracy"]
    return lists | {"holdout_accuracy": np.where(np.isnan(held), None, held).tolist()}  # type: ignore[call-overload]


def by_run(slices: Sequence[Epochs]) -> Epochs:
    """The epochs of several slices together, ordered by run and then by epoch."""
    records = _joined([each.records for each in slices])
    recorded = [each.snapshots for each in slices if each.snapshots is not None]
    snapshots = _joined(recorded) if recorded else None
    runs = records["run"]
    if (runs[1:] >= runs[:-1]).all():  # only a group's epochs interleave
        return Epochs(records, snapshots)
    order = np.argsort(runs, kind="stable")
    return Epochs(records[order], None if snapshots is None else snapshots[order])


def _joined(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _share_right(wrong: NDArray[Any], rows: NDArray[Any], of_no_rows: float) -> NDArray[Any]:
    return np.where(rows, (rows - wrong) / np.maximum(rows, 1), of_no_rows)
