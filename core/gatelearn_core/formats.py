"""The versions of what gatelearn stores. Each reader opens every earlier version."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief


@dataclass(frozen=True)
class Stamp:
    """What a JSON file says it is. This is read first, since the rest depends on it."""

    format: str = ""
    version: int = 0


class Format(NamedTuple):
    what: str
    version: int  # the one that is written

    def check(self, found: int) -> None:
        if found > self.version:
            raise InputError(
                f"{self.what} has format {brief(found)}, of a later gatelearn; upgrade gatelearn"
            )
        if found < 1:
            raise InputError(
                f"{self.what} is damaged (its format is {brief(found)}); write it again"
            )


DATASET = Format("the dataset", 2)
CHECKPOINT = Format("the checkpoint", 1)
MODEL = Format("the model", 2)
NETWORK = Format("the network", 1)
SEARCH = Format("the search's checkpoint", 1)
