"""What a client needs of the place where jobs live: a database, or a server."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.jobs import JobInfo, State
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.training.runs import RunSource
from gatelearn_core.training.settings import Settings

if TYPE_CHECKING:
    from gatelearn_core.proofs.verdict import Verdict


class JobSource(RunSource, Protocol):
    def verdicts(self, first: int, limit: int) -> dict[int, Verdict]:
        """The stored verdicts by their outputs' positions, from `first` up."""


class Backend(Protocol):
    def submit(
        self, dataset: Dataset, settings: Settings | AnalysisOptions, key: str | None
    ) -> JobInfo:
        """Store a training job or an analysis, which the caller has checked."""

    def info(self, job_id: int) -> JobInfo: ...

    def newest(
        self, state: State | None, before: int | None, limit: int, key: str | None = None
    ) -> list[JobInfo]: ...

    def wait(self, job_id: int, seconds: float) -> JobInfo:
        """The job when it has ended, or as it stands after so many seconds."""

    def cancel(self, job_id: int) -> JobInfo: ...

    def retry(self, job_id: int) -> JobInfo: ...

    def delete(self, job_id: int) -> None: ...

    def source(self, job_id: int) -> JobSource: ...

    def close(self) -> None: ...
