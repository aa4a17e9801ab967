"""Reads the value of a setting as Python, JSON or the command line gives it.

Each raises a ValueError that says what to give instead.
"""

from __future__ import annotations

import itertools
import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, TypeVar

import numpy as np

from gatelearn_core.limits import check_limit, limits

LARGEST_INTEGER = 2**63 - 1  # what SQL can store
Item = TypeVar("Item")


def as_number(value: Any, demand: str) -> float:
    if not isinstance(value, bool | np.bool_ | bytes):
        try:
            if math.isfinite(number := float(value)):
                return number
        except (TypeError, ValueError, OverflowError):
            pass
    raise ValueError(demand)


def as_integer(value: Any, least: int, demand: str) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9][0-9_]{0,30}(?<!_)\s*", value):
        value = int(value.replace("_", ""))
    elif type(value) is not int:
        whole = as_number(value, demand)
        exact = isinstance(value, numbers.Integral) or (whole.is_integer() and whole <= 2**53)
        value = int(whole if isinstance(value, str) else value) if exact else -1
    if not least <= value <= LARGEST_INTEGER:
        raise ValueError(demand)
    return int(value)


def several(value: Any, convert: Callable[[Any], Item]) -> tuple[Item, ...]:
    """One value, a sequence of them, or text with commas between."""
    if isinstance(value, str):
        value = value.split(",")
    elif type(value) in (int, float) or not is_sequence(value):
        return (convert(value),)
    elif isinstance(value, Set):
        value = sorted(value, key=convert)  # type: ignore[arg-type]
    items = list(itertools.islice(value, limits().max_runs + 1))
    if not items:
        raise ValueError("give at least one value")
    check_count(len(items))
    return tuple(map(convert, items))


def is_sequence(value: Any) -> bool:
    return (
        isinstance(value, Iterable)
        and not isinstance(value, bytes | Mapping)
        and getattr(value, "ndim", 1) > 0
    )


def check_count(count: int) -> None:
    check_limit("max_runs", count, "or more values of one setting", "split the sweep")
