"""How a worker does each kind of job."""

from collections.abc import Callable

from gatelearn_store.queue.leases import Claim
from gatelearn_workers.dataset_cache import DatasetCache
from gatelearn_workers.kinds.analysis import AnalysisWork
from gatelearn_workers.kinds.contract import Work
from gatelearn_workers.kinds.synthesis import SynthesisWork
from gatelearn_workers.kinds.training import TrainingWork

WORK: dict[str, Callable[[Claim, DatasetCache], Work]] = {
    "training": TrainingWork,
    "analysis": AnalysisWork,
    "synthesis": SynthesisWork,
}
