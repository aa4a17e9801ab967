"""Checks that a dataset and settings make a job, before anything is stored or compiled."""

from __future__ import annotations

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_limit
from gatelearn_core.plugins import registry
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.preparation.defaults import with_defaults
from gatelearn_core.training.preparation.exactness import Decimals
from gatelearn_core.training.preparation.start import with_start_matched
from gatelearn_core.training.preparation.weighting import row_weights
from gatelearn_core.training.settings import DEFAULT_RATE, Settings


def admit(dataset: Dataset, settings: Settings) -> tuple[Dataset, Settings]:
    """The dataset to train on, and the settings to train with."""
    settings = with_defaults(dataset, with_start_matched(dataset, settings))
    activations = [registry.activation(name) for name in settings.activation]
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
    row_weights(dataset, settings)
    if settings.exact is not False:
        decimals, rates = Decimals(dataset, settings), settings.learning_rate or (DEFAULT_RATE,)
        possible = any(decimals.grid(each, rate) for each in activations for rate in rates)
        if settings.exact and not possible:
            raise InputError(
                "exact needs a threshold activation such as step, raw inputs, no average, and "
                "short decimals for the start, rate and inputs; give those, or leave it out",
                field="exact",
            )
        settings = settings.model_copy(update={"exact": possible})
    return dataset, settings


def count_runs(dataset: Dataset, settings: Settings) -> int:
    return int(dataset.targets.shape[1]) * settings.runs_per_output


def is_shuffled(dataset: Dataset, settings: Settings) -> bool:
    """The jobs of version 0.1.0 were stored with this unsettled, and with the next."""
    return not dataset.is_truth_table if settings.shuffle is None else settings.shuffle


def is_standardized(dataset: Dataset, settings: Settings) -> bool:
    return not dataset.is_binary if settings.standardize is None else settings.standardize
