"""Training: a run for each output and each combination of settings."""

from typing import Any

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.kinds.contract import Kind
from gatelearn_core.models.widening import Apart, dataset_for
from gatelearn_core.reading.loading import load
from gatelearn_core.training.admission import admit
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.sweep import batches


def _load(source: Any, settings: Settings) -> Dataset:
    if model := settings.start_model:
        return dataset_for(model, source)
    if isinstance(source, Dataset):
        return source
    return Dataset(*source) if isinstance(source, Apart) else load(source)


TRAINING = Kind("training", "run", Settings, admit, batches, _load)
