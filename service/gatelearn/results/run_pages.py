"""A job's runs as a lazy sequence."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import overload

from gatelearn.protocol import MOST_RUNS_IN_A_PAGE
from gatelearn_core.training.runs import History, Run, RunRow, RunSource

NUMBERS_IN_A_PAGE = 250_000


class Runs(Sequence[Run]):
    """A job's runs in order, read a page at a time. While the job works, those that have begun."""

    def __init__(self, source: RunSource) -> None:
        self._source = source

    def __len__(self) -> int:
        return self._source.count()

    @overload
    def __getitem__(self, index: int) -> Run: ...
    @overload
    def __getitem__(self, index: slice) -> list[Run]: ...
    def __getitem__(self, index: int | slice) -> Run | list[Run]:
        if isinstance(index, slice):
            wanted = range(len(self))[index]
            if wanted.step != 1:
                return [self[position] for position in wanted]
            return list(self._runs(wanted.start, len(wanted)))
        position = operator.index(index)
        position += len(self) if position < 0 else 0
        if 0 <= position < 2**31 and (rows := self._source.rows(skip=position, limit=1)):
            return next(Page(self._source, rows).runs())
        raise IndexError(f"there is no run at position {index}; the job has {len(self):,} so far")

    def __iter__(self) -> Iterator[Run]:
        return self._runs()

    def __repr__(self) -> str:
        return f"<{len(self):,} runs>"

    def _runs(self, skip: int = 0, most: int = 2**63) -> Iterator[Run]:
        for rows in row_pages(self._source, skip, most):
            yield from Page(self._source, rows).runs()


def row_pages(source: RunSource, skip: int = 0, most: int = 2**63) -> Iterator[list[RunRow]]:
    width = source.schema().feature_count
    size, first_run = max(1, min(MOST_RUNS_IN_A_PAGE, NUMBERS_IN_A_PAGE // width)), 0
    while most > 0:
        if rows := source.rows(first_run=first_run, skip=skip, limit=min(size, most)):
            yield rows
        if len(rows) < size:
            return
        first_run, skip, most = rows[-1].run + 1, 0, most - len(rows)


def history_span(rows: Iterable[RunRow]) -> int:
    """The last of the first few runs whose histories fit in a page together."""
    last, numbers = -1, 0
    for row in rows:
        numbers += row.epochs * (len(row.weights) + 3)
        if last >= 0 and numbers > NUMBERS_IN_A_PAGE:
            break
        last = row.run
    return last


class Page:
    """Fetches histories for neighbours too, so that a loop over runs is not a query for each."""

    def __init__(self, source: RunSource, rows: list[RunRow]) -> None:
        self._source, self._rows = source, rows
        self._histories: dict[int, History] = {}

    def runs(self) -> Iterator[Run]:
        return map(Run.of, self._rows, repeat(self._history_of))

    def _history_of(self, run: int) -> History:
        if run not in self._histories:
            last = history_span(row for row in self._rows if row.run >= run)
            self._histories = self._source.histories(run, last)
        return self._histories.get(run) or History.of([], [])
