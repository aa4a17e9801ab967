"""The time limit of an analysis, and how its outputs share it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Poll = Callable[[], None]
"""Long work calls this between its steps. It raises when the work must stop."""

Answer = TypeVar("Answer")

_ASK_EVERY = 0.05
_SHORTEST_TURN = 0.25


class OutOfTime(Exception):
    """A turn, or the whole time limit, is over."""


class Interrupted(Exception):
    """The caller wants the analysis to end now."""


class Clock:
    """Counts down from its creation, and asks `interrupt` now and then."""

    def __init__(self, seconds: float, interrupt: Callable[[], bool] | None) -> None:
        self._next_question = time.monotonic()
        self._end = self._next_question + seconds
        self._interrupt = interrupt

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def heed(self) -> None:
        """Raise if the caller has interrupted."""
        if self._interrupt and time.monotonic() >= self._next_question:
            if self._interrupt():
                raise Interrupted
            self._next_question = time.monotonic() + _ASK_EVERY

    def allow(self, seconds: float) -> Poll:
        """A poll for work that may take this long from now."""
        end = time.monotonic() + seconds

        def poll() -> None:
            self.heed()
            if time.monotonic() >= end:
                raise OutOfTime

        return poll

    def take_turns(
        self, outputs: Sequence[int], work: Callable[[int, Poll], Answer]
    ) -> Iterator[tuple[int, Answer]]:
        """Work on each output for an even share of the time left, until all are done or it ends.

        An output that overruns its turn starts afresh after the others, with at least twice the
        time. Starting afresh keeps its answer independent of where the turn ended.
        """
        waiting = dict.fromkeys(outputs, _SHORTEST_TURN)
        while waiting:
            for place, (output, least) in enumerate(turns := list(waiting.items())):
                if (left := self.left) <= 0:
                    return
                seconds = min(left, max(least, left / (len(turns) - place)))
                try:
                    answer = work(output, self.allow(seconds))
                except OutOfTime:
                    waiting[output] = 2 * seconds
                else:
                    del waiting[output]
                    yield output, answer
