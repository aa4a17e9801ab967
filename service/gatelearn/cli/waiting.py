"""Waits for a job, with a progress bar when it takes a while."""

from __future__ import annotations

import logging
import sys
from contextlib import suppress

from gatelearn.cli import screen
from gatelearn.client.job import Job
from gatelearn_core.errors import JobCancelled, JobFailed, WaitTimeout
from gatelearn_workers.logs import log

_SECONDS_A_STEP = 0.5


def wait_for(job: Job) -> None:
    """Return when the job has ended, however it did."""

    def is_news(record: logging.LogRecord) -> bool:
        """The command itself says why its job failed, so a worker in this process need not."""
        is_failure = record.levelno == logging.ERROR and not record.exc_info
        return not (is_failure and getattr(record, "job_id", None) == job.id)

    log.addFilter(is_news)
    try:
        with suppress(JobFailed, JobCancelled):
            _wait_with_bar(job) if sys.stderr.isatty() else job.wait()
    except KeyboardInterrupt:
        screen.aside(f"interrupted; `gatelearn cancel {job.id}` ends job {job.id} for good")
        raise


def _wait_with_bar(job: Job) -> None:
    with suppress(WaitTimeout):
        job.wait(_SECONDS_A_STEP)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    words = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), words
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(f"job {job.id}", total=1)
        while True:
            try:
                job.wait(_SECONDS_A_STEP)
                return
            except WaitTimeout as timeout:
                seen = job.last_seen
                text = f"job {job.id}: {timeout.reason or seen.state}"
                bar.update(task, completed=seen.progress, description=text)
