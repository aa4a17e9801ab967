"""Training, analysis and synthesis in this process, with nothing stored."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gatelearn.results.network import Network
from gatelearn.results.sentences import accuracies
from gatelearn.results.training import TrainingResults
from gatelearn_core.kinds import ANALYSIS, SYNTHESIS, TRAINING
from gatelearn_core.models.widening import Apart
from gatelearn_core.reading.loading import load
from gatelearn_core.training.in_memory import TrainedInMemory
from gatelearn_core.training.runs import RunSource
from gatelearn_core.training.trace import Step
from gatelearn_core.training.trace import trace as steps_of
from gatelearn_core.wording import counted

if TYPE_CHECKING:
    from gatelearn_core.proofs.verdict import Verdict


class Fit(TrainingResults):
    """The runs that `fit` trained."""

    def __init__(self, source: RunSource) -> None:
        self.source = source

    def __repr__(self) -> str:
        (group,), settings = self.summary(), self._settings
        runs = f"{group['converged']:,} of {group['runs']:,} run(s) converged"
        if settings.keep == "average":
            runs = counted(group["runs"], "averaged run")
        mean = "mean " * (settings.runs_per_output > 1)
        shares = accuracies(group["accuracy"], group["holdout_accuracy"])
        return f"<Fit on {self.dataset.name}: {runs}, {mean}{shares}>"


def fit(dataset: Any, labels: Any = None, **settings: Any) -> Fit:
    """Train in memory. The results have the same bits as those of a job with these settings.

    `fit(inputs, labels)` is short for `fit(Dataset(inputs, labels))`.
    """
    request = TRAINING.request(dataset if labels is None else Apart(dataset, labels), settings)
    return Fit(TrainedInMemory(request.dataset, request.options))


def trace(dataset: Any, labels: Any = None, **settings: Any) -> list[Step]:
    """A small run row by row, for as many whole epochs as have 1,000 rows in all."""
    request = TRAINING.request(dataset if labels is None else Apart(dataset, labels), settings)
    return steps_of(request.dataset, request.options)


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
