"""Places a small network's nodes and weights so that they keep clear of lines and each other."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from math import dist

from gatelearn_core.synthesis.network import Gate

Point = tuple[float, float]  # the layer, and the height from 0 to 1
Segment = tuple[Point, Point]

_HEIGHTS = sorted((step / 8 for step in range(9)), key=lambda height: abs(height - 0.5))
_SHARES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)  # of the way along a line, the best first
_ROOM = 0.12  # more distance than this gains nothing


def node_places(inputs: Sequence[str], gates: Sequence[Gate]) -> dict[str, Point]:
    """Each gate stands one layer after all that it reads, as near the middle as lines allow."""
    places: dict[str, Point] = {
        name: (0, at / (len(inputs) - 1) if inputs[1:] else 0.5) for at, name in enumerate(inputs)
    }
    for gate in gates:
        places[gate.name] = 1 + max((places[name][0] for name in gate.inputs), default=0), 0.5
    for gate in [*gates] * 3:
        trials = ({**places, gate.name: (places[gate.name][0], height)} for height in _HEIGHTS)
        places = min(trials, key=lambda trial: _crowding_of_nodes(trial, gates))
    return places


def weight_places(segments: Sequence[Segment], nodes: Sequence[Point]) -> list[Point]:
    """A point on each line. `nodes` are the points to keep clear of."""
    taken: list[Point] = []

    def crowding(point: Point, own: Segment) -> float:
        gaps = [_gap(point, segment) for segment in segments if segment is not own]
        near = [dist(point, each) * 0.75 for each in (*nodes, *taken)]
        return _crowding(gaps) + 16 * _crowding(near)

    for segment in segments:
        (left, start), (right, end) = segment
        trials = ((left + (right - left) * way, start + (end - start) * way) for way in _SHARES)
        taken.append(min(trials, key=lambda point: crowding(point, segment)))
    return taken


def _crowding_of_nodes(places: dict[str, Point], gates: Sequence[Gate]) -> float:
    segments = [(places[name], places[gate.name]) for gate in gates for name in gate.inputs]
    gaps = [_gap(point, segment) for point in places.values() for segment in segments]
    return _crowding(gaps + [dist(*pair) / 4 for pair in combinations(places.values(), 2)])


def _gap(point: Point, segment: Segment) -> float:
    """How far above or below the point a line passes, if it does."""
    (x, y), ((left, start), (right, end)) = point, segment
    if not left < x < right:
        return _ROOM
    return abs(start + (end - start) * (x - left) / (right - left) - y)


def _crowding(gaps: Sequence[float]) -> float:
    return sum(max(0, _ROOM - gap) ** 2 for gap in gaps)
