"""Using a job's model."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, ConfigDict, Field

from gatelearn.results.network import Network
from gatelearn.server.api import answers
from gatelearn.server.api.answers import FAILURES, Json
from gatelearn.server.api.bodies import Body, body_of, described, reader_options
from gatelearn.server.api.submissions import Cell
from gatelearn.server.service import JobId, Service, TheService
from gatelearn_core.errors import InputError
from gatelearn_core.jobs import State
from gatelearn_core.models.model import Model
from gatelearn_core.validation import validated
from gatelearn_core.wording import brief, suggestion

router = APIRouter(prefix="/v1/jobs/{id}", tags=["Models"], responses=FAILURES)


class Rows(BaseModel):
    """Raw rows, as the training data had them."""

    model_config = ConfigDict(extra="forbid")

    rows: list[list[Cell]] | list[dict[str, Cell]] = Field(
        description="Lists of values, or objects whose keys are the columns' names.",
        examples=[[[1, 1], [0, 1]]],
    )
    unknown: Literal["error", "ignore"] = Field(
        "error", description="What to do about a word that training never saw."
    )
    missing_words: list[str] | None = Field(
        None, description="The words that mean null, if not those of training."
    )


Module = Annotated[str, Query(description="The module's name.")]

_FILE_FIELDS = ("format", "unknown", "missing_words", "outputs", "index_base")
_ROWS_OR_FILE = described("Rows", {name: {"type": "string"} for name in _FILE_FIELDS})


Target = Annotated[str | None, Query(description="The label column.")]
Run = Annotated[int | None, Query(ge=0, le=2**31, description="This run's model, not the best.")]


@router.get("/model", response_model=dict[str, Any])
def model(service: TheService, job_id: JobId, run: Run = None) -> Response:
    """The model file: that of the best runs, an analysis's weights or a synthesis's network."""
    return Response(_model(service, job_id, run).to_json(), media_type=Json.media_type)


@router.post("/predict", response_model=answers.Predictions, openapi_extra=_ROWS_OR_FILE)
async def predict(request: Request, service: TheService, job_id: JobId, run: Run = None) -> Json:
    """A label for each row or, for a circuit, a list of bits."""

    def answer(rows: Any, **options: Any) -> Any:
        return {"predictions": _model(service, job_id, run).predict(rows, **options).tolist()}

    return await _on_rows(request, answer)


@router.post("/probabilities", response_model=answers.Probabilities, openapi_extra=_ROWS_OR_FILE)
async def probabilities(
    request: Request, service: TheService, job_id: JobId, run: Run = None
) -> Json:
    """For each row, the probability of each class."""

    def answer(rows: Any, **options: Any) -> Any:
        model = _model(service, job_id, run)
        labels = model.schema.labels
        columns = model.schema.outputs if labels.kind == "circuit" else labels.values
        return {"columns": columns, "probabilities": model.probabilities(rows, **options)}

    return await _on_rows(request, answer)


@router.post("/score", response_model=answers.Score, openapi_extra=_ROWS_OR_FILE)
async def score(
    request: Request, service: TheService, job_id: JobId, target: Target = None, run: Run = None
) -> Json:
    """The model's accuracy on rows that have their labels."""

    def answer(rows: Any, **options: Any) -> Any:
        return {"accuracy": _model(service, job_id, run).score(rows, target=target, **options)}

    return await _on_rows(request, answer)


@router.post("/evaluate", response_model=answers.Evaluation, openapi_extra=_ROWS_OR_FILE)
async def evaluate(
    request: Request, service: TheService, job_id: JobId, target: Target = None, run: Run = None
) -> Json:
    """How the model does on rows that have their labels, beside the majority guess."""

    def answer(rows: Any, **options: Any) -> Any:
        return _model(service, job_id, run).evaluate(rows, target=target, **options).to_json()

    return await _on_rows(request, answer)


@router.get("/verilog", response_class=PlainTextResponse)
def verilog(
    service: TheService,
    job_id: JobId,
    module: Module = "gate",
    testbench: Annotated[bool, Query(description="Give the testbench instead.")] = False,
) -> bytes:
    """The job's threshold gates as Verilog."""
    chunks = service.job(job_id).export("testbench" if testbench else "verilog", module=module)
    return b"".join(chunks)


@router.get("/blif", response_class=PlainTextResponse)
def blif(service: TheService, job_id: JobId, module: Module = "gate") -> bytes:
    """The job's threshold gates as BLIF."""
    return b"".join(service.job(job_id).export("blif", module=module))


@router.get("/th", response_class=PlainTextResponse)
def th(service: TheService, job_id: JobId, module: Module = "gate") -> bytes:
    """The job's threshold gates as a .th gate list."""
    return b"".join(service.job(job_id).export("th", module=module))


async def _on_rows(request: Request, answer: Callable[..., Any]) -> Json:
    def work(body: Body) -> Any:
        rows, options = _rows(body)
        return answer(rows, **options)

    async with body_of(request) as body:
        return Json(await run_in_threadpool(work, body))


def _rows(body: Body) -> tuple[Any, dict[str, Any]]:
    """A file or a list, and never text, which a model would open as a path."""
    if not (file := body.file()):
        given = validated(Rows, body.values)
        return given.rows, {"unknown": given.unknown, "missing_words": given.missing_words}
    options = body.take(reader_options() | {"unknown"})
    for name in body.values:
        remedy = suggestion(name, reader_options())
        raise InputError(f"{brief(name)} is no option for reading a file; {remedy}", field=name)
    return file, options


def _model(service: Service, job_id: int, run: int | None) -> Model | Network:
    job = service.job(job_id)
    return (
        _final_model(service, job_id, run)
        if job.last_seen.state is State.DONE
        else job.predictor(run)
    )


@lru_cache(maxsize=16)
def _final_model(service: Service, job_id: int, run: int | None) -> Model | Network:
    """Finding the best of a million runs takes too long to do for each prediction."""
    return service.job(job_id).predictor(run)
