"""The pages, and the parts of them that load late or keep themselves current."""

from __future__ import annotations

from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse

from gatelearn.figures import plane
from gatelearn.figures.network import network_figure
from gatelearn.plugin_list import plugin_list
from gatelearn.results.next_step import is_small, leads_to_synthesis, network_at_once
from gatelearn.server.api.jobs import Before, StateFilter
from gatelearn.server.api.queries import Position
from gatelearn.server.body_limits import body_limits
from gatelearn.server.dashboard import forms, reports
from gatelearn.server.dashboard.contract import Pages
from gatelearn.server.dashboard.rendering import render
from gatelearn.server.service import JobId, TheService
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.jobs import State
from gatelearn_core.proofs.explanation import explain
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.training.verdicts import VERDICT_SECONDS
from gatelearn_core.wording import brief

router = APIRouter(include_in_schema=False)

Chosen = Annotated[int | None, Query(ge=0, le=2**31)]

_JOBS_IN_A_PAGE = 25


async def _pages(request: Request) -> dict[str, Pages]:
    pages: dict[str, Pages] = request.app.state.pages
    return pages


ThePages = Annotated[dict[str, Pages], Depends(_pages)]


@router.get("/")
def jobs_page(service: TheService, state: StateFilter = None, before: Before = None) -> Response:
    jobs = service.backend.newest(state, before, _JOBS_IN_A_PAGE + 1)
    shown = jobs[:_JOBS_IN_A_PAGE]
    older = shown[-1].id if jobs != shown else None
    return render("jobs.html", jobs=shown, states=State, state=state, before=before, older=older)


@router.get("/new")
def new_job_page(pages: ThePages) -> Response:
    return render(
        "new.html",
        tables=forms.tables(),
        routes=[(each.route, each.verb) for each in pages.values()],
        kinds=[(each, forms.fields(each.kind.options)) for each in pages.values()],
        plugins=[plugin for plugin in plugin_list() if not plugin.error],
        most_bytes=body_limits().max_upload_bytes,
    )


@router.get("/plugins")
def plugins_page() -> Response:
    return render("plugins.html", plugins=plugin_list())


@router.get("/docs")
def api_page(request: Request) -> Response:
    address = str(request.base_url).rstrip("/")
    return render("api.html", schema=request.app.openapi(), address=address)


@router.get("/jobs/{id}")
def job_page(
    service: TheService, pages: ThePages, job_id: JobId, run: Chosen = None, first: Position = 0
) -> Response:
    job, settings = service.backend.info(job_id), service.source(job_id).settings()
    shown = {name: forms.shown(value) for name, value in settings.items()}
    return render("job.html", job=job, page=pages[job.kind], settings=shown, run=run, first=first)


@router.get("/jobs/{id}/status")
def status_part(service: TheService, job_id: JobId) -> Response:
    return render("status.html", job=service.backend.info(job_id))


@router.get("/jobs/{id}/results")
def results_part(
    service: TheService, pages: ThePages, job_id: JobId, run: Chosen = None, first: Position = 0
) -> Response:
    job = service.backend.info(job_id)
    return pages[job.kind].results(service.backend, job, run, first)


@router.get("/jobs/{id}/verdict")
def verdict_part(
    service: TheService, pages: ThePages, job_id: JobId, output: Position = 0
) -> Response:
    job, source = service.backend.info(job_id), service.source(job_id)
    outputs = source.schema().outputs
    if output >= len(outputs):
        raise InputError(
            f"output is {brief(output)}; give one below {len(outputs)}", field="output"
        )
    verdict, advise = (
        pages[job.kind].verdict(service.backend, job.id, output),
        pages[job.kind].advice,
    )
    return render(
        "verdict.html",
        job=job,
        output=outputs[output],
        holds_out=source.settings().get("holdout"),
        is_quick=advise is not None,
        advice=advise(service.backend, job, output)
        if advise and verdict and verdict.separable
        else None,
        seconds=VERDICT_SECONDS,
        **_proof(verdict, reports.small_dataset(service.backend, job.id), output),
    )


@router.get("/jobs/{id}/next-step")
def next_step_part(service: TheService, job_id: JobId) -> Response:
    """The network that follows a small table's verdict. It loads apart, since it may compile."""
    dataset = reports.small_dataset(service.backend, job_id)
    if not (dataset and is_small(dataset)):
        raise InputError("the dataset is too large for a network at once; submit a synthesis")
    return HTMLResponse(network_figure(network_at_once(dataset)).__html__())


def _proof(verdict: Verdict | None, dataset: Dataset | None, output: int) -> dict[str, Any]:
    if not (verdict and dataset):
        return {"verdict": verdict, "dataset": None}
    witness = islice((verdict.to_json()["witness"] or {}).items(), reports.MOST_ROWS)
    return {
        "verdict": verdict,
        "dataset": dataset,
        "lines": explain(verdict, dataset).splitlines(),
        "witness": reports.rows_of(dataset, output, ((int(row), times) for row, times in witness)),
        "leads_on": leads_to_synthesis(dataset, [verdict]),
        "is_small": is_small(dataset),
        "figures": list(plane.proof(dataset, verdict)),
    }
