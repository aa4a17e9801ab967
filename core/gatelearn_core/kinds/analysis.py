"""Analysis: a verdict for each output."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.kinds.contract import Kind
from gatelearn_core.proofs.options import AnalysisOptions, check_options

_BATCH_SECONDS = 0.25
_MOST_BATCHES = 32
_LEAST_SECONDS_OF_LIMIT_EACH = 4  # so that every batch has begun long before the time is up
_MOST_ROWS_AT_ONCE = 2**25  # one process may hold all the batches, each with an index of the rows


class OutputRange(NamedTuple):
    first: int
    size: int


def _admit(dataset: Dataset, options: AnalysisOptions) -> tuple[Dataset, AnalysisOptions]:
    check_options(dataset, options)
    return dataset, options


def _split(dataset: Dataset, options: AnalysisOptions) -> list[OutputRange]:
    """Cheap outputs share a batch. The cost is a rough guess, on which no verdict depends."""
    (rows, width), outputs = dataset.inputs.shape, dataset.schema.output_count
    seconds_each = 2e-4 + 1e-8 * rows * width**2
    if options.minimize:
        seconds_each *= 1.5 ** min(width, 64)
    most = (
        outputs * seconds_each / _BATCH_SECONDS,
        options.time_limit / _LEAST_SECONDS_OF_LIMIT_EACH,
        _MOST_ROWS_AT_ONCE / rows,
    )
    count = max(1, int(min(outputs, _MOST_BATCHES, *most)))
    edges = (outputs * part // count for part in range(count + 1))
    return [OutputRange(first, end - first) for first, end in pairwise(edges)]


ANALYSIS = Kind("analysis", "verdict", AnalysisOptions, _admit, _split)
