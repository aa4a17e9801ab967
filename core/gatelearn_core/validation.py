"""Turns pydantic's reports into one-line errors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from gatelearn_core.errors import InputError, brief, suggestion
from gatelearn_core.readers import CODING_OPTIONS

Declared = TypeVar("Declared", bound=BaseModel)


def validated(declaration: type[Declared], values: Mapping[str, Any]) -> Declared:
    """The settings or options, or an InputError that names the first wrong one."""
    try:
        return declaration.model_validate(values)
    except ValidationError as error:
        problem = error.errors(include_url=False)[0]
    field = str(problem["loc"][0]) if problem["loc"] else None
    if problem["type"] == "extra_forbidden":
        remedy = suggestion(str(field), declaration.model_fields)
        if field in CODING_OPTIONS:
            remedy = "it is an option of load, so give the dataset as load(path, ...)"
        raise InputError(f"unknown setting {brief(field)}; {remedy}", field=field)
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        cause.field = field
        raise cause
    demand = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    raise InputError(f"{field or 'a setting'} is {brief(problem['input'])}; {demand}", field=field)
