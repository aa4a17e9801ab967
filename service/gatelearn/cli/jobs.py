"""The commands that list, show, cancel, retry and delete jobs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

import typer

from gatelearn.cli import screen
from gatelearn.cli.kinds import REPORTERS
from gatelearn.cli.options import AsJson, Given, JobArgument, connected, with_options
from gatelearn.cli.report import info_as_json, raise_unless_well, report
from gatelearn.cli.waiting import wait_for
from gatelearn.client.job import Job
from gatelearn_workers.addresses import Addresses

JobsArgument = Annotated[list[str], typer.Argument(metavar="JOB...", help="Jobs' ids.")]
Wait = Annotated[bool, typer.Option("--wait", help="Wait for the end. In-process, do the work.")]

_with_service = with_options(service=Addresses)


@_with_service
def jobs(
    service: Given,
    state: Annotated[str | None, typer.Option(help="Only jobs in this state.")] = None,
    key: Annotated[str | None, typer.Option(help="Only the job that has this key.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many to list; 0 lists all.")] = 50,
    as_json: AsJson = False,
) -> None:
    with connected(service) as client:
        infos = [
            job.last_seen for job in client.jobs(state, key=key, limit=limit + 1 if limit else None)
        ]
    if limit and infos[limit:]:
        screen.aside(f"these are the newest {limit:,}; --limit 0 lists all")
        del infos[limit:]
    if as_json:
        screen.print_json([info_as_json(info) for info in infos])
    elif not infos:
        screen.say(f"No {state} jobs." if state else "No jobs yet. Try: gatelearn train and")
    else:
        header = ["id", "state", "progress", "kind", "dataset", "runs", "created", "note"]
        rows = (
            [
                *(info.id, info.state, screen.share(info.progress), info.kind, info.dataset),
                *(f"{info.runs:,}", f"{info.created_at.astimezone():%Y-%m-%d %H:%M:%S}"),
                info.error or info.note or "",
            ]
            for info in infos
        )
        screen.table(header, rows, text=["state", "kind", "dataset", "created", "note"])


@_with_service
def show(job: JobArgument, service: Given, wait: Wait = False, as_json: AsJson = False) -> None:
    with connected(service) as client:
        found = client.job(job)
        if wait:
            wait_for(found)
        report(found, REPORTERS[found.kind], as_json)
        raise_unless_well(found, cancelled_too=wait)


@_with_service
def cancel(ids: JobsArgument, service: Given, as_json: AsJson = False) -> None:
    _change(ids, service, as_json, Job.cancel)


@_with_service
def retry(ids: JobsArgument, service: Given, wait: Wait = False, as_json: AsJson = False) -> None:
    """Each goes on where it stopped."""
    _change(ids, service, as_json, Job.retry, wait)


@_with_service
def delete(ids: JobsArgument, service: Given, as_json: AsJson = False) -> None:
    """A dataset goes too, unless another job uses it."""
    with connected(service) as client:
        found = [client.job(each) for each in dict.fromkeys(ids)]
        for job in found:
            job.delete()
            if not as_json:
                screen.say(f"Job {job.id} is deleted.")
    if as_json:
        screen.print_json({"deleted": [job.id for job in found]})


def _change(
    ids: list[str], service: Given, as_json: bool, change: Callable[[Job], Job], wait: bool = False
) -> None:
    with connected(service, work_here=wait) as client:
        found = [client.job(each) for each in dict.fromkeys(ids)]  # a wrong id changes nothing
        for job in found:
            change(job)
        for job in found if wait else ():
            wait_for(job)
        infos = [job.info() for job in found]
    if as_json:
        results = [info_as_json(info) for info in infos]
        screen.print_json(results if results[1:] else results[0])
    for info in () if as_json else infos:
        screen.say(f"Job {info.id} is ", info.state, f": {info.note}" if info.note else ".")
    for job in found if wait else ():
        raise_unless_well(job)
