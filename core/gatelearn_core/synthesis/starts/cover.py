"""A sum of products for each target. It exists for every table, and its weights are all 1."""

from __future__ import annotations

from collections.abc import Generator
from itertools import accumulate
from operator import and_

from gatelearn_core.synthesis.circuit import Builder, Circuit, Literal, literal
from gatelearn_core.synthesis.table import Table, Target

Cube = list[Literal]

_HANDY_FANIN = 32  # a much wider gate is slow to solve again


def cover(
    table: Table, fanin: int, max_depth: int, most_gates: int
) -> Generator[None, None, Circuit | None]:
    """The circuit, unless it needs more than `most_gates`."""
    builder, roots = Builder(table.width), []
    for target in table.targets:
        # The true rows and the false rows are covered by turns, and the first to end is taken.
        senses = _cubes(table, target), _cubes(table, target.inverted_if(1))
        covers: tuple[list[Cube], list[Cube]] = [], []
        inverted = 0
        while (cube := next(senses[inverted], None)) is not None:
            covers[inverted].append(cube)
            if len(covers[inverted]) > most_gates:
                return None
            inverted ^= 1
            yield
        products = []
        for cube in covers[inverted]:
            products.append(builder.all_of(cube, fanin))
            if len(builder.nodes) > most_gates:
                return None
            yield
        widest = _HANDY_FANIN
        while widest < fanin and widest ** min(max(max_depth - 1, 1), 8) < len(products):
            widest *= 2
        roots.append(builder.any_of(products, min(widest, fanin)) ^ inverted)
    return builder.circuit(roots) if len(builder.nodes) <= most_gates else None


def _cubes(table: Table, target: Target) -> Generator[Cube, None, None]:
    """Products that together cover the true rows, each widened from one row as far as it goes."""
    where = [rows for column in table.columns for rows in (column, column ^ table.everywhere)]
    # Literals that say little about the target are the first to be dropped.
    worth = [
        (rows & target.on).bit_count() * target.off.bit_count()
        - (rows & target.off).bit_count() * target.on.bit_count()
        for rows in where
    ]
    left = target.on
    while left:
        row = table.rows[left.bit_length() - 1].tolist()
        literals = sorted(
            (literal(at, not bit) for at, bit in enumerate(row)), key=worth.__getitem__
        )
        # For each literal, the false rows that all later ones let through.
        later = [*accumulate((where[each] for each in literals[:0:-1]), and_, initial=target.off)]
        cube, inside = [], table.everywhere
        for each in literals:
            if inside & later.pop():
                cube.append(each)
                inside &= where[each]
        left &= ~inside
        yield sorted(cube)
