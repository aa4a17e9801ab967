"""Reports on a job, for people and as JSON."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple

from gatelearn.cli import screen
from gatelearn.client.job import Job
from gatelearn_core.errors import JobCancelled, JobFailed
from gatelearn_core.jobs import JobInfo, State


def info_as_json(info: JobInfo) -> dict[str, Any]:
    fields = asdict(info)
    fields["run_count"] = fields.pop("runs")
    return fields


class Reporter(NamedTuple):
    """How one kind of job shows its results."""

    for_people: Callable[[Job], None]
    as_json: Callable[[Job], dict[str, Any]]


def report(job: Job, reporter: Reporter, as_json: bool, **extra: Any) -> None:
    """What the job has so far."""
    info = job.info()
    if as_json:
        screen.print_json(
            info_as_json(info)
            | {"settings": job.settings, "features": job.dataset.features}
            | reporter.as_json(job)
            | extra
        )
        return
    screen.say(info.description)
    if info.state is not State.DONE:
        reason = f": {info.note}" if info.note else ""
        screen.say(f"Job {job.id} is ", info.state, f" at {screen.share(info.progress)}{reason}")
    reporter.for_people(job)


def raise_unless_well(job: Job, *, cancelled_too: bool = True) -> None:
    info = job.last_seen
    if info.state is State.FAILED:
        raise JobFailed(f"job {job.id} failed: {info.error}")
    if info.state is State.CANCELLED and cancelled_too:
        raise JobCancelled(f"job {job.id} was cancelled; `gatelearn retry {job.id}` goes on")
