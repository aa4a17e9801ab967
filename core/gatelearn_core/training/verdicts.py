"""The verdict that goes with a run that did not converge."""

from __future__ import annotations

import math
from collections.abc import Sequence

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.settings import Settings
from gatelearn_core.validation import validated

VERDICT_SECONDS = 2
_MOST_SPARSE_CELLS = 2**21


def is_too_sparse(dataset: Dataset) -> bool:
    """Whether a report would have to write out far more cells than there are, for a verdict."""
    return dataset.is_sparse and math.prod(dataset.matrix.shape) > _MOST_SPARSE_CELLS


def quick_verdicts(
    dataset: Dataset, settings: Settings, outputs: Sequence[int], seconds: float = VERDICT_SECONDS
) -> list[Verdict]:
    """Under a short time limit, and about the rows that training saw."""
    from gatelearn_core.proofs.analysis import iter_verdicts  # most runs converge, and need none

    if settings.holdout:
        cares = dataset.cares & ~held_out_rows(dataset, settings)[:, None]
        dataset = Dataset.assembled(dataset.schema, dataset.matrix, dataset.targets, cares)
    options = validated(AnalysisOptions, {"time_limit": seconds, "trials": 0})
    verdicts = dict(iter_verdicts(dataset, options, outputs=outputs))
    return [verdicts[output] for output in outputs]
