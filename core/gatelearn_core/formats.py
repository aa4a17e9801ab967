"""The versions of what gatelearn stores. Each reader opens every earlier version."""

from __future__ import annotations

from typing import NamedTuple

from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief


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
