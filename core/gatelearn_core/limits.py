"""The stated limits. Each is checked before anything of that size is allocated."""

from __future__ import annotations

from functools import cache

from pydantic import Field

from gatelearn_core.environment import Environment
from gatelearn_core.errors import LimitError
from gatelearn_core.wording import brief


class Limits(Environment):
    max_arity: int = Field(24, gt=0, le=30, description="Inputs of a whole truth table.")
    max_runs: int = Field(1_000_000, gt=0, description="Runs in one job.")
    max_jobs_at_once: int = Field(100_000, gt=0, description="Jobs in one `submit_many`.")
    max_dataset_bytes: int = Field(
        2 * 1024**3, gt=0, description="Bytes that a dataset's inputs and targets take in memory."
    )
    max_history_epochs: int = Field(
        250_000_000, gt=0, description="Epochs that one job really stores, over all its runs."
    )
    max_weights: int = Field(
        250_000_000,
        gt=0,
        description="Weights that one job stores: those of its runs, and again its snapshots.",
    )
    max_synthesis_rows: int = Field(65_536, gt=0, description="Rows of a table to synthesize.")
    max_synthesis_columns: int = Field(
        512, gt=0, description="Inputs and outputs, together, of a table to synthesize."
    )
    max_synthesis_gates: int = Field(
        10_000, gt=0, description="Gates of the first network, which a synthesis then shrinks."
    )


@cache
def limits() -> Limits:
    return Limits.read()


def check_limit(name: str, amount: int, what: str, remedy: str) -> None:
    """Refuse `amount` of `what` if it is past the limit called `name`."""
    limit = getattr(limits(), name)
    if amount > limit:
        shown = f"{amount:,}" if amount < 10**30 else brief(amount, 30)
        raise LimitError(
            f"{shown} {what} is past the limit of {limit:,}; "
            f"{remedy}, or raise GATELEARN_{name.upper()}"
        )


def check_arity(arity: int) -> None:
    """Refuse a whole truth table of too many inputs."""
    check_limit("max_arity", arity, "inputs in a truth table", "use fewer inputs")


def check_dataset_bytes(size: int) -> None:
    """Refuse a dataset that would take `size` bytes of memory."""
    check_limit("max_dataset_bytes", size, "bytes in a dataset", "use fewer rows or columns")
