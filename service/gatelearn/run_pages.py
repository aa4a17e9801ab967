"""A job's runs as a lazy sequence."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import overload

from gatelearn_core.runs import History, Run, RunRow, RunSource

MOST_RUNS_IN_A_PAGE = 2000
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
            return [run for page in self.pages(wanted.start, len(wanted)) for run in page]
        position = operator.index(index)
        position += len(self) if position < 0 else 0
        if 0 <= position < 2**31 and (rows := self._source.rows(skip=position, limit=1)):
            return Page(self._source, rows).runs()[0]
        raise IndexError(f"there is no run at position {index}; the job has {len(self):,} so far")

    def __iter__(self) -> Iterator[Run]:
        for page in self.pages():
            yield from page

    def __repr__(self) -> str:
        return f"<{len(self):,} runs>"

    def pages(self, skip: int = 0, most: int = 2**63) -> Iterator[list[Run]]:
        width = self._source.schema().feature_count
        size, first_run = max(1, min(MOST_RUNS_IN_A_PAGE, NUMBERS_IN_A_PAGE // width)), 0
        while most > 0:
            rows = self._source.rows(first_run=first_run, skip=skip, limit=min(size, most))
            if rows:
                yield Page(self._source, rows).runs()
            if len(rows) < size:
                return
            first_run, skip, most = rows[-1].run + 1, 0, most - len(rows)


class Page:
    """Fetches histories for neighbours too, so that a loop over runs is not a query for each."""

    def __init__(self, source: RunSource, rows: list[RunRow]) -> None:
        self._source, self._rows = source, rows
        self._histories: dict[int, History] = {}

    def runs(self) -> list[Run]:
        return [Run.of(row, self._history_of) for row in self._rows]

    def _history_of(self, run: int) -> History:
        if run not in self._histories:
            last, numbers = run, 0
            for row in self._rows:
                if row.run >= run:
                    numbers += row.epochs * (len(row.weights) + 3)
                    if numbers > NUMBERS_IN_A_PAGE:
                        break
                    last = row.run
            self._histories = self._source.histories(run, last)
        return self._histories.get(run) or History.of([], [])
