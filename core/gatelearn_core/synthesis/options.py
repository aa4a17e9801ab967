"""The options of a synthesis, declared once for Python, the command line, HTTP and the docs."""

from __future__ import annotations

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.limits import check_limit
from gatelearn_core.synthesis.network import check_bits
from gatelearn_core.synthesis.table import distinct_rows

_HUGE = 2**31 - 1


class SynthesisOptions(BaseModel):
    """What the network must keep to, and how long to search for it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    max_fanin: int | None = Field(
        default=None, ge=2, le=_HUGE, description="The most inputs that one gate may have."
    )
    max_weight: int | None = Field(
        default=None,
        ge=1,
        le=_HUGE,
        description="The largest absolute value that a weight may have. Thresholds are free.",
    )
    max_depth: int | None = Field(
        default=None,
        ge=1,
        le=_HUGE,
        description="The most gates on a path from an input to an output; 2 is one hidden layer.",
    )
    effort: int = Field(
        default=1,
        ge=1,
        le=1000,
        description="How long to search. Each unit takes up to a few seconds of one core, and "
        "more effort never gives a larger network.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        le=2**63 - 1,
        description="Draws the search's random choices. The same seed gives the same network.",
    )

    @field_validator("*", mode="before")
    @classmethod
    def _from_numpy(cls, value: object) -> object:
        return int(value) if isinstance(value, np.integer) else value


def check_options(dataset: Dataset, options: SynthesisOptions) -> None:
    """Refuse a table that is too large, is not of bits, or contradicts itself."""
    rows, width = dataset.matrix.shape
    check_limit("max_synthesis_rows", rows, "rows to synthesize", "use fewer inputs or rows")
    columns = width + dataset.schema.output_count
    check_limit("max_synthesis_columns", columns, "inputs and outputs to synthesize", "use fewer")
    check_bits(dataset.inputs, dataset.schema.features, dataset.row_name)
    distinct_rows(dataset)
