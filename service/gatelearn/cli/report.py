"""Reports on a job, for people and as JSON."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from gatelearn.cli import screen
from gatelearn.cli.analysis_report import report_verdicts
from gatelearn.cli.training_report import report_training, training_as_json
from gatelearn.client.job import Job
from gatelearn_core.errors import JobCancelled, JobFailed
from gatelearn_core.jobs import JobInfo, State


def info_as_json(info: JobInfo) -> dict[str, Any]:
    fields = asdict(info)
    fields["run_count"] = fields.pop("runs")
    return fields


def report(job: Job, as_json: bool, **extra: Any) -> None:
    """What the job has so far."""
    info = job.info()
    if as_json:
        results = {"verdicts": [verdict.to_json() for verdict in job.verdicts]}
        results |= training_as_json(job) if info.kind == "training" else {}
        screen.print_json(
            info_as_json(info)
            | {"settings": job.settings, "features": job.dataset.features}
            | results
            | extra
        )
        return
    screen.say(info.description)
    if info.state is not State.DONE:
        reason = f": {info.note}" if info.note else ""
        screen.say(f"Job {job.id} is ", info.state, f" at {screen.share(info.progress)}{reason}")
    if info.kind == "training":
        report_training(job)
    else:
        report_verdicts(job.verdicts, job.dataset)


def raise_unless_well(job: Job, *, cancelled_too: bool = True) -> None:
    info = job.last_seen
    if info.state is State.FAILED:
        raise JobFailed(f"job {job.id} failed: {info.error}")
    if info.state is State.CANCELLED and cancelled_too:
        raise JobCancelled(f"job {job.id} was cancelled; `gatelearn retry {job.id}` goes on")
