"""The contract of a dataset plugin: a function, called by a reference such as `name:arg,arg`."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache

from pydantic import TypeAdapter, ValidationError

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import GatelearnError, InputError, cause_of
from gatelearn_core.plugins import registry
from gatelearn_core.validation import first_problem
from gatelearn_core.wording import brief


def is_reference(text: str) -> bool:
    """Whether the text names an installed dataset plugin."""
    return _split(text)[0] in registry.installed("dataset")


def from_reference(reference: str) -> Dataset:
    """The dataset that a plugin makes. This never takes the reference for a path."""
    name, argument_text = _split(reference)
    function, parameters = dataset_plugin(name)
    arguments = _arguments(name, parameters, argument_text)
    try:
        dataset = function(*arguments)
    except GatelearnError:
        raise
    except (Exception, SystemExit) as error:
        raise registry.find("dataset", name).fault(
            f"raised {cause_of(error)}; check the arguments of {brief(reference)}"
        ) from error
    if not isinstance(dataset, Dataset):
        raise registry.find("dataset", name).fault(
            f"returned a {type(dataset).__name__}; it must return a Dataset"
        )
    return dataset.named(reference.strip(), registry.versions("dataset", name))


@cache
def dataset_plugin(name: str) -> tuple[Callable[..., object], list[inspect.Parameter]]:
    plugin = registry.find("dataset", name)
    function = plugin.load(Callable)  # type: ignore[arg-type]
    try:
        parameters = inspect.signature(function, eval_str=True).parameters.values()
    except Exception as error:
        raise plugin.fault(f"has annotations that cannot be read ({cause_of(error)})") from error
    return function, [each for each in parameters if each.kind < each.KEYWORD_ONLY]


def usage(name: str) -> str:
    """How to write the reference, such as `at-least:K,INPUTS` or `and[:INPUTS=2]`."""
    text = name
    for position, parameter in enumerate(dataset_plugin(name)[1]):
        word = ("," if position else ":") + parameter.name.upper()
        if parameter.kind is parameter.VAR_POSITIONAL:
            word += "..."
        text += word if parameter.default is parameter.empty else f"[{word}={parameter.default}]"
    return text


def _split(reference: str) -> tuple[str, str]:
    name, _, argument_text = reference.strip().partition(":")
    if name not in registry.installed("dataset") and name.lower() in registry.installed("dataset"):
        name = name.lower()
    return name, argument_text


def _arguments(name: str, parameters: list[inspect.Parameter], text: str) -> list[object]:
    takes_any_number = bool(parameters) and parameters[-1].kind is inspect.Parameter.VAR_POSITIONAL
    # A closing text argument, such as an expression, keeps its commas.
    keeps_commas = bool(parameters) and not takes_any_number and parameters[-1].annotation is str
    words = text.split(",", len(parameters) - 1 if keeps_commas else -1) if text else []
    least = sum(each.default is each.empty for each in parameters) - takes_any_number
    if len(words) < least or (len(words) > len(parameters) and not takes_any_number):
        raise InputError(
            f"the dataset {name!r} got {len(words)} argument(s); write {usage(name)}",
            field="dataset",
        )
    arguments = []
    for position, word in enumerate(words):
        index = min(position, len(parameters) - 1)
        try:
            arguments.append(_validator(name, index).validate_python(word.strip()))
        except ValidationError as error:
            raise InputError(
                f"{parameters[index].name.upper()} of {name!r} is {brief(word)}: "
                f"{first_problem(error).demand}; write {usage(name)}",
                field="dataset",
            ) from None
    return arguments


@cache
def _validator(name: str, index: int) -> TypeAdapter[object]:
    parameter = dataset_plugin(name)[1][index]
    return TypeAdapter(str if parameter.annotation is parameter.empty else parameter.annotation)
