"""The circuits of the synthesis benchmark. Files are read from GATELEARN_TEST_DATA."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import gatelearn
from gatelearn import Dataset


class Circuit(NamedTuple):
    name: str
    dataset: Dataset
    pla: Path | None = None


Circuits = Iterator[Circuit]

_STANDARD = "rd53 rd73 9sym con1 5xp1 squar5 misex1 inc bw clip t481"
_OTHERS = "dekoder.pla newtag.pla newxcpla1.pla xor5.pla ex10.truth ex16.truth"


def standard() -> Circuits:
    """Eleven MCNC circuits, an adder and a multiplier."""
    for name in _STANDARD.split():
        yield _from_file(f"{name}.pla")
    yield _arithmetic("4-bit adder", lambda a, b: a + b, 4, 4)
    yield _arithmetic("3 x 3 multiplier", lambda a, b: a * b, 3, 3)


def untuned() -> Circuits:
    """Circuits that played no part in the choice of the search's constants."""
    for name in _OTHERS.split():
        yield _from_file(name)
    yield _arithmetic("6-bit square", lambda a, _: a * a, 6, 0)
    yield _arithmetic("8-bit square root", lambda a, _: int(a**0.5), 8, 0)
    yield _arithmetic("4-bit distance", lambda a, b: abs(a - b), 4, 4)
    yield _arithmetic("5 by 3-bit quotient", lambda a, b: a // max(b, 1), 5, 3)
    yield _arithmetic("4-bit rotator", lambda a, b: (a * 17 << b >> 4) % 16, 4, 2)
    yield _arithmetic("8-bit priority encoder", lambda a, _: a.bit_length(), 8, 0)
    if folder := os.environ.get("GATELEARN_MORE_CIRCUITS"):
        for path in sorted(Path(folder).glob("*.pla")):
            yield Circuit(path.stem, gatelearn.load(path), path)


def _from_file(name: str) -> Circuit:
    folder = os.environ.get("GATELEARN_TEST_DATA")
    if not folder or not (path := next(Path(folder).rglob(name), None)):
        raise SystemExit(f"{name} was not found; set GATELEARN_TEST_DATA to the folder that has it")
    return Circuit(path.stem, gatelearn.load(path), path if path.suffix == ".pla" else None)


def _arithmetic(
    name: str, function: Callable[[int, int], int], a_bits: int, b_bits: int
) -> Circuit:
    results = [function(a, b) for a in range(2**a_bits) for b in range(2**b_bits)]
    places = range(max(results).bit_length())
    outputs = [[result >> place & 1 for place in places] for result in results]
    return Circuit(name, Dataset.from_outputs(outputs))
