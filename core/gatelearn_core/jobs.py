"""What is known of a job, wherever it is kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Protocol

from gatelearn_core.errors import InputError, JobNotFound
from gatelearn_core.wording import brief, suggestion

if TYPE_CHECKING:
    from gatelearn_core.data.dataset import Dataset
    from gatelearn_core.data.schema import Schema

MOST_KEY_LENGTH = 200


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def has_ended(self) -> bool:
        return self not in (State.QUEUED, State.RUNNING)

    @classmethod
    def named(cls, name: object) -> State:
        if name not in list(cls):
            remedy = suggestion(str(name), map(str, cls))
            raise InputError(f"unknown state {brief(name)}; {remedy}", field="state")
        return cls(str(name))

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class JobInfo:
    """A job at one moment."""

    id: int
    kind: str
    state: State
    progress: float
    dataset: str
    description: str
    runs: int  # how many it has when done; for other kinds, their outputs or searches
    key: str | None
    error: str | None  # why it failed
    note: str | None  # why it waits, or what it has recovered from
    versions: dict[str, str]
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None


class Abandoned(Exception):
    """A batch was stopped in the middle of its work, and cannot go on."""


class Source(Protocol):
    """Where a job's results are: in memory, in the database or behind a server.

    Every kind of job has this much, and adds the methods that read its own results.
    """

    def dataset(self) -> Dataset: ...

    def schema(self) -> Schema: ...

    def settings(self) -> dict[str, Any]:
        """The settings or options, as JSON has them."""


def job_number(job_id: object) -> int:
    """An id, given as a number or as text."""
    text = brief(job_id) if type(job_id) is int else str(job_id).strip()
    if not (text.isascii() and text.isdecimal() and len(text) < 19):
        raise no_such_job(job_id)
    return int(text)


def no_such_job(job_id: object) -> JobNotFound:
    return JobNotFound(f"there is no job {brief(job_id)}; `gatelearn jobs` lists them", field="id")


def checked_keys(keys: Any, count: int) -> list[str | None]:
    """A key or None for each of so many jobs."""
    if keys is None:
        return [None] * count
    listed = list(keys) if isinstance(keys, Iterable) and not isinstance(keys, str) else None
    if listed is None or len(listed) != count:
        message = f"keys is {brief(keys)}; give a list with a key for each of the {count} datasets"
        raise InputError(message, field="keys")
    for key in listed:
        check_key(key)
    for key, times in Counter(filter(None, listed)).most_common(1):
        if times > 1:
            message = f"the key {brief(key)} is given {times} times; give each job its own"
            raise InputError(message, field="keys")
    return listed


def check_key(key: object) -> None:
    fits = isinstance(key, str) and 0 < len(key) <= MOST_KEY_LENGTH and key.isprintable()
    if key is not None and not fits:
        raise InputError(
            f"key is {brief(key)}; give printable text of 1 to {MOST_KEY_LENGTH} characters",
            field="key",
        )
