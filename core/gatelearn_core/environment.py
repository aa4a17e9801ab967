"""What a process learns of its surroundings: GATELEARN_* variables, and its cores."""

from __future__ import annotations

import os
from typing import Any, Self

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from gatelearn_core.errors import InputError
from gatelearn_core.validation import first_problem


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Environment(BaseSettings):
    """Each field is read from GATELEARN_ and its name in capitals."""

    model_config = SettingsConfigDict(env_prefix="GATELEARN_", env_ignore_empty=True, frozen=True)

    @classmethod
    def read(cls, **given: Any) -> Self:
        """The variables' values, except where an argument other than None is given."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problem = first_problem(error)
            variable = f"GATELEARN_{problem.place[0].upper()}"
            raise InputError(f"{variable}: {problem.demand}; correct or unset it") from None
