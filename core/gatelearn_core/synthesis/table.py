"""A dataset without what costs no gate: repeated rows, idle inputs, and outputs that are wires.

A column of the table is one Python integer, whose bit r is its value in row r.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.labels import Bits
from gatelearn_core.errors import InputError
from gatelearn_core.synthesis.circuit import FALSE, Literal, literal
from gatelearn_core.wording import brief


class Target(NamedTuple):
    """The rows in which an output must be true, and those in which it must be false."""

    on: int
    off: int

    @property
    def cares(self) -> int:
        return self.on | self.off

    def inverted_if(self, inverted: int) -> Target:
        return Target(self.off, self.on) if inverted else self

    def agrees_with(self, other: Target) -> bool:
        return not (self.on & other.off or self.off & other.on)


@dataclass
class Columns:
    """The inputs of a table, and the targets that gates must meet."""

    height: int
    columns: list[int]
    targets: list[Target]

    @property
    def width(self) -> int:
        return len(self.columns)


class Table(Columns):
    """What is left for gates to do.

    With `merge`, outputs that agree wherever both care share one target. That mostly saves a
    gate, but the shared target can be harder than both of its parts.
    """

    def __init__(self, dataset: Dataset, *, merge: bool) -> None:
        rows, on, off = distinct_rows(dataset)
        self.features = _useful_inputs(rows, on, off)  # their positions in the dataset
        rows, on, off, _ = _grouped(rows[:, self.features], on, off)
        self.rows = rows
        super().__init__(len(rows), packed(rows), [])
        self.is_complete = self.height == 1 << self.width
        self.everywhere = (1 << self.height) - 1
        self.needs: dict[str, Target] = {}  # the outputs that need a gate, before any merging
        # Each output as a literal. The targets are numbered after the inputs.
        self.outputs: dict[str, Literal] = {}
        for name, need in zip(dataset.outputs, map(Target, packed(on), packed(off)), strict=True):
            wire = self._wire(need)
            if wire is None:
                self.needs[name] = need
            self.outputs[name] = self._share(need, merge) if wire is None else wire

    def _wire(self, need: Target) -> Literal | None:
        """The constant or input that does what is needed, perhaps inverted."""
        wires = {FALSE: 0} | {literal(at): column for at, column in enumerate(self.columns)}
        for wire, column in wires.items():
            for inverted in (0, 1):
                if need.inverted_if(inverted).agrees_with(Target(column, ~column)):
                    return wire ^ inverted
        return None

    def _share(self, need: Target, merge: bool) -> Literal:
        for at, target in enumerate(self.targets):
            for inverted in (0, 1):
                wanted = need.inverted_if(inverted)
                both = Target(wanted.on | target.on, wanted.off | target.off)
                if wanted.agrees_with(target) and (merge or both in (wanted, target)):
                    self.targets[at] = both
                    return literal(self.width + at, inverted)
        self.targets.append(need)
        return literal(self.width + len(self.targets) - 1)

    def needed_inputs(self, target: Target) -> list[int]:
        """The inputs that alone turn a false row into a true one. Only a complete table tells."""
        return [at for at, count in enumerate(self.flips(target)) if count]

    def flips(self, target: Target) -> Iterator[int]:
        """For each input of a complete table, the pairs of rows in which it flips the target."""
        on, off = target
        for at, column in enumerate(self.columns if self.is_complete else ()):
            step = self.height >> at + 1
            yield ((on >> step & off | off >> step & on) & ~column).bit_count()

    def bits(self, column: int) -> Bits:
        """A column with one element for each row."""
        octets = np.frombuffer(column.to_bytes(self.height // 8 + 1, "little"), np.uint8)
        return np.unpackbits(octets, count=self.height, bitorder="little").view(bool)


def packed(bits: Bits) -> list[int]:
    """Each column as one integer."""
    octets = np.packbits(np.ascontiguousarray(bits.T), axis=1, bitorder="little")
    return [int.from_bytes(column.tobytes(), "little") for column in octets]


def distinct_rows(dataset: Dataset) -> tuple[Bits, Bits, Bits]:
    """Each row once, in textbook order, with the outputs that must be true and false there."""
    true, false = dataset.targets & dataset.cares, ~dataset.targets & dataset.cares
    rows, on, off, groups = _grouped(dataset.inputs != 0, true, false)
    if (clashes := on & off).any():
        group, output = divmod(int(clashes.argmax()), on.shape[1])
        first, second = sorted(
            int((side[:, output] & (groups == group)).argmax()) for side in (true, false)
        )
        raise InputError(
            f"{dataset.row_name(first)} and {dataset.row_name(second)} have the same inputs but "
            f"differ in {brief(dataset.outputs[output])}, so a network is impossible; "
            "remove one of them"
        )
    return rows, on, off


def _grouped(rows: Bits, on: Bits, off: Bits) -> tuple[Bits, Bits, Bits, np.ndarray]:
    """The distinct rows, what any copy of each demands, and for each given row its group."""
    octets = np.packbits(np.column_stack([rows, np.zeros(len(rows), bool)]), axis=1)
    keys = np.ascontiguousarray(octets).view(f"S{octets.shape[1]}")[:, 0]
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    repeats = np.flatnonzero(firsts[groups] != np.arange(len(rows)))
    any_on, any_off = on[firsts], off[firsts]
    np.logical_or.at(any_on, groups[repeats], on[repeats])
    np.logical_or.at(any_off, groups[repeats], off[repeats])
    return rows[firsts], any_on, any_off, groups


def _useful_inputs(rows: Bits, on: Bits, off: Bits) -> list[int]:
    """Leave out only inputs that provably make no network smaller."""
    height, width = rows.shape
    if height == 1 << width:
        halves = (np.hstack([on, off]).reshape(1 << at, 2, -1) for at in range(width))
        return [at for at, half in enumerate(halves) if (half[:, 0] != half[:, 1]).any()]
    # A constant is of no use. A copy of another input is: two weights can pass a limit on one.
    return [at for at, column in enumerate(packed(rows ^ rows[0])) if column]
