"""What a client needs of the place where jobs live: a database, or a server."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, Protocol

from gatelearn_core.jobs import JobInfo, Source, State
from gatelearn_core.kinds.contract import Request


class Backend(Protocol):
    def submit(self, requests: Sequence[Request[Any]], keys: Sequence[str | None]) -> list[JobInfo]:
        """Store all or none. They are of one kind, and were given the same options."""

    def info(self, job_id: int) -> JobInfo: ...

    def newest(
        self, state: State | None, before: int | None, limit: int, key: str | None = None
    ) -> list[JobInfo]: ...

    def wait(self, job_id: int, seconds: float) -> JobInfo:
        """The job when it has ended, or as it stands after so many seconds."""

    def ended(self, job_ids: Collection[int], seconds: float) -> dict[int, JobInfo | None]:
        """Those that have ended, or None if deleted. It waits so long for the first."""

    def cancel(self, job_id: int) -> JobInfo: ...

    def retry(self, job_id: int) -> JobInfo: ...

    def delete(self, job_id: int) -> None: ...

    def source(self, job: JobInfo) -> Source:
        """The source of the job's kind."""

    def close(self) -> None: ...
