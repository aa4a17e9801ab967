"""Where runs begin: at given numbers, at zero, at drawn numbers, or at a model."""

from __future__ import annotations

from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.models.widening import widened
from gatelearn_core.training.settings import Settings


def start_vectors(dataset: Dataset, settings: Settings) -> NDArray[np.float64]:
    """The weights and then the bias, for each output or once for all. NaN is left to the seed."""
    if settings.start:
        return np.column_stack([settings.start["weights"], settings.start["bias"]])
    start = np.full((1, dataset.inputs.shape[1] + 1), 0.0 if settings.keep == "average" else np.nan)
    if settings.weights is not None:
        start[0, :-1] = settings.weights
    if settings.bias is not None:
        start[0, -1] = settings.bias
    return start


def with_start_matched(dataset: Dataset, settings: Settings) -> Settings:
    """The settings, with a start model that has the dataset's very inputs and outputs."""
    if (model := settings.start_model) is None:
        return settings
    if settings.weights is not None or settings.bias is not None:
        raise InputError("start gives the weights and the bias; leave those out", field="start")
    matched: dict[str, Any] = {"start": orjson.loads(widened(model, dataset.schema).to_json())}
    if "activation" not in settings.model_fields_set:
        matched["activation"] = tuple(dict.fromkeys(model.activations))
    return settings.model_copy(update=matched)
