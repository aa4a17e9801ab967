"""A network with its weights: as in a textbook while that is readable, and else as a grid."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from gatelearn.figures.figure import BLUE, GREEN, GREY, ORANGE, Figure, Trace, label
from gatelearn.figures.placement import Point, node_places, weight_places
from gatelearn_core.export.equations import condition, measures
from gatelearn_core.synthesis.network import Gate, Network

_MOST_LINES_IN_LAYERS = 12
_MOST_NODES_IN_LAYERS = 10
_MOST_GATES = 100
_CELL_EM = 1.75
_HIDDEN = {"visible": False}
# Darker than the lines, so that white numbers stand out on them in either theme.
_FILLS = {True: "#2563d9", False: "#b85c00"}


def network_figure(network: Network) -> Figure:
    gates = network.gates[:_MOST_GATES]
    read = {name for gate in gates for name in gate.inputs} | {*network.outputs.values()}
    inputs = [name for name in network.inputs if name in read]
    lines = sum(len(gate.inputs) for gate in gates)
    fits = lines <= _MOST_LINES_IN_LAYERS and len(inputs) + len(gates) <= _MOST_NODES_IN_LAYERS
    return (_in_layers if fits else _in_a_grid)(network, inputs, gates)


def _in_layers(network: Network, inputs: list[str], gates: Sequence[Gate]) -> Figure:
    places = node_places(inputs, gates)
    links = [(name, gate.name, weight) for gate in gates for name, weight in _terms(gate)]
    segments = [(places[source], places[target]) for source, target, _ in links]
    weights, width = [weight for *_, weight in links], max(x for x, _ in places.values())
    at_gates, at_inputs = [places[gate.name] for gate in gates], [places[name] for name in inputs]
    at_names = [(x, y + 0.15) for x, y in at_gates]
    data = [
        _lines([each for each, w in zip(segments, weights, strict=True) if w > 0], BLUE, 2),
        _lines([each for each, w in zip(segments, weights, strict=True) if w < 0], ORANGE, 2),
        _weights(weight_places(segments, [*places.values(), *at_names]), links),
        _dots(at_inputs, GREY, 16),
        _texts(at_inputs, [_titled(network, name) for name in inputs], "middle left", 20),
        _dots(at_gates, GREEN, 46, gates)
        | _numbers([f"≥ {_signed(gate.threshold)}" for gate in gates], 14),
        _texts(at_gates, [_titled(network, gate.name) for gate in gates], "bottom center", 48),
    ]
    layout = {
        "xaxis": _HIDDEN | {"range": [-0.3 - 0.1 * width, 1.1 * width + 0.3]},
        "yaxis": _HIDDEN | {"range": [1.2, -0.15]},
    }
    how = "A gate is 1 when its inputs, times the weights on their lines, reach its threshold."
    return _figure(network, how, data, layout, height=20 + max(0, len(links) - 6), widths=(18, 56))


def _in_a_grid(network: Network, inputs: list[str], gates: Sequence[Gate]) -> Figure:
    """Each gate is a row and each signal a column, so that no two lines ever overlap."""
    places = {name: (column, -1) for column, name in enumerate(inputs)}
    places |= {gate.name: (len(inputs) + row, row) for row, gate in enumerate(gates)}
    links = [(name, gate.name, weight) for gate in gates for name, weight in _terms(gate)]
    crossings = [(places[source][0], places[target][1]) for source, target, _ in links]
    last_rows, first_columns = dict(crossings), {y: x for x, y in sorted(crossings, reverse=True)}
    wires = [((x, y), (x, last_rows.get(x, y))) for x, y in places.values()]
    wires += [((x, y), (first_columns.get(y, x), y)) for x, y in places.values()]
    at_gates = [places[gate.name] for gate in gates]
    names = [f"≥ {_signed(gate.threshold)} → {_titled(network, gate.name)}" for gate in gates]
    data = [
        _lines(wires, f"{GREY}99", 1),
        _weights(crossings, links),
        _dots([places[name] for name in inputs], GREY, 9),
        _dots(at_gates, GREEN, 14, gates),
        _texts(at_gates, names, "middle right", 18),
    ]
    ends = (x + len(name) / 3.5 for (x, _), name in zip(at_gates, names, strict=True))
    columns = max([len(places), *ends]) + 1
    headings = [_titled(network, name) for name in inputs]
    bare = {"showgrid": False, "zeroline": False, "side": "top", "range": [-0.7, columns]}
    ticks = {"tickvals": list(range(len(inputs))), "ticktext": headings}
    is_upright = max(map(len, headings), default=0) <= 3
    layout = {
        "xaxis": bare | ticks | {"tickangle": 0 if is_upright else -90},
        "yaxis": _HIDDEN | {"range": [len(gates) - 0.3, -1.3]},
    }
    how = "Each row is a gate: 1 when the columns, times its weights, reach its threshold."
    if len(network.gates) > len(gates):
        how += f" Only the first {len(gates)} gates are drawn."
    height = _CELL_EM * len(gates) + 5 + (0 if is_upright else max(map(len, headings)) / 2)
    widths = round(_CELL_EM * columns), round(3.2 * columns)
    return _figure(network, how, data, layout, height=round(height), widths=widths)


def _figure(
    network: Network, how: str, data: list[Trace], layout: dict[str, Any], **sizes: Any
) -> Figure:
    layout |= {"showlegend": False, "hovermode": "closest"}
    return Figure("network", "The network", f"{measures(network)}. {how}", data, layout, **sizes)


def _terms(gate: Gate) -> Iterable[tuple[str, int]]:
    return zip(gate.inputs, gate.weights, strict=True)


def _titled(network: Network, signal: str) -> str:
    """A signal's name, with those of the outputs that it carries."""
    outputs = [name for name, carrier in network.outputs.items() if carrier == signal]
    return label(signal) + (f" = {label(', '.join(outputs))}" if outputs else "")


def _signed(number: int) -> str:
    return str(number).replace("-", "−")


def _points(places: Sequence[Point], **style: Any) -> Trace:
    at = {"x": [x for x, _ in places], "y": [y for _, y in places]}
    return {"type": "scatter", "hoverinfo": "skip", "cliponaxis": False, **at, **style}


def _lines(segments: Iterable[tuple[Point, Point]], colour: str, width: float) -> Trace:
    ends: list[Any] = [point for segment in segments for point in (*segment, (None, None))]
    return _points(ends, mode="lines", line={"color": colour, "width": width})


def _dots(places: Sequence[Point], colour: Any, size: int, gates: Sequence[Gate] = ()) -> Trace:
    marker = {"color": colour, "size": size, "opacity": 1, "line": {"width": 0}}
    hover = {"hoverinfo": "text", "hovertext": [label(condition(gate), 200) for gate in gates]}
    return _points(places, mode="markers", marker=marker, **(hover if gates else {}))


def _numbers(texts: list[str], size: Any) -> Trace:
    return {"mode": "markers+text", "text": texts, "textfont": {"color": "white", "size": size}}


def _weights(places: Sequence[Point], links: Sequence[tuple[str, str, int]]) -> Trace:
    texts = [_signed(weight) for *_, weight in links]
    hover = [f"{label(source)} → {label(target)}: {weight}" for source, target, weight in links]
    return (
        _dots(places, [_FILLS[weight > 0] for *_, weight in links], 25)
        | _numbers(texts, [min(13, 34 // len(text)) for text in texts])
        | {"name": "weights", "hoverinfo": "text", "hovertext": hover}
    )


def _texts(places: Sequence[Point], texts: list[str], side: str, distance: int) -> Trace:
    """Beside a clear mark, which keeps each at its distance."""
    beside = {"mode": "markers+text", "text": texts, "textposition": side}
    return _dots(places, "rgba(0,0,0,0)", distance) | beside
