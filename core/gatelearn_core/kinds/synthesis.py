"""Synthesis: independent searches for a small network, of which the best one counts."""

from __future__ import annotations

from typing import NamedTuple

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.kinds.contract import Kind
from gatelearn_core.synthesis.options import SynthesisOptions, check_options


class OneSearch(NamedTuple):
    number: int

    @property
    def size(self) -> int:
        return 1


def _admit(dataset: Dataset, options: SynthesisOptions) -> tuple[Dataset, SynthesisOptions]:
    check_options(dataset, options)
    return dataset, options


def _split(dataset: Dataset, options: SynthesisOptions) -> list[OneSearch]:
    from gatelearn_core.synthesis.search import count_searches  # other kinds need none of it

    return [OneSearch(number) for number in range(count_searches(dataset, options))]


SYNTHESIS = Kind("synthesis", "search", SynthesisOptions, _admit, _split)
