"""The pages, and the parts of them that load late or keep themselves current."""

from __future__ import annotations

from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from gatelearn import figures
from gatelearn.client.direct import Direct
from gatelearn.figures import plane
from gatelearn.figures.sweeps import sweeps
from gatelearn.plugin_list import plugin_list
from gatelearn.server.api.jobs import Before, StateFilter
from gatelearn.server.api.results import Position
from gatelearn.server.body_limits import body_limits
from gatelearn.server.dashboard import forms, reports
from gatelearn.server.dashboard.rendering import render
from gatelearn.server.service import JobId, TheService
from gatelearn_core.errors import InputError
from gatelearn_core.jobs import JobInfo, State
from gatelearn_core.proofs.explanation import explain, rule
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.verdicts import VERDICT_SECONDS
from gatelearn_core.wording import brief

router = APIRouter(include_in_schema=False)

Chosen = Annotated[int | None, Query(ge=0, le=2**31)]

_JOBS_IN_A_PAGE = 25
_RUNS_IN_A_PAGE = 10


@router.get("/")
def jobs_page(service: TheService, state: StateFilter = None, before: Before = None) -> Response:
    jobs = service.backend.newest(state, before, _JOBS_IN_A_PAGE + 1)
    shown = jobs[:_JOBS_IN_A_PAGE]
    older = shown[-1].id if jobs != shown else None
    return render("jobs.html", jobs=shown, states=State, state=state, before=before, older=older)


@router.get("/new")
def new_job_page() -> Response:
    return render(
        "new.html",
        tables=forms.tables(),
        settings=forms.fields(Settings),
        options=forms.fields(AnalysisOptions),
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
    service: TheService, job_id: JobId, run: Chosen = None, first: Position = 0
) -> Response:
    job, settings = service.backend.info(job_id), service.backend.source(job_id).settings()
    shown = {name: forms.shown(value) for name, value in settings.items()}
    return render("job.html", job=job, settings=shown, run=run, first=first)


@router.get("/jobs/{id}/status")
def status_part(service: TheService, job_id: JobId) -> Response:
    return render("status.html", job=service.backend.info(job_id))


@router.get("/jobs/{id}/results")
def results_part(
    service: TheService, job_id: JobId, run: Chosen = None, first: Position = 0
) -> Response:
    backend = service.backend
    job, source = backend.info(job_id), backend.source(job_id)
    paging = {"job": job, "first": first, "page_size": _RUNS_IN_A_PAGE}
    if job.kind == "analysis":
        verdicts = source.verdicts(first, _RUNS_IN_A_PAGE)
        chosen = next(iter(verdicts), None) if run is None else run
        return render("analysis.html", **paging, verdicts=verdicts, chosen=chosen)
    report = reports.report_on(backend, job)
    if not report.best:
        return render("nothing_yet.html", job=job)
    row = report.run(run)
    return render(
        "training.html",
        **paging,
        report=report,
        run=row,
        rule=rule(report.schema.features, row.weights, row.bias, most=reports.MOST_COLUMNS),
        answers=report.answers(row),
        sweep_figures=list(sweeps(report)),
        run_figures=list(figures.of_run(report, row)),
        runs=source.rows(first_run=first, limit=_RUNS_IN_A_PAGE),
    )


@router.get("/jobs/{id}/verdict")
def verdict_part(service: TheService, job_id: JobId, output: Position = 0) -> Response:
    job, source = service.backend.info(job_id), service.backend.source(job_id)
    outputs = source.schema().outputs
    if output >= len(outputs):
        raise InputError(
            f"output is {brief(output)}; give one below {len(outputs)}", field="output"
        )
    return render(
        "verdict.html",
        job=job,
        output=outputs[output],
        holds_out=source.settings().get("holdout"),
        seconds=VERDICT_SECONDS,
        **_proof(service.backend, job, output),
    )


def _proof(backend: Direct, job: JobInfo, output: int) -> dict[str, Any]:
    dataset = reports.small_dataset(backend, job.id)
    if job.kind == "analysis":
        verdict = backend.source(job.id).verdicts(output, 1).get(output)
    else:
        verdict = reports.quick_verdict(backend, job.id, output) if dataset else None
    if not (verdict and dataset):
        return {"verdict": verdict, "dataset": None}
    witness = islice((verdict.to_json()["witness"] or {}).items(), reports.MOST_ROWS)
    return {
        "verdict": verdict,
        "dataset": dataset,
        "lines": explain(verdict, dataset).splitlines(),
        "witness": reports.rows_of(dataset, output, ((int(row), times) for row, times in witness)),
        "figures": list(plane.proof(dataset, verdict)),
    }
