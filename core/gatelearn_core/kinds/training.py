"""Training: a run for each output and each combination of settings."""

from gatelearn_core.kinds.contract import Kind
from gatelearn_core.training.admission import admit
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.sweep import batches

TRAINING = Kind("training", "run", Settings, admit, batches)
