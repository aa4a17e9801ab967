"""The circuits of the synthesis benchmark. Files are read from GATELEARN_TEST_DATA."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import gatelearn
from gatelearn import Dataset

Circuits = Iterator[tuple[str, Dataset]]

_STANDARD = "rd53 rd73 9sym con1 5xp1 squar5 misex1 inc bw clip t481"
_OTHERS = "dekoder.pla newtag.pla newxcpla1.pla xor5.pla ex10.truth ex16.truth"


def standard() -> Circuits:
    """Eleven MCNC circuits, an adder and a multiplier."""
    for name in _STANDARD.split():
        yield name, _from_file(f"{name}.pla")
    yield "4-bit adder", _arithmetic(lambda a, b: a + b, 4, 4)
    yield "3 x 3 multiplier", _arithmetic(lambda a, b: a * b, 3, 3)


def untuned() -> Circuits:
    """Circuits that played no part in the choice of the search's constants."""
    for name in _OTHERS.split():
        yield name.partition(".")[0], _from_file(name)
    yield "6-bit square", _arithmetic(lambda a, _: a * a, 6, 0)
    yield "8-bit square root", _arithmetic(lambda a, _: int(a**0.5), 8, 0)
    yield "4-bit distance", _arithmetic(lambda a, b: abs(a - b), 4, 4)
    yield "5 by 3-bit quotient", _arithmetic(lambda a, b: a // max(b, 1), 5, 3)
    yield "4-bit rotator", _arithmetic(lambda a, b: (a * 17 << b >> 4) % 16, 4, 2)
    yield "8-bit priority encoder", _arithmetic(lambda a, _: a.bit_length(), 8, 0)
    if folder := os.environ.get("GATELEARN_MORE_CIRCUITS"):
        for path in sorted(Path(folder).glob("*.pla")):
            yield path.stem, gatelearn.load(path)


def _from_file(name: str) -> Dataset:
    folder = os.environ.get("GATELEARN_TEST_DATA")
    if not folder or not (path := next(Path(folder).rglob(name), None)):
        raise SystemExit(f"{name} was not found; set GATELEARN_TEST_DATA to the folder that has it")
    return gatelearn.load(path)


def _arithmetic(function: Callable[[int, int], int], a_bits: int, b_bits: int) -> Dataset:
    results = [function(a, b) for a in range(2**a_bits) for b in range(2**b_bits)]
    places = range(max(results).bit_length())
    return Dataset.from_outputs([[result >> place & 1 for place in places] for result in results])
