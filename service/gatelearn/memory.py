"""Training, analysis and synthesis in this process, with nothing stored."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gatelearn.results.network import Network
from gatelearn.results.training import TrainingResults
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.kinds import ANALYSIS, SYNTHESIS, TRAINING
from gatelearn_core.reading.loading import load
from gatelearn_core.training.in_memory import TrainedInMemory
from gatelearn_core.training.runs import RunSource

if TYPE_CHECKING:
    from gatelearn_core.proofs.verdict import Verdict


class Fit(TrainingResults):
    """The runs that `fit` trained."""

    def __init__(self, source: RunSource) -> None:
        self.source = source

    def __repr__(self) -> str:
        (all_runs,) = self.summary()
        converged = f"{all_runs['converged']:,} of {all_runs['runs']:,} run(s) converged"
        return (
            f"<Fit on {self.dataset.name}: {converged}, mean accuracy {all_runs['accuracy']:.4g}>"
        )


def fit(dataset: Any, labels: Any = None, **settings: Any) -> Fit:
    """Train in memory. The results have the same bits as those of a job with these settings.

    `fit(inputs, labels)` is short for `fit(Dataset(inputs, labels))`.
    """
    if labels is not None:
        dataset = Dataset(dataset, labels)
    elif not isinstance(dataset, Dataset):
        dataset = load(dataset)
    request = TRAINING.request(dataset, settings)
    return Fit(TrainedInMemory(request.dataset, request.options))


def analyze(dataset: Any, **options: Any) -> list[Verdict]:
    """For each output, whether one neuron can compute it, with a proof."""
    from gatelearn_core.proofs.analysis import iter_verdicts

    request = ANALYSIS.request(load(dataset), options)
    verdicts = dict(iter_verdicts(request.dataset, request.options))
    return [verdicts[output] for output in range(len(verdicts))]


def synthesize(
    dataset: Any,
    *,
    max_fanin: int | None = None,
    max_weight: int | None = None,
    max_depth: int | None = None,
    effort: int = 1,
    seed: int = 0,
) -> Network:
    """A small network of threshold gates that gets every row right, and keeps to the limits.

    A job with these options gives the same network.
    """
    from gatelearn_core.synthesis import in_memory

    limits = {"max_fanin": max_fanin, "max_weight": max_weight, "max_depth": max_depth}
    request = SYNTHESIS.request(load(dataset), limits | {"effort": effort, "seed": seed})
    return Network.of(in_memory.synthesize(request.dataset, request.options))
