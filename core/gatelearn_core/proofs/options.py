"""The options of an analysis, declared once for Python, the command line, HTTP and the docs."""

from __future__ import annotations

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError


class AnalysisOptions(BaseModel):
    """How far an analysis goes."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    minimize: bool = Field(
        default=False,
        description="Find the integer weights with the least sum of absolute values. "
        "Every input must be 0 or 1.",
    )
    time_limit: float = Field(
        default=60,
        gt=0,
        le=86_400,
        description="Seconds of work for the whole analysis, on all workers together. What is not "
        "proved by then stays undecided.",
    )
    noise: float = Field(
        default=0.05,
        ge=0,
        le=1,
        description="For a gate's yield: the standard deviation of each weight and of the "
        "threshold, as a share of its value.",
    )
    trials: int = Field(
        default=1000,
        ge=0,
        le=1_000_000,
        description="Noisy copies of a gate that its yield is counted over; 0 skips the yield.",
    )
    seed: int = Field(default=0, ge=0, le=2**63 - 1, description="Draws the noise of the trials.")

    @field_validator("*", mode="before")
    @classmethod
    def _plain(cls, value: object) -> object:
        return value.item() if isinstance(value, np.generic) else value


def check_options(dataset: Dataset, options: AnalysisOptions) -> None:
    """Refuse options that cannot work on this dataset."""
    if options.minimize and not dataset.is_binary:
        raise InputError(
            "minimize needs inputs that are all 0 or 1, and this dataset has others; leave it out",
            field="minimize",
        )
