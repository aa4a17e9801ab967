"""Configuration that comes from GATELEARN_* variables."""

from __future__ import annotations

from typing import Any, Self

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from gatelearn_core.errors import InputError


class Environment(BaseSettings):
    """Each field is read from GATELEARN_ and its name in capitals."""

    model_config = SettingsConfigDict(env_prefix="GATELEARN_", env_ignore_empty=True, frozen=True)

    @classmethod
    def read(cls, **given: Any) -> Self:
        """The variables' values, except where an argument other than None is given."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            variable = f"GATELEARN_{str(problem['loc'][0]).upper()}"
            raise InputError(f"{variable}: {problem['msg']}; correct or unset it") from None
