"""What a worker needs of a kind of job."""

from __future__ import annotations

from abc import ABC, abstractmethod

from gatelearn_store.queue.slices import Slice


class Work(ABC):
    """One batch in this process. A kind's subclass is made of a Claim and a DatasetCache.

    `advance` has the worker's thread. Another thread reads `beats` and calls `stop`.
    """

    what: str  # is named if it hangs
    extra_patience: float = 0  # seconds that it may go without a beat, beyond the usual
    versions: dict[str, str]  # of the packages that its results depend on

    def prepare(self) -> None:  # noqa: B027
        """Do what is slow but no part of a slice, such as compiling."""

    @abstractmethod
    def advance(self, spent: int) -> Slice:
        """Work until the end, or until `stop`. The job has `spent` so much of its budget."""

    @abstractmethod
    def stop(self, *, abandon: bool) -> None:
        """End the slice soon. With `abandon` it will not be stored."""

    @property
    @abstractmethod
    def beats(self) -> int:
        """Grows for as long as the work gets on."""

    def close(self) -> None:  # noqa: B027
        """This process is done with the batch."""
