"""Groups runs that are held as arrays. The store does the same in SQL."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.training.columns import Columns


def summarized(
    columns: Columns,
    by: Sequence[str],
    converged: NDArray[np.bool_],
    names: Mapping[str, Sequence[Any]],
) -> list[dict[str, Any]]:
    """The `by` columns and MEASURES of each group. `names` spells out columns of positions."""
    group, firsts = np.zeros(len(converged), np.int64), np.zeros(1, np.int64)
    for field in by:
        values, codes = np.unique(columns[field], return_inverse=True)
        combined = group * len(values) + codes
        _, firsts, group = np.unique(combined, return_index=True, return_inverse=True)

    def mean(values: Any) -> Any:
        known = ~np.isnan(values)
        counts = np.bincount(group, known)
        means = np.bincount(group, np.where(known, values, 0)) / np.maximum(counts, 1)
        return np.where(counts, means, None)  # type: ignore[call-overload]

    groups = {field: columns[field][firsts] for field in by} | {
        "runs": np.bincount(group),
        "converged": np.bincount(group, converged).astype(np.int64),
        "converged_share": mean(converged),
        "epochs_to_converge": mean(np.where(converged, columns["epochs"], np.nan)),
        "accuracy": mean(columns["accuracy"]),
        "holdout_accuracy": mean(columns["holdout_accuracy"]),
    }
    lists = {field: column[np.argsort(firsts)].tolist() for field, column in groups.items()}
    for field in lists.keys() & names.keys():
        lists[field] = [names[field][position] for position in lists[field]]
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
