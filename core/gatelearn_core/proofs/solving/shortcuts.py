"""Witnesses of two or four rows, found without solving anything."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from gatelearn_core.proofs.solving.clock import Poll
from gatelearn_core.proofs.solving.space import Rows, Space

_CELLS_AT_ONCE = 2**16


def short_witnesses(
    space: Space, outputs: Sequence[int], poll: Poll
) -> Iterator[tuple[int, list[int]]]:
    """Outputs that a few rows refute, each with those rows. Every multiplier is 1."""
    return (_both_directions if space.is_cube else _contradictions)(space, outputs, poll)


def _both_directions(
    space: Space, outputs: Sequence[int], poll: Poll
) -> Iterator[tuple[int, list[int]]]:
    """An input that turns the output on in one place and off in another has no possible sign."""
    order, places = space.textbook_order, np.arange(space.height, dtype=np.uint32)
    step = 1 + _CELLS_AT_ONCE // space.height
    for start in range(0, len(outputs), step):
        chosen = np.array(outputs[start : start + step])
        targets, cares = (
            bits.T[chosen][:, order] for bits in (space.dataset.targets, space.dataset.cares)
        )
        true, false = targets & cares, ~targets & cares
        for position in range(space.width):
            poll()
            stride = space.height >> (position + 1)
            is_zero = places[:-stride] & stride == 0
            rises = false[:, :-stride] & true[:, stride:] & is_zero
            falls = true[:, :-stride] & false[:, stride:] & is_zero
            both = rises.any(axis=1) & falls.any(axis=1)
            if not both.any():
                continue
            rise, fall = rises[both].argmax(axis=1), falls[both].argmax(axis=1)
            corners = np.column_stack([rise, rise + stride, fall, fall + stride])
            rows = corners if isinstance(order, slice) else order[corners]
            yield from zip(chosen[both].tolist(), np.sort(rows).tolist(), strict=True)
            if both.all():
                break
            chosen, true, false = chosen[~both], true[~both], false[~both]


def _contradictions(
    space: Space, outputs: Sequence[int], poll: Poll
) -> Iterator[tuple[int, list[int]]]:
    """The same inputs stand in a true row and in a false row."""
    dataset = space.dataset
    repeated, keys = _repeated_rows(space, poll)
    for output in outputs:
        poll()
        cared = dataset.cares[repeated, output]
        rows, row_keys = repeated[cared], keys[cared]
        targets = dataset.targets[rows, output]
        clashes = np.flatnonzero((row_keys[1:] == row_keys[:-1]) & (targets[1:] != targets[:-1]))
        if len(clashes):
            first, second = rows[clashes[0] : clashes[0] + 2].tolist()
            if np.array_equal(dataset.inputs[first], dataset.inputs[second]):
                yield output, [first, second]


def _repeated_rows(space: Space, poll: Poll) -> tuple[Rows, Rows]:
    """The rows whose hash is also another row's, sorted by hash, and those hashes."""
    mixers = np.random.default_rng(0).integers(2**62, size=space.width) * 2 + 1
    hashes = []
    for block in space.blocks(poll):
        bits = np.add(space.dataset.inputs[block], 0.0, dtype=float).view(np.int64)  # no -0.0
        hashes.append((bits ^ (bits >> 32)) @ mixers)
    keys = np.concatenate(hashes)
    rows = np.argsort(keys, kind="stable")
    same = np.diff(keys[rows]) == 0
    repeated = rows[np.append(same, False) | np.append(False, same)]
    return repeated, keys[repeated]
