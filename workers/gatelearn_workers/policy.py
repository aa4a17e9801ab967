"""How long workers wait, and how often they try."""

from __future__ import annotations

from pydantic import Field

from gatelearn_core.environment import Environment


class Policy(Environment):
    lease_seconds: float = Field(
        default=8, ge=0.1, le=3600, description="How long a silent worker keeps its batch."
    )
    slice_seconds: float = Field(
        default=1,
        gt=0,
        le=3600,
        description="How long a worker stays with one job before the next gets a turn.",
    )
    hang_seconds: float = Field(
        default=15,
        gt=0,
        le=86_400,
        description="How long the loop may spend on 1,024 rows before it counts as hung. Loading "
        "and compiling get two minutes more.",
    )
    max_attempts: int = Field(
        default=4, ge=1, description="Attempts in a row that may break off before a job fails."
    )

    @property
    def beat_seconds(self) -> float:
        """The time between heartbeats, and between sweeps."""
        return min(self.lease_seconds / 4, 1.0)
