"""The verdict that goes with a run that did not converge."""

from __future__ import annotations

from collections.abc import Sequence

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.settings import Settings
from gatelearn_core.validation import validated

VERDICT_SECONDS = 2


def quick_verdicts(
    dataset: Dataset, settings: Settings, outputs: Sequence[int], seconds: float = VERDICT_SECONDS
) -> list[Verdict]:
    """Under a short time limit, and about the rows that training saw."""
    from gatelearn_core.proofs.analysis import iter_verdicts  # most runs converge, and need none

    if settings.holdout:
        cares = dataset.cares & ~held_out_rows(dataset, settings)[:, None]
        dataset = Dataset.assembled(dataset.schema, dataset.inputs, dataset.targets, cares)
    options = validated(AnalysisOptions, {"time_limit": seconds, "trials": 0})
    verdicts = dict(iter_verdicts(dataset, options, outputs=outputs))
    return [verdicts[output] for output in outputs]
