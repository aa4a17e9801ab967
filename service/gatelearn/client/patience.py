"""A wait for jobs: its deadline, the outages that it sits out, and what it tells the user."""

from __future__ import annotations

import logging
import math
import time

from gatelearn_core.errors import InputError, Unavailable, WaitTimeout
from gatelearn_core.jobs import JobInfo
from gatelearn_core.wording import brief

log = logging.getLogger("gatelearn.client")

_SECONDS_BETWEEN_LOOKS = 3.0


class Patience:
    def __init__(self, timeout: float | None) -> None:
        self._timeout, self._deadline = timeout, time.monotonic() + _seconds(timeout)
        self._told: str | None = None

    @property
    def until_next_look(self) -> float:
        return min(max(self._deadline - time.monotonic(), 0), _SECONDS_BETWEEN_LOOKS)

    def pause(self, seconds: float) -> None:
        time.sleep(min(self.until_next_look, seconds))

    def still_waiting(self, subject: str, job: JobInfo) -> None:
        """Raises if the time is up."""
        self._go_on(f"{subject} is still {job.state}", job.note)

    def sit_out(self, subject: str, outage: Unavailable) -> None:
        """Raises if the time is up."""
        self.pause(0.5)
        self._go_on(f"{subject} cannot be seen", str(outage))

    def _go_on(self, status: str, reason: str | None) -> None:
        if time.monotonic() >= self._deadline:
            remedy = reason or "wait longer, or cancel it"
            late = WaitTimeout(f"{status} after {self._timeout:g} s: {remedy}")
            late.reason = reason
            raise late from None
        gist = reason and reason.partition("(")[0]  # the details in brackets come and go
        if gist and gist != self._told:
            log.warning("%s: %s", status, reason)
        self._told = gist


def _seconds(timeout: float | None) -> float:
    try:
        if timeout is None or timeout >= 0:
            return math.inf if timeout is None else float(timeout)
    except TypeError:
        pass
    raise InputError(f"timeout is {brief(timeout)}; give seconds from 0, or None", field="timeout")
