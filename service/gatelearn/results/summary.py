"""Runs in groups."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from gatelearn.results.tables import Library, frame
from gatelearn_core.errors import InputError
from gatelearn_core.training.runs import GROUPINGS, MEASURES
from gatelearn_core.wording import brief, suggestion


class Summary(list[dict[str, Any]]):
    """One dict for each group of ended runs."""

    def __init__(self, groups: Iterable[dict[str, Any]], by: Sequence[str]) -> None:
        super().__init__(groups)
        self.columns = [*by, *MEASURES]

    def frame(self, library: Library = "polars") -> Any:
        block = [[group[column] for group in self] for column in self.columns]
        return frame((self.columns, [block]), library)


def groupings(by: str | Sequence[str] | None) -> tuple[str, ...]:
    """The columns that `by` names."""
    names = by.split(",") if isinstance(by, str) else by or ()
    fields = tuple(dict.fromkeys(str(name).strip().replace("-", "_") for name in names))
    for field in fields:
        if field not in GROUPINGS:
            remedy = suggestion(field, GROUPINGS)
            raise InputError(f"cannot group runs by {brief(field)}; {remedy}", field="by")
    return fields
