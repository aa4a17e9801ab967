"""The time limit of an analysis, and how its outputs share it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Poll = Callable[[], None]
"""Long work calls this between its steps. It raises when the work must stop."""

Answer = TypeVar("Answer")

_ASK_EVERY = 0.05
_SHORTEST_SHARE = 0.25


class OutOfTime(Exception):
    """An output's share, or the whole time limit, is over."""


class Interrupted(Exception):
    """The caller wants the analysis to end now."""


class Clock:
    """Counts down from its creation, and asks `interrupt` now and then."""

    def __init__(self, seconds: float, interrupt: Callable[[], bool] | None) -> None:
        self._next_question = time.monotonic()
        self._start = self._next_question
        self._seconds, self._interrupt = seconds, interrupt

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    @property
    def left(self) -> float:
        return self._seconds - self.elapsed

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """The time within the block does not count."""
        since = time.monotonic()
        yield
        self._start += time.monotonic() - since

    def wind_on(self, left: float) -> None:
        """Leave at most so many seconds, since others have used the rest."""
        self._start -= max(0.0, self.left - max(left, 0.0))

    def heed(self) -> None:
        """Raise if the caller has interrupted."""
        if self._interrupt and time.monotonic() >= self._next_question:
            if self._interrupt():
                raise Interrupted
            self._next_question = time.monotonic() + _ASK_EVERY

    def allow(self, seconds: float) -> Poll:
        """A poll for work that may take this long from now."""
        end = self.elapsed + seconds

        def poll() -> None:
            self.heed()
            if self.elapsed >= end:
                raise OutOfTime

        return poll

    def round_robin(
        self, outputs: Sequence[int], work: Callable[[int, Poll], Answer]
    ) -> Iterator[tuple[int, Answer]]:
        """Work on each output for an even share of the time left, until all are done or it ends.

        An output that overruns its share starts afresh after the others, with at least twice the
        time. Starting afresh keeps its answer independent of where the share ended.
        """
        waiting = dict.fromkeys(outputs, _SHORTEST_SHARE)
        while waiting:
            for place, (output, least) in enumerate(this_round := list(waiting.items())):
                if (left := self.left) <= 0:
                    return
                seconds = min(left, max(least, left / (len(this_round) - place)))
                try:
                    answer = work(output, self.allow(seconds))
                except OutOfTime:
                    waiting[output] = 2 * seconds
                else:
                    del waiting[output]
                    yield output, answer
