"""What the form for a new job offers, taken from the settings' declarations and the plugins."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.plugins.datasets import from_reference

_GATES = ("and", "or", "nand", "nor", "xor", "xnor")
_PRESETS = {
    2: [*_GATES, "implies"],
    3: [*(f"{gate}:3" for gate in _GATES), "majority:3"],
    4: [*(f"{gate}:4" for gate in _GATES), "at-least:2,4"],
}


@dataclass(frozen=True)
class Field:
    name: str
    help: str
    default: str
    choices: list[str]  # none for free text


@dataclass(frozen=True)
class TruthTable:
    """A truth table to click, and the outputs of the gates that have its size, by reference."""

    rows: list[list[int]]
    presets: dict[str, str]


def fields(declaration: type[BaseModel]) -> list[Field]:
    defaults, found = declaration().model_dump(mode="json"), []
    for name, field in declaration.model_fields.items():
        kind: Any = field.annotation
        literals = (each for each in (kind, *get_args(kind)) if get_origin(each) is Literal)
        choices = list(get_args(next(literals, None)))
        choices = ["on", "off"] if kind in (bool, bool | None) else choices
        found.append(Field(name, field.description or "", shown(defaults[name]), choices))
    return found


def shown(value: Any) -> str:
    """A setting's value as the form takes it."""
    if isinstance(value, list):
        return ", ".join(map(shown, value[:100]))
    if isinstance(value, dict):
        is_model = "format" in value and "schema" in value
        return (
            "a model"
            if is_model
            else ", ".join(f"{key}={shown(each)}" for key, each in value.items())
        )
    if isinstance(value, bool):
        return "on" if value else "off"
    return "automatic" if value is None else str(value).removesuffix(".0")


@cache
def tables() -> dict[int, TruthTable]:
    found = {arity: TruthTable(Dataset.rows_of(arity).tolist(), {}) for arity in _PRESETS}
    for arity, references in _PRESETS.items():
        for reference in references:
            with suppress(InputError):  # another package may claim the name
                bits = from_reference(reference).targets[:, 0]
                found[arity].presets[reference] = "".join(str(int(bit)) for bit in bits)
    return found
