"""What a client needs of the place where jobs live: a database, or a server."""

from __future__ import annotations

from typing import Any, Protocol

from gatelearn_core.jobs import JobInfo, Source, State
from gatelearn_core.kinds.contract import Request


class Backend(Protocol):
    def submit(self, request: Request[Any], key: str | None) -> JobInfo: ...

    def info(self, job_id: int) -> JobInfo: ...

    def newest(
        self, state: State | None, before: int | None, limit: int, key: str | None = None
    ) -> list[JobInfo]: ...

    def wait(self, job_id: int, seconds: float) -> JobInfo:
        """The job when it has ended, or as it stands after so many seconds."""

    def cancel(self, job_id: int) -> JobInfo: ...

    def retry(self, job_id: int) -> JobInfo: ...

    def delete(self, job_id: int) -> None: ...

    def source(self, job: JobInfo) -> Source:
        """The source of the job's kind."""

    def close(self) -> None: ...
