"""A handle on one stored job."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar, Self

from gatelearn.client.backend import Backend
from gatelearn.client.patience import Patience
from gatelearn.results.contract import Results
from gatelearn_core.errors import (
    Conflict,
    JobCancelled,
    JobFailed,
    Unavailable,
)
from gatelearn_core.jobs import JobInfo, State
from gatelearn_core.wording import brief, listing


class Job(Results):
    """A stored job. `state`, `progress`, `error` and `note` are current whenever they are read."""

    formats: ClassVar[dict[str, str]]  # what it exports, each with its usual suffix

    def __init__(self, backend: Backend, info: JobInfo) -> None:
        self._backend, self.source = backend, backend.source(info)
        self.id, self.key = info.id, info.key
        self.last_seen = info

    def info(self) -> JobInfo:
        """Everything about the job's state, in one query."""
        self.last_seen = self._backend.info(self.id)
        return self.last_seen

    @property
    def state(self) -> State:
        """queued, running, done, failed or cancelled."""
        return self.info().state

    @property
    def progress(self) -> float:
        """From 0 to 1. A run under way counts by the share of its budget that it has used."""
        return self.info().progress

    @property
    def error(self) -> str | None:
        """Why the job failed."""
        return self.info().error

    @property
    def note(self) -> str | None:
        """Why the job waits, such as that no worker is alive."""
        return self.info().note

    @property
    def versions(self) -> dict[str, str]:
        """The versions of gatelearn, the compiler or solver, and the plugins that it ran with."""
        return self.info().versions

    def wait(self, timeout: float | None = None) -> Self:
        """Return the job once it is done. Raises if it failed, was cancelled or time ran out.

        An outage of the database or server is waited out.
        """
        patience, subject = Patience(timeout), f"job {self.id}"
        while True:
            try:
                self.last_seen = job = self._backend.wait(self.id, patience.until_next_look)
            except Unavailable as outage:
                patience.sit_out(subject, outage)
                continue
            if job.state.has_ended:
                return self._unless_ended_badly(job)
            patience.still_waiting(subject, job)

    def cancel(self) -> Self:
        """Stop the job, and keep what it has stored. A job that has ended stays as it is."""
        self.last_seen = self._backend.cancel(self.id)
        return self

    def retry(self) -> Self:
        """Queue a failed or cancelled job again. It goes on where it stopped."""
        self.last_seen = self._backend.retry(self.id)
        return self

    def delete(self) -> None:
        """Remove the job and its results, and its dataset unless another job uses it."""
        self._backend.delete(self.id)

    def export(self, format: str, *, module: str = "gate") -> Iterable[bytes]:
        """One of the job's files, in chunks. `job.formats` names them, with their suffixes.

        `module` names the module in a Verilog, BLIF or .th file.
        """
        if format not in self.formats:
            raise Conflict(
                f"job {self.id} is of the kind {self.kind}, and has no {brief(format)}; "
                f"choose from {listing(list(self.formats))}"
            )
        return self._exported(format, module)

    def left_out(self) -> list[str]:
        """The outputs that its exports lack: those for which an analysis has found no gate."""
        return []

    def _exported(self, format: str, module: str) -> Iterable[bytes]:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Job) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        seen = self.last_seen
        return f"<Job {self.id}: {self.kind} on {seen.dataset}, last seen {seen.state}>"

    @property
    def _identity(self) -> tuple[object, ...]:
        return self.id, self.last_seen.created_at

    def _unless_ended_badly(self, job: JobInfo) -> Self:
        if job.state is State.FAILED:
            raise JobFailed(f"job {self.id} failed: {job.error}")
        if job.state is State.CANCELLED:
            raise JobCancelled(f"job {self.id} was cancelled; retry it to go on")
        return self
