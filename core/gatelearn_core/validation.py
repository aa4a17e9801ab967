"""Turns pydantic's reports into one-line errors."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief, suggestion

Declared = TypeVar("Declared", bound=BaseModel)

_adapter = cache(TypeAdapter)


class Report(Protocol):
    """An error of pydantic's, or FastAPI's wrapping of one."""

    def errors(self) -> Sequence[Any]: ...


@dataclass(frozen=True)
class Problem:
    place: tuple[str, ...]  # the field, and the way into it
    value: object
    demand: str  # what the value should be
    is_unknown_field: bool
    cause: object  # what a validator of ours raised

    def error(self, field: str | None) -> InputError:
        if isinstance(self.cause, InputError):
            self.cause.field = field
            return self.cause
        message = f"{field or 'a setting'} is {brief(self.value)}; {self.demand}"
        return InputError(message, field=field)


def first_problem(report: Report) -> Problem:
    first = report.errors()[0]
    return Problem(
        place=tuple(map(str, first["loc"])),
        value=first["input"],
        demand=first["msg"].removeprefix("Value error, ").replace("Input should", "it should"),
        is_unknown_field=first["type"] == "extra_forbidden",
        cause=first.get("ctx", {}).get("error"),
    )


def validated(
    declaration: type[Declared], values: Mapping[str, Any], of_load: Collection[str] = ()
) -> Declared:
    """The settings or options, or an InputError that names the first wrong one.

    `of_load` names the options that belong to `load`, and are easily given here by mistake.
    """
    try:
        return declaration.model_validate(values)
    except ValidationError as error:
        problem = first_problem(error)
    field = next(iter(problem.place), None)
    if not problem.is_unknown_field:
        raise problem.error(field)
    remedy = suggestion(str(field), declaration.model_fields)
    if field in of_load:
        remedy = "it is an option of load, so give the dataset as load(path, ...)"
    raise InputError(f"unknown setting {brief(field)}; {remedy}", field=field)


def parsed_json(declaration: type, text: bytes, what: str) -> Any:
    """JSON that gatelearn wrote, checked against the dataclass that it was written from."""
    try:
        return _adapter(declaration).validate_json(text)
    except ValidationError as error:
        problem = first_problem(error)
    place = brief(".".join(problem.place)) if problem.place else "its text"
    raise InputError(f"{what} is damaged ({place}: {problem.demand}); write it again")
