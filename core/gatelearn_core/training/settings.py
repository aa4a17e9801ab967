"""The training settings, declared once. Python, the CLI, HTTP and the docs all draw on this."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

import numpy as np
import orjson
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
)

from gatelearn_core.conversions import as_integer, as_number, check_count, is_sequence, several
from gatelearn_core.models.model import Model

TEXTBOOK_EPOCHS = 1000
DEFAULT_RATE = 0.1


def _name(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("give the name of an installed activation, such as 'step'")
    return value.strip()


def _rate(value: Any) -> float:
    demand = "give a positive finite number, such as 0.1"
    if (rate := as_number(value, demand)) <= 0:
        raise ValueError(demand)
    return rate


def _seed(value: Any) -> int:
    return as_integer(value, 0, "give whole numbers from 0 to 2^63 - 1, or a span such as 0..999")


def _seeds(value: Any) -> range | tuple[int, ...]:
    """A span stays a range, so that a million seeds cost nothing to check or store."""
    if isinstance(value, str) and ".." in value:
        spans = several(value, _span)
        value = spans[0] if len(spans) == 1 else itertools.chain(*spans)
    if isinstance(value, range) and value and value.step == 1:
        check_count(_seed(value[-1]) - _seed(value[0]) + 1)
        return value if len(value) > 1 else (value[0],)
    seeds = several(value, _seed)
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
    return as_number(value, "give finite numbers")


def _optional(convert: Callable[[Any], Any]) -> PlainValidator:
    return PlainValidator(lambda value: None if value is None else convert(value))


def _one_or_more(kind: str) -> WithJsonSchema:
    one = {"type": kind}
    return WithJsonSchema({"anyOf": [one, {"type": "array", "items": one}, {"type": "string"}]})


def _margin(value: Any) -> float:
    demand = "give a finite number from 0, such as 0.2"
    if (margin := as_number(value, demand)) < 0:
        raise ValueError(demand)
    return margin + 0.0


def _class_weight(value: Any) -> str | dict[str, float]:
    demand = 'give "balanced", or a weight from 0 for each label, as in {"yes": 3} or yes=3,no=1'
    if isinstance(value, str):
        if value.strip() == "balanced":
            return "balanced"
        value = {
            label.strip(): weight
            for label, _, weight in (pair.rpartition("=") for pair in value.split(","))
        }
    if not isinstance(value, Mapping) or not value:
        raise ValueError(demand)
    weights = {str(label): as_number(weight, demand) for label, weight in value.items()}
    if min(weights.values()) < 0:
        raise ValueError(demand)
    return dict(sorted(weights.items()))


def _start(value: Any) -> dict[str, Any]:
    """A model, as its file has it. Text is never taken for a path: it may come from a request."""
    if isinstance(value, Mapping):
        value = Model.from_json(orjson.dumps(value))
    elif isinstance(value, str) and value.lstrip().startswith("{"):
        value = Model.from_json(value.encode(errors="replace"))
    if not isinstance(value, Model):
        raise ValueError("give a Model, such as job.model() or Model.load(path), or its JSON")
    saved: dict[str, Any] = orjson.loads(value.to_json())
    return saved


def _weights(value: Any) -> float | tuple[float, ...]:
    if isinstance(value, Model) or _has_rows(value):
        raise ValueError(
            "give one flat list with a number for each input, or go on from a model with start"
        )
    single = "," not in value if isinstance(value, str) else not is_sequence(value)
    return _weight(value) if single else several(value, _weight)


def _has_rows(value: Any) -> bool:
    rows = isinstance(value, list | tuple) and any(
        not isinstance(row, str) and is_sequence(row) for row in value
    )
    return rows or getattr(value, "ndim", 1) > 1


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
        PlainValidator(lambda value: several(value, _name)),
        _AS_IT_IS,
        _one_or_more("string"),
    ] = Field(("step",), description="step, heaviside, sign, sigmoid, tanh, linear or a plugin.")
    learning_rate: Annotated[
        tuple[float, ...] | None,
        _optional(lambda value: several(value, _rate)),
        _AS_IT_IS,
        _one_or_more("number"),
    ] = Field(
        None,
        description="The size of a step: 0.1, or for an unbounded activation such as linear, "
        "0.1 / mean(‖x‖² + 1).",
    )
    epochs: Annotated[
        int | None,
        _optional(lambda value: as_integer(value, 1, "give a whole number from 1 to 2^63 - 1")),
        WithJsonSchema({"type": "integer", "minimum": 1}),
    ] = Field(
        None,
        description="The most epochs that a run may take: 1,000, or for an average 20,000 / rows, "
        "but from 10 to 100.",
    )
    seed: Annotated[
        Any, PlainValidator(_seeds), PlainSerializer(_seeds_as_json), _one_or_more("integer")
    ] = Field((0,), description="Draws the start and the shuffles. A span such as 0..999 sweeps.")
    weights: Annotated[
        float | tuple[float, ...] | None, _optional(_weights), _AS_IT_IS, _one_or_more("number")
    ] = Field(
        None,
        description="The starting weights, in the data's own units. One number stands for all. "
        "Unless given, they are drawn from [-1, 1), or are 0 for an average.",
    )
    bias: Annotated[float | None, _optional(_weight), WithJsonSchema({"type": "number"})] = Field(
        None,
        description="The starting bias, in the data's own units. Its default is like the weights'.",
    )
    start: Annotated[
        dict[str, Any] | None, _optional(_start), _AS_IT_IS, WithJsonSchema({"type": "object"})
    ] = Field(
        None,
        description="A model to go on from, in the place of weights and bias. Its columns and "
        "classes are matched by name.",
    )
    margin: Annotated[float | None, _optional(_margin), WithJsonSchema({"type": "number"})] = Field(
        None,
        description="A row also gets a step if it is right by less than this. It is 0, except for "
        "an average with a threshold activation, which gets the size of a typical step.",
    )
    class_weight: Annotated[
        str | dict[str, float] | None,
        _optional(_class_weight),
        _AS_IT_IS,
        WithJsonSchema(
            {
                "anyOf": [
                    {"type": "string"},
                    {"type": "object", "additionalProperties": {"type": "number"}},
                ]
            }
        ),
    ] = Field(
        None,
        description="Multiplies the steps on each class's rows. balanced makes all classes count "
        "alike; or give weights by label, as in yes=3,no=1.",
    )
    learn_bias: Annotated[bool, _UNWRAP_NUMPY] = Field(
        True, description="Off keeps the bias where it starts; standardizing then does not centre."
    )
    standardize: Annotated[bool | None, _UNWRAP_NUMPY] = Field(
        None,
        description="Train on standardized inputs. It is on, except for truth tables, exercises "
        "and inputs that are all 0 or 1.",
    )
    shuffle: Annotated[bool | None, _UNWRAP_NUMPY] = Field(
        None,
        description="Meet the rows in a new order each epoch. It is on, except for truth tables "
        "and exercises.",
    )
    holdout: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="The share of rows kept out of training and scaling, and scored.",
    )
    holdout_seed: Annotated[
        int,
        PlainValidator(
            lambda value: as_integer(
                value, 0, "give one whole number from 0; for several splits, train once for each"
            )
        ),
        WithJsonSchema({"type": "integer", "minimum": 0}),
    ] = Field(0, description="Draws the held-out rows, which all runs of a job share.")
    keep: Literal["average", "best", "last"] | None = Field(
        None,
        description="Which weights a run keeps: their average over the run, those of the epoch "
        "with the fewest wrong rows, or the last. A table gets the average unless a start is "
        "given, and anything else gets the best.",
    )
    exact: Annotated[bool | None, _UNWRAP_NUMPY] = Field(
        None,
        description="Calculate in decimals, as on paper. It is on wherever possible: with a "
        "threshold activation, raw inputs, and short decimals for the start and all else.",
    )
    record_weights: Annotated[bool | None, _UNWRAP_NUMPY] = Field(
        None,
        description="Put each epoch's weights and bias in the history. It is on if that cannot "
        "come to more than a million numbers for the whole job.",
    )

    @property
    def budget(self) -> int:
        return self.epochs or TEXTBOOK_EPOCHS

    @property
    def start_model(self) -> Model | None:
        return None if self.start is None else Model.from_json(orjson.dumps(self.start))

    @property
    def runs_per_output(self) -> int:
        return len(self.activation) * len(self.learning_rate or (None,)) * len(self.seed)
