"""Whether a verdict of "not separable" leads on to a network, and that network if it is quick."""

from __future__ import annotations

from collections.abc import Iterable

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.synthesis.network import Network
from gatelearn_core.synthesis.options import SynthesisOptions, check_options

_MOST_ROWS = 32
_MOST_COLUMNS = 8


def leads_to_synthesis(dataset: Dataset, verdicts: Iterable[Verdict]) -> bool:
    """Some output needs more than one neuron, and a synthesis would take the dataset."""
    if not (dataset.is_binary and any(verdict.separable is False for verdict in verdicts)):
        return False
    try:
        check_options(dataset, SynthesisOptions())
    except InputError:
        return False
    return True


def is_small(dataset: Dataset) -> bool:
    columns = dataset.schema.feature_count + dataset.schema.output_count
    return len(dataset.inputs) <= _MOST_ROWS and columns <= _MOST_COLUMNS


def network_at_once(dataset: Dataset) -> Network:
    from gatelearn_core.synthesis.in_memory import synthesize  # most reports need none of it

    return synthesize(dataset, SynthesisOptions())
