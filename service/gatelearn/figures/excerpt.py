"""What the figures of a training job are drawn from. Each part is read once, and is bounded."""

from __future__ import annotations

import math
import operator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import Conflict, InputError
from gatelearn_core.training.runs import History, RunRow, RunSource
from gatelearn_core.training.selection import settings_of
from gatelearn_core.wording import brief

Curve = tuple[NDArray[np.int64], History]  # the epochs' numbers, and their history

_MOST_GROUPS = 24
_MOST_SAMPLED_RUNS = 5000
_MOST_SAMPLED_WEIGHTS = 500_000
_SAMPLED_BLOCKS = 50


class Excerpt:
    def __init__(self, source: RunSource) -> None:
        self.source, self.schema = source, source.schema()
        self.settings = settings_of(source)
        self.is_classifier = self.schema.labels.kind == "classes"
        self.run_count = self.schema.output_count * self.settings.runs_per_output

    @cached_property
    def dataset(self) -> Dataset | None:
        """None where the rows are not to be shown."""
        return self.source.dataset()

    def curve(self, run: RunRow) -> Curve:
        history = self.source.histories(run.run, run.run).get(run.run) or History.of([], [])
        return np.arange(1, len(history) + 1), history

    def run(self, number: int | None) -> RunRow:
        """The run of that number or, with none, the first output's best."""
        if number is None:
            if not self.best:
                raise Conflict("no run has begun yet; wait for the job, or retry it")
            return self.best[0]
        if hasattr(number, "__index__") and 0 <= operator.index(number) < self.run_count:
            rows = self.source.rows(first_run=int(number), limit=1)
            if rows and rows[0].run == number:
                return rows[0]
            raise Conflict(f"run {number} has not begun; wait for the job, or choose another")
        message = f"run is {brief(number)}; give a number from 0 to {self.run_count - 1}"
        raise InputError(message, field="run")

    def output_of(self, run: RunRow) -> int:
        return run.run // self.settings.runs_per_output

    @cached_property
    def sample(self) -> list[RunRow]:
        """The runs that have begun or, of very many, blocks spread evenly among them."""
        most = max(1, min(_MOST_SAMPLED_RUNS, _MOST_SAMPLED_WEIGHTS // self.schema.feature_count))
        size = -(-most // _SAMPLED_BLOCKS)
        step = max(size, self.run_count * size // most)
        found = {
            row.run: row
            for first in range(0, self.run_count, step)
            for row in self.source.rows(first_run=first, limit=size)
        }
        return list(found.values())

    @cached_property
    def best(self) -> list[RunRow]:
        return self.source.best_rows()

    @cached_property
    def by(self) -> tuple[str, ...]:
        """The settings that vary, as far as they make few enough groups to show."""
        sizes = {
            "activation": len(self.settings.activation),
            "learning_rate": len(self.settings.learning_rate or ()),
            "output": 1 if self.is_classifier else self.schema.output_count,
        }
        chosen: dict[str, int] = {}
        for name, size in sizes.items():
            if size > 1 and size * math.prod(chosen.values()) <= _MOST_GROUPS:
                chosen[name] = size
        return tuple(chosen)

    @cached_property
    def groups(self) -> list[dict[str, Any]]:
        """The summary of all ended runs: by the settings that vary, or else by outcome."""
        return self.source.summary(
            self.by or (() if self.settings.keep == "average" else ("outcome",))
        )
