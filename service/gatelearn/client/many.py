"""Many jobs at once: their names, and waiting for them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from gatelearn.client.backend import Backend
from gatelearn.client.job import Job
from gatelearn.client.patience import Patience
from gatelearn_core.errors import InputError, JobNotFound, Unavailable
from gatelearn_core.kinds.contract import Request
from gatelearn_core.limits import limits
from gatelearn_core.plugins.datasets import is_reference

# A look costs a little for each job, so the pause grows with their number.
_PAUSE_FOR_EACH_JOB, _LONGEST_PAUSE = 5e-5, 2.0


def listed(datasets: Any) -> list[Any]:
    """A lone path, frame or dict could be iterated too, but not into datasets."""
    is_one = isinstance(datasets, str | bytes | Mapping) or hasattr(datasets, "columns")
    if is_one or not isinstance(datasets, Iterable):
        message = "datasets is not a list; give a list of datasets, or use submit for just one"
        raise InputError(message, field="datasets")
    return list(islice(datasets, limits().max_jobs_at_once + 1))


def told_apart(requests: list[Request[Any]], sources: Sequence[Any]) -> list[Request[Any]]:
    """If two files have one name, all files are named by their paths from a common folder."""
    paths = {
        at: Path(source).expanduser().absolute()
        for at, source in enumerate(sources)
        if isinstance(source, os.PathLike) or (isinstance(source, str) and not is_reference(source))
    }
    if max(Counter(path.name for path in set(paths.values())).values(), default=0) < 2:
        return requests
    folder, renamed = os.path.commonpath(list(paths.values())), list(requests)
    for at, path in paths.items():
        dataset = requests[at].dataset.named(path.relative_to(folder).as_posix())
        renamed[at] = replace(requests[at], dataset=dataset)
    return renamed


def completed(backend: Backend, pending: dict[int, Job], patience: Patience) -> Iterator[Job]:
    while pending:
        first = next(iter(pending))
        subject = f"job {first}" + f" (like {len(pending) - 1:,} more)" * (len(pending) > 1)
        try:
            if not (ended := backend.ended(list(pending), patience.until_next_look)):
                with suppress(JobNotFound):
                    if not (job := backend.info(first)).state.has_ended:
                        patience.still_waiting(subject, job)
        except Unavailable as outage:
            patience.sit_out(subject, outage)
            continue
        for job_id, info in ended.items():
            pending[job_id].last_seen = info or pending[job_id].last_seen
            yield pending.pop(job_id)
        patience.pause(min(_PAUSE_FOR_EACH_JOB * len(pending), _LONGEST_PAUSE))
