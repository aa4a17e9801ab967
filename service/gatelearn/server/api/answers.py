"""The shapes of the API's answers. They describe it; orjson writes it, and keeps every bit."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, get_type_hints
from urllib.parse import urlencode

import orjson
from fastapi import Request, Response
from pydantic import BaseModel, Field, create_model

from gatelearn_core.jobs import JobInfo
from gatelearn_core.training.runs import Outcome, RunRow

Exact = int | str
Label = bool | int | float | str


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
        try:
            return orjson.dumps(content, option=options)
        except orjson.JSONEncodeError:  # an error's message may quote a lone surrogate
            return json.dumps(content).encode()


class Error(BaseModel):
    type: str = Field(description="The class that the Python client raises, such as InputError.")
    message: str = Field(description="One line: the cause, then the remedy.")
    field: str | None = Field(description="The part of the request that is wrong, if one is.")


class Failure(BaseModel):
    error: Error


_FAILURE = {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}
FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request is wrong, and changed nothing.", "content": _FAILURE},
    503: {"description": "The database does not answer. Try again.", "content": _FAILURE},
}


class Page(BaseModel):
    next: str | None = Field(description="The next page's path, or null on the last.")


def page(request: Request, name: str, items: list[Any], after: Mapping[str, Any] | None) -> Json:
    """One page of items. `after` is how the next page's query differs, if there may be one."""
    query = urlencode({**request.query_params, **(after or {})})
    return Json({name: items, "next": after and f"{request.scope['path']}?{query}"})


class Jobs(Page):
    jobs: list[JobInfo]


_RUN_FIELDS: dict[str, Any] = get_type_hints(RunRow)
Run = create_model("Run", __doc__=RunRow.__doc__, **_RUN_FIELDS)


class Runs(Page):
    runs: list[Run]  # type: ignore[valid-type]


class Count(BaseModel):
    count: int


class History(BaseModel):
    """One entry for each epoch. `weights` and `bias` are null unless they were recorded."""

    run: int
    errors: list[int]
    loss: list[float]
    weights: list[list[float]] | None
    bias: list[float] | None


class Histories(BaseModel):
    histories: list[History]


class Group(BaseModel):
    """The ended runs that share the values of the `by` columns, which it also has."""

    output: str | None = None
    activation: str | None = None
    learning_rate: float | None = None
    seed: int | None = None
    outcome: Outcome | None = None
    runs: int
    converged: int
    converged_share: float
    epochs_to_converge: float | None
    accuracy: float | None
    holdout_accuracy: float | None


class Summary(BaseModel):
    groups: list[Group]


class Verdict(BaseModel):
    """Numbers are exact: a fraction, or an integer past 2^53, is text such as "3/2"."""

    position: int
    output: str
    separable: bool | None
    weights: list[Exact] | None
    threshold: Exact | None
    minimal: bool
    witness: dict[str, Exact] | None = Field(description="Each row's multiplier, by row from 0.")
    margin: Exact | None
    noise_yield: float | None
    explanation: str | None = None
    witness_lines: dict[str, int] | None = Field(
        None, description="With explain, the line of each of the witness's rows in its file."
    )


class Verdicts(Page):
    verdicts: list[Verdict]


class Predictions(BaseModel):
    predictions: list[Label | list[int]]


class Probabilities(BaseModel):
    columns: list[Label] = Field(description="The classes, or a circuit's outputs.")
    probabilities: list[list[float]]


class Score(BaseModel):
    accuracy: float


class Accuracy(BaseModel):
    accuracy: float = Field(description="On the training rows.")
    holdout_accuracy: float | None


class Evaluation(BaseModel):
    """Each class's figures are in the order of `labels`."""

    rows: str = Field(description="training, held-out or given.")
    count: int
    accuracy: float
    majority_accuracy: float = Field(description="Of always answering the most frequent label.")
    balanced_accuracy: float
    labels: list[Label]
    precision: list[float | None]
    recall: list[float | None]
    confusion: list[list[int]] = Field(description="True labels by predicted labels.")
