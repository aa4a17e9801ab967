"""What a kind of job tells the rest of gatelearn: its options, what it admits, and its batches."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.reading.files import CODING_OPTIONS
from gatelearn_core.reading.loading import load
from gatelearn_core.validation import validated

Options = TypeVar("Options", bound=BaseModel)


class Part(Protocol):
    """The part of a job that one batch does. It is a named tuple, which is stored as JSON."""

    @property
    def size(self) -> int:
        """How many of the job's units it has."""

    def _asdict(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Kind(Generic[Options]):
    name: str
    unit: str  # what its progress counts, such as "run"
    options: type[Options]
    # Refuses what cannot work, and settles any default that depends on the dataset.
    admit: Callable[[Dataset, Options], tuple[Dataset, Options]]
    split: Callable[[Dataset, Options], Sequence[Part]]
    load: Callable[[Any, Options], Dataset] = lambda source, _: load(source)

    def request(self, source: Any, values: Mapping[str, Any]) -> Request[Options]:
        """A job that has passed every check. Nothing is stored or compiled yet."""
        given = validated(self.options, values, CODING_OPTIONS)
        return Request(self, *self.admit(self.load(source, given), given), given)


@dataclass(frozen=True)
class Request(Generic[Options]):
    kind: Kind[Options]
    dataset: Dataset
    options: Options
    given: Options  # as the user gave them

    @property
    def chosen(self) -> list[str]:
        """The options that the user did not leave to their defaults."""
        return [
            name
            for name in sorted(self.given.model_fields_set)
            if getattr(self.given, name) is not None
        ]

    def repeats(self, stored_options: str, chosen_then: Sequence[str]) -> bool:
        """Whether it asks for what a stored job asked for, perhaps of an earlier version.

        An option that both left to its default agrees, even if it is new or its default is.
        """
        stored = self.kind.options.model_validate_json(stored_options)
        names = {*self.chosen, *chosen_then}
        return all(getattr(stored, name) == getattr(self.options, name) for name in names)
