"""The training settings, declared once. Python, the CLI, HTTP and the docs all draw on this."""

from __future__ import annotations

import itertools
import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
)

from gatelearn_core.limits import check_limit, limits

LARGEST_INTEGER = 2**63 - 1  # what SQL can store
Item = TypeVar("Item")


def _number(value: Any, demand: str) -> float:
    if not isinstance(value, bool | np.bool_ | bytes):
        try:
            if math.isfinite(number := float(value)):
                return number
        except (TypeError, ValueError, OverflowError):
            pass
    raise ValueError(demand)


def _integer(value: Any, least: int, demand: str) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9][0-9_]{0,30}(?<!_)\s*", value):
        value = int(value.replace("_", ""))
    elif type(value) is not int:
        whole = _number(value, demand)
        exact = isinstance(value, numbers.Integral) or (whole.is_integer() and whole <= 2**53)
        value = int(whole if isinstance(value, str) else value) if exact else -1
    if not least <= value <= LARGEST_INTEGER:
        raise ValueError(demand)
    return int(value)


def _several(value: Any, convert: Callable[[Any], Item]) -> tuple[Item, ...]:
    """One value, a sequence of them, or text with commas between."""
    if isinstance(value, str):
        value = value.split(",")
    elif type(value) in (int, float) or not _is_sequence(value):
        return (convert(value),)
    elif isinstance(value, Set):
        value = sorted(value, key=convert)  # type: ignore[arg-type]
    items = list(itertools.islice(value, limits().max_runs + 1))
    if not items:
        raise ValueError("give at least one value")
    _check_count(len(items))
    return tuple(map(convert, items))


def _is_sequence(value: Any) -> bool:
    return (
        isinstance(value, Iterable)
        and not isinstance(value, bytes | Mapping)
        and getattr(value, "ndim", 1) > 0
    )


def _check_count(count: int) -> None:
    check_limit("max_runs", count, "or more values of one setting", "split the sweep")


def _name(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("give the name of an installed activation, such as 'step'")
    return value.strip()


def _rate(value: Any) -> float:
    demand = "give a positive finite number, such as 0.1"
    if (rate := _number(value, demand)) <= 0:
        raise ValueError(demand)
    return rate


def _seed(value: Any) -> int:
    return _integer(value, 0, "give whole numbers from 0 to 2^63 - 1, or a span such as 0..999")


def _seeds(value: Any) -> range | tuple[int, ...]:
    """A span stays a range, so that a million seeds cost nothing to check or store."""
    if isinstance(value, str) and ".." in value:
        spans = _several(value, _span)
        value = spans[0] if len(spans) == 1 else itertools.chain(*spans)
    if isinstance(value, range) and value and value.step == 1:
        _check_count(_seed(value[-1]) - _seed(value[0]) + 1)
        return value if len(value) > 1 else (value[0],)
    seeds = _several(value, _seed)
    span = range(seeds[0], seeds[0] + len(seeds))
    return span if len(seeds) > 1 and seeds == tuple(span) else seeds


def _span(text: str) -> range:
    first, dots, last = text.partition("..")
    if not (span := range(_seed(first), _seed(last if dots else first) + 1)):
        raise ValueError("write the smaller seed first, as in 0..999")
    return span


def _seeds_as_json(seeds: range | tuple[int, ...]) -> str | tuple[int, ...]:
    return f"{seeds[0]}..{seeds[-1]}" if isinstance(seeds, range) else seeds


def _weight(value: Any) -> float:
    return _number(value, "give finite numbers")


def _optional(convert: Callable[[Any], Any]) -> PlainValidator:
    return PlainValidator(lambda value: None if value is None else convert(value))


def _one_or_more(kind: str) -> WithJsonSchema:
    one = {"type": kind}
    return WithJsonSchema({"anyOf": [one, {"type": "array", "items": one}, {"type": "string"}]})


def _weights(value: Any) -> float | tuple[float, ...]:
    single = "," not in value if isinstance(value, str) else not _is_sequence(value)
    return _weight(value) if single else _several(value, _weight)


_AS_IT_IS = PlainSerializer(lambda value: value)
_UNWRAP_NUMPY = BeforeValidator(
    lambda value: value.item() if isinstance(value, np.generic) else value
)


class Settings(BaseModel):
    """How to train. Where `activation`, `learning_rate` or `seed` is a sequence, a job runs every
    combination for every output."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    activation: Annotated[
        tuple[str, ...],
        PlainValidator(lambda value: _several(value, _name)),
        _AS_IT_IS,
        _one_or_more("string"),
    ] = Field(("step",), description="step, heaviside, sigmoid, tanh, linear or a plugin.")
    learning_rate: Annotated[
        tuple[float, ...] | None,
        _optional(lambda value: _several(value, _rate)),
        _AS_IT_IS,
        _one_or_more("number"),
    ] = Field(
        None,
        description="The size of a step: 0.1, or for an unbounded activation such as linear, "
        "0.1 / mean(‖x‖² + 1).",
    )
    epochs: Annotated[
        int,
        PlainValidator(lambda value: _integer(value, 1, "give a whole number from 1 to 2^63 - 1")),
        WithJsonSchema({"type": "integer", "minimum": 1}),
    ] = Field(1000, description="The budget. A run stops when it has converged.")
    seed: Annotated[
        Any, PlainValidator(_seeds), PlainSerializer(_seeds_as_json), _one_or_more("integer")
    ] = Field((0,), description="Draws the start and the shuffles. A span such as 0..999 sweeps.")
    weights: Annotated[
        float | tuple[float, ...] | None, _optional(_weights), _AS_IT_IS, _one_or_more("number")
    ] = Field(
        None,
        description="The starting weights, in the data's own units. One number stands for all. "
        "Drawn from [-1, 1) unless given.",
    )
    bias: Annotated[float | None, _optional(_weight), WithJsonSchema({"type": "number"})] = Field(
        None, description="The starting bias, in the data's own units. Drawn unless given."
    )
    learn_bias: Annotated[bool, _UNWRAP_NUMPY] = Field(
        True, description="Off keeps the bias where it starts; standardizing then does not centre."
    )
    standardize: Annotated[bool | None, _UNWRAP_NUMPY] = Field(
        None, description="Train on standardized inputs. On, unless every input is 0 or 1."
    )
    shuffle: Annotated[bool | None, _UNWRAP_NUMPY] = Field(
        None, description="Meet the rows in a new order each epoch. On, except for a truth table."
    )
    holdout: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="The share of rows kept out of training and scaling, and scored.",
    )
    holdout_seed: Annotated[
        int, PlainValidator(_seed), WithJsonSchema({"type": "integer", "minimum": 0})
    ] = Field(0, description="Draws the held-out rows, which all runs of a job share.")
    keep: Literal["best", "last"] = Field(
        "best",
        description="What an unconverged run keeps: the end-of-epoch weights with the fewest "
        "wrong rows (best), or the last.",
    )
    record_weights: Annotated[bool | None, _UNWRAP_NUMPY] = Field(
        None,
        description="Put each epoch's weights and bias in the history. On while the job's budget "
        "of snapshots fits in a million numbers.",
    )

    @property
    def runs_per_output(self) -> int:
        return len(self.activation) * len(self.learning_rate or (None,)) * len(self.seed)
