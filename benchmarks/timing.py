"""How benchmarks time their work, and what they report."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Result:
    """The same work done by a peer and by gatelearn, and the ratio that gatelearn aims for."""

    work: str
    peer: str
    peer_seconds: float
    our_seconds: float
    target: float | None = None

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.our_seconds


def seconds_of(function: Callable[[], object], calls: int = 1) -> float:
    started = time.perf_counter()
    for _ in range(calls):
        function()
    return (time.perf_counter() - started) / calls


def best_of(*functions: Callable[[], object], repeats: int = 5, calls: int = 1) -> list[float]:
    """Each function's least time for a call, over turns of so many `calls`.

    The functions take turns, so a noisy moment harms them alike.
    """
    best = [math.inf] * len(functions)
    for _ in range(repeats):
        best = [
            min(least, seconds_of(each, calls)) for least, each in zip(best, functions, strict=True)
        ]
    return best


@contextmanager
def one_core() -> Iterator[None]:
    """Hold this thread, the threads it starts, and BLAS and OpenMP to one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        with threadpool_limits(1):
            yield
    finally:
        os.sched_setaffinity(0, cores)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"
