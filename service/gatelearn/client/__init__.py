"""The client: the same few calls on a laptop, on Celery workers and through a server."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from gatelearn.client.backend import Backend
from gatelearn.client.job import Job
from gatelearn.client.kinds import job_of
from gatelearn.client.many import completed, listed, told_apart
from gatelearn.client.patience import Patience
from gatelearn.protocol import MOST_JOBS_IN_A_PAGE
from gatelearn_core.errors import InputError
from gatelearn_core.jobs import State, check_key, checked_keys, job_number
from gatelearn_core.kinds import ANALYSIS, SYNTHESIS, TRAINING
from gatelearn_core.kinds.contract import Request
from gatelearn_core.reading.loading import load
from gatelearn_workers.addresses import Addresses


class Client:
    """Submits jobs and finds them again. Threads may share one."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def submit(self, dataset: Any, *, key: str | None = None, **settings: Any) -> Job:
        """Store a training job, which then ends as done, failed or cancelled.

        `dataset` is a Dataset, a plugin reference or a path. Submitting again with the same `key`
        returns the first job.
        """
        return self.store(TRAINING.request(dataset, settings), key)

    def submit_many(
        self, datasets: Iterable[Any], *, keys: Iterable[str | None] | None = None, **settings: Any
    ) -> list[Job]:
        """Store a training job for each dataset, all or none, far more quickly than one by one.

        `keys` has a key for each. Files that have the same name are named with their folders.
        """
        sources = listed(datasets)
        return self.store_many(told_apart(TRAINING.requests(sources, settings), sources), keys)

    def as_completed(self, jobs: Iterable[Job], timeout: float | None = None) -> Iterator[Job]:
        """Yield each job once, when it is done, has failed, or was cancelled or deleted.

        Its `last_seen` then says how it ended. `timeout` is for all of them together.
        """
        pending = {}
        for job in jobs if isinstance(jobs, Iterable) else [None]:
            if not isinstance(job, Job):
                raise InputError("jobs must be a list of Job objects, as submit_many returns it")
            pending[job.id] = job
        return completed(self._backend, pending, Patience(timeout))

    def analyze(self, dataset: Any, *, key: str | None = None, **options: Any) -> Job:
        """Store a job that proves, for each output, whether one neuron can compute it."""
        return self.store(ANALYSIS.request(load(dataset), options), key)

    def synthesize(self, dataset: Any, *, key: str | None = None, **options: Any) -> Job:
        """Store a job that finds a small network of threshold gates. See `job.network()`."""
        return self.store(SYNTHESIS.request(load(dataset), options), key)

    def store(self, request: Request[Any], key: str | None) -> Job:
        return self.store_many([request], [key])[0]

    def store_many(self, requests: Sequence[Request[Any]], keys: Any) -> list[Job]:
        keys = checked_keys(keys, len(requests))
        stored = self._backend.submit(requests, keys) if requests else []
        return [job_of(self._backend, info) for info in stored]

    def job(self, id: int | str) -> Job:
        """The job that has this id."""
        return job_of(self._backend, self._backend.info(job_number(id)))

    def jobs(
        self,
        state: str | None = None,
        *,
        key: str | None = None,
        limit: int | None = None,
        before: int | None = None,
    ) -> list[Job]:
        """The jobs, newest first: all, or the `limit` newest with an id below `before`.

        With `key`, the list has that one job, or none.
        """
        check_key(key)
        wanted = None if state is None else State.named(state)
        found: list[Job] = []
        while limit is None or len(found) < limit:
            size = min(MOST_JOBS_IN_A_PAGE, limit - len(found)) if limit else MOST_JOBS_IN_A_PAGE
            page = self._backend.newest(wanted, found[-1].id if found else before, size, key)
            found += [job_of(self._backend, info) for info in page]
            if len(page) < size:
                break
        return found

    def close(self) -> None:
        """Let go of connections and in-process workers. Unfinished jobs stay stored."""
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(
    url: str | None = None, *, broker: str | None = None, token: str | None = None
) -> Client:
    """A client for a SQLAlchemy URL, or for a server's http(s):// address.

    The defaults are GATELEARN_URL, GATELEARN_BROKER and GATELEARN_TOKEN. With none set, jobs are
    stored in gatelearn.db in the working folder, and worked on in this process.
    """
    if hasattr(url, "render_as_string"):
        url = url.render_as_string(hide_password=False)  # type: ignore[union-attr]
    return Client(open_backend(Addresses.read(url=url, broker=broker, token=token)))


def open_backend(addresses: Addresses, *, work_here: bool = True) -> Backend:
    if addresses.is_server:
        from gatelearn.client.remote import Remote

        return Remote(addresses.url, addresses.token)
    from gatelearn.client.direct import open_direct

    return open_direct(addresses.url, addresses.broker, work_here=work_here)
