"""Threshold gates as BLIF, which knows only sums of products.

A gate with few products is one node. Any other becomes adders, whose number grows only with the
bits of its weights.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, islice

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.export.identifiers import blif_spelling
from gatelearn_core.export.netlist import Design, netlist
from gatelearn_core.synthesis.network import Gate

_MOST_PRODUCTS = 70  # enough for every gate of 8 inputs

# By the number of bits that are added.
_SUM = {2: ["01", "10"], 3: ["001", "010", "100", "111"]}
_CARRY = {2: ["11"], 3: ["11-", "1-1", "-11"]}


def blif(dataset: Dataset, design: Design, *, module: str = "gate") -> str:
    """One combinational model, with the dataset's inputs and outputs in their order."""
    circuit = netlist(dataset, design, module, blif_spelling)
    lines = [
        "# Threshold gates from gatelearn. A signal with $ in its name is part of a wide gate.",
        *(f"# {remark}" for remark in circuit.remarks),
        f".model {module}",
        f".inputs {' '.join(circuit.inputs)}",
        f".outputs {' '.join(circuit.outputs)}",
    ]
    for gate in circuit.gates:
        products = list(islice(_products(gate), _MOST_PRODUCTS + 1))
        is_wide = len(products) > _MOST_PRODUCTS
        lines += _adders(gate) if is_wide else [_node(gate.inputs, gate.name, products)]
    return "\n".join([*lines, ".end", ""])


def _node(inputs: Sequence[str], output: str, products: Sequence[str]) -> str:
    rows = (f"{product} 1".lstrip() for product in products)
    return "\n".join([" ".join([".names", *inputs, output]), *rows])


def _positive_threshold(gate: Gate) -> int:
    """The threshold once inputs of negative weight are inverted, so that all weights add."""
    return gate.threshold - sum(weight for weight in gate.weights if weight < 0)


def _products(gate: Gate) -> Iterator[str]:
    """Each set of inputs that makes the gate true, and has none to spare."""
    weights = gate.weights
    order = sorted(range(len(weights)), key=lambda at: -abs(weights[at]))
    left = [*accumulate((abs(weights[at]) for at in reversed(order)), initial=0)][::-1]
    waiting = [(0, _positive_threshold(gate), "-" * len(weights))]
    while waiting:
        step, lacking, product = waiting.pop()
        if lacking <= 0:
            yield product
        elif lacking <= left[step]:
            at = order[step]
            taken = f"{product[:at]}{int(weights[at] > 0)}{product[at + 1 :]}"
            waiting += [(step + 1, lacking, product), (step + 1, lacking - abs(weights[at]), taken)]


def _adders(gate: Gate) -> Iterator[str]:
    """Adds the weights to 2^k less the threshold, so that the gate is bit k of the sum."""
    top = sum(map(abs, gate.weights)).bit_length()
    names = (f"{gate.name}${number}" for number in count())
    yield _node([], one := next(names), [""])
    terms = [(one, 2**top - _positive_threshold(gate))]
    for source, weight in zip(gate.inputs, gate.weights, strict=True):
        terms.append((source if weight > 0 else next(names), abs(weight)))
        if weight < 0:
            yield _node([source], terms[-1][0], ["0"])
    carries: list[str] = []
    for place in range(top):
        bits = deque([*(signal for signal, weight in terms if weight >> place & 1), *carries])
        carries = []
        while len(bits) > 1:
            added = [bits.popleft() for _ in range(min(len(bits), 3))]
            carries.append(next(names))
            yield _node(added, carries[-1], _CARRY[len(added)])
            if bits:  # nothing reads a place's last sum
                bits.append(next(names))
                yield _node(added, bits[-1], _SUM[len(added)])
    # The sum is below 2^(k+1), so one of these carries at most is set.
    any_of = ["1".rjust(at + 1, "-").ljust(len(carries), "-") for at in range(len(carries))]
    yield _node(carries, gate.name, any_of)
