"""Checks that a dataset and settings make a job, before anything is stored or compiled."""

from __future__ import annotations

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_limit
from gatelearn_core.plugins import registry
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.settings import Settings


def admit(dataset: Dataset, settings: Settings) -> tuple[Dataset, Settings]:
    """The dataset to train on, and the settings to train with."""
    for name in settings.activation:
        registry.activation(name)
    width = dataset.inputs.shape[1]
    if isinstance(settings.weights, tuple) and len(settings.weights) != width:
        raise InputError(
            f"weights has {len(settings.weights)} number(s), but the dataset has {width} "
            f"input(s); give {width}, or one number for all",
            field="weights",
        )
    runs = count_runs(dataset, settings)
    check_limit("max_runs", runs, "runs in a job", "split the sweep")
    check_limit("max_weights", runs * (width + 1), "weights in a job", "split the sweep")
    # A filled cell's mean must not have seen the held-out rows.
    if settings.holdout:
        dataset = dataset.refilled(~held_out_rows(dataset, settings))
    return dataset, settings


def count_runs(dataset: Dataset, settings: Settings) -> int:
    return int(dataset.targets.shape[1]) * settings.runs_per_output


def is_shuffled(dataset: Dataset, settings: Settings) -> bool:
    return not dataset.is_truth_table if settings.shuffle is None else settings.shuffle
