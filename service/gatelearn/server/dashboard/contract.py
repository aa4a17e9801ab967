"""What the dashboard needs of a kind of job."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from starlette.responses import Response

from gatelearn.client.direct import Direct
from gatelearn_core.jobs import JobInfo
from gatelearn_core.kinds.contract import Kind
from gatelearn_core.proofs.verdict import Verdict

ROWS_IN_A_LIST = 10


@dataclass(frozen=True)
class Pages:
    kind: Kind[Any]
    _: KW_ONLY
    # In the form for a new job.
    route: str
    verb: str
    purpose: str
    noun: str  # for its options. No two kinds have the same
    fields_in_view: int  # the others are folded away
    # On a job's page.
    downloads: dict[str, str]  # a file's name, and its route below the job's
    results: Callable[[Direct, JobInfo, int | None, int], Response]  # the chosen, the first listed
    verdict: Callable[[Direct, int, int], Verdict | None] = lambda *_: None  # by job and output
    # Where the verdict is found for the page: what to do if one neuron can do it after all.
    advice: Callable[[Direct, JobInfo, int], str] | None = None
