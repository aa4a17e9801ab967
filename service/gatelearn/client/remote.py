"""The backend that talks to a `gatelearn serve`."""

from __future__ import annotations

import os
import re
import time
import uuid
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

import httpx
import orjson
from pydantic import TypeAdapter

from gatelearn.client.kinds import KINDS
from gatelearn.protocol import ENCODED, MOST_WAIT_SECONDS, check_token
from gatelearn_core import errors
from gatelearn_core.data import dataset_bytes
from gatelearn_core.errors import GatelearnError, InputError, ServiceError, Unavailable, cause_of
from gatelearn_core.jobs import JobInfo, Source, State
from gatelearn_core.kinds.contract import Request

_OWN_KEY = "request:"  # starts the key that makes a submit safe to repeat, where none was given
_PAUSES = (0.0, 0.5, 2.0)  # before each repeat of a request whose answer was lost
_PATIENCE_SECONDS = 10.0
_TIMEOUT = httpx.Timeout(300, connect=5)
_JOB = TypeAdapter(JobInfo)


class _NoAnswer(Unavailable):
    """The server may or may not have acted."""


class Remote:
    """Raises the errors that the server's own backend raised."""

    def __init__(self, url: str, token: str | None) -> None:
        try:
            address = httpx.URL(url)
            readable = address.host and not (address.userinfo or address.query or address.fragment)
        except httpx.InvalidURL:
            readable = False
        if not readable:  # it is not shown, since it may hold a secret
            raise InputError(
                "the server's address cannot be read; write it as http://HOST:PORT, "
                "and give the token apart",
                field="url",
            )
        self._url, self._headers = url.rstrip("/"), {}
        if token:
            check_token(token.strip())
            self._headers["Authorization"] = f"Bearer {token.strip()}"
        self._closed = False
        self._open()

    def submit(self, request: Request[Any], key: str | None) -> JobInfo:
        dataset = request.dataset
        origin = {
            "name": dataset.name.encode(errors="replace").decode(),
            "notes": dataset.notes,
            "versions": dict(dataset.versions),
        }
        key = key or f"{_OWN_KEY}{uuid.uuid4().hex}"
        values = request.given.model_dump(mode="json", exclude_unset=True)
        line = orjson.dumps({"dataset": origin, "key": key, **values}) + b"\n"

        def body() -> Iterable[bytes]:
            return chain([line], dataset_bytes.encode(dataset))

        # With its length stated, a body past the server's limit is refused before it is read.
        headers = {"Content-Type": ENCODED, "Content-Length": str(sum(map(len, body())))}
        path = KINDS[request.kind.name].route
        try:
            return _job(self.request("POST", path, body=body, headers=headers))
        except _NoAnswer as error:
            advice = f"The job may be stored: to get just one, submit again with key={key!r}"
            raise Unavailable(f"{error}. {advice}") from None

    def info(self, job_id: int) -> JobInfo:
        return _job(self.request("GET", f"jobs/{job_id}"))

    def newest(
        self, state: State | None, before: int | None, limit: int, key: str | None = None
    ) -> list[JobInfo]:
        page = self.get("jobs", state=state and state.value, before=before, limit=limit, key=key)
        return [_job(each) for each in page["jobs"]]

    def wait(self, job_id: int, seconds: float) -> JobInfo:
        deadline = time.monotonic() + seconds
        while True:
            step = min(max(deadline - time.monotonic(), 0), MOST_WAIT_SECONDS)
            options: dict[str, Any] = {"timeout": step + _PATIENCE_SECONDS, "repeat": False}
            job = _job(self.request("GET", f"jobs/{job_id}", params={"wait": step}, **options))
            if job.state.has_ended or time.monotonic() >= deadline:
                return job

    def cancel(self, job_id: int) -> JobInfo:
        return _job(self.request("POST", f"jobs/{job_id}/cancel"))

    def retry(self, job_id: int) -> JobInfo:
        return _job(self.request("POST", f"jobs/{job_id}/retry", repeat=False))

    def delete(self, job_id: int) -> None:
        self.request("DELETE", f"jobs/{job_id}", repeat=False)

    def source(self, job: JobInfo) -> Source:
        def get(what: str, **query: Any) -> Any:
            return self.get(f"jobs/{job.id}/{what}", **query)

        return KINDS[job.kind].remote(get, job.dataset)

    def close(self) -> None:
        self._closed = True
        if self._pid == os.getpid():
            self._http.close()

    def get(self, path: str, **query: Any) -> Any:
        given = {name: value for name, value in query.items() if value is not None}
        return self.request("GET", path, params=given)

    def request(
        self,
        method: str,
        path: str,
        *,
        body: Callable[[], Iterable[bytes]] | None = None,
        repeat: bool = True,
        **options: Any,
    ) -> Any:
        """The answer's JSON, or an encoded dataset's bytes."""
        if self._closed:
            raise ServiceError("this client is closed; connect again")
        if self._pid != os.getpid():  # a forked child would read its parent's answers
            self._open()
        pauses, sent = iter(_PAUSES if repeat else ()), False
        while True:
            try:
                content = body() if body else None
                return self._read(self._http.request(method, path, content=content, **options))
            except (httpx.RequestError, _NoAnswer) as error:
                sent |= not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                timed_out = isinstance(error, httpx.TimeoutException)
                if not sent or timed_out or (pause := next(pauses, None)) is None:
                    cause = error if isinstance(error, _NoAnswer) else cause_of(error)
                    message = f"cannot reach the server {self._url} ({cause}); check that it runs"
                    raise (_NoAnswer if sent and body else Unavailable)(message) from None
            time.sleep(pause)

    def _open(self) -> None:
        self._pid = os.getpid()
        self._http = httpx.Client(
            base_url=f"{self._url}/v1/",
            headers=self._headers,
            timeout=_TIMEOUT,
            limits=httpx.Limits(max_connections=None),  # each waiting thread holds one
        )

    def _read(self, response: httpx.Response) -> Any:
        status = response.status_code
        if status == 401:
            cause = "refused the token" if self._headers else "needs a token"
            raise ServiceError(
                f"the server {self._url} {cause}; give its token in GATELEARN_TOKEN or token="
            )
        if status == 204 or response.headers.get("Content-Type") == ENCODED:
            return response.content
        try:
            answer = orjson.loads(response.content)
            if response.is_success:
                return answer
            error = _error(**answer["error"])
        except (ValueError, TypeError, KeyError):
            if status in (502, 503, 504):  # from a proxy in front
                raise _NoAnswer(f"HTTP {status}") from None
            raise ServiceError(
                f"{self._url} answered HTTP {status}, and not as gatelearn does; "
                "check the address, and any proxy in between"
            ) from None
        raise error


def _job(answer: Any) -> JobInfo:
    job = _JOB.validate_python(answer)
    return replace(job, key=None) if re.fullmatch(rf"{_OWN_KEY}\w{{32}}", job.key or "") else job


def _error(**fields: Any) -> GatelearnError:
    known = {
        name: kind
        for name, kind in vars(errors).items()
        if isinstance(kind, type) and issubclass(kind, GatelearnError)
    }
    error = known.get(fields["type"], ServiceError)(fields["message"])
    if isinstance(error, InputError):
        error.field = fields["field"]
    return error
