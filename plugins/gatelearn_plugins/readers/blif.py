"""Combinational circuits in the Berkeley Logic Interchange Format, as ABC and Yosys write it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from gatelearn import Dataset, File, InputError, check_dataset_bytes, output_positions, reader
from gatelearn_plugins.readers.circuits import Outputs, check_inputs

_SEQUENTIAL = "so the circuit has a state; cut it at its latches, as ABC's comb does"
_REFUSED = {
    ".latch": f"a latch, {_SEQUENTIAL}",
    ".mlatch": f"a latch, {_SEQUENTIAL}",
    ".flop": f"a flip-flop, {_SEQUENTIAL}",
    ".start_kiss": "a state machine; write its combinational logic with .names",
    ".subckt": "a subcircuit; flatten it, as ABC's strash and Yosys's synth -flatten do",
    ".gate": "a library cell; write it as .names, as ABC's unmap does",
    ".blackbox": "a black box; write its logic with .names",
    ".search": "in another file; flatten the circuit into one, as ABC's strash does",
}
# Timing, layout and the notes of Yosys, none of which change the logic.
_ADVISORY = re.compile(
    r"\.(attr|param|cname|attrib|area|delay|wire|wire_load_slope|clock|clock_event|cycle|no_merge"
    r"|and_gate_delay|(default_)?(input_arrival|output_required|input_drive|output_load"
    r"|max_input_load))"
)
# With -impltf, Yosys does not define its constants.
_CONSTANTS = {"$false": [], "$undef": [], "$true": [""]}
_PASSES_A_BYTE = 16  # so many operations on a byte count as much as holding one


@dataclass
class _Gate:
    """It has `value` where one of its cubes holds, and the opposite elsewhere."""

    line: int
    inputs: list[str]
    cubes: list[str] = field(default_factory=list)
    value: str = "1"


Network = dict[str, _Gate]  # by the signal that each gate drives


@dataclass
class _Model:
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    logic: Network = field(default_factory=dict)
    dont_cares: Network = field(default_factory=dict)  # .exdc: true where an output is free


def _is_blif(head: bytes) -> bool:
    may_be = b".inputs" in head or b".names" in head  # which spares other files the slow search
    return may_be and bool(re.search(rb"(?m)^[ \t]{0,80}\.(inputs|names)[ \t]", head))


@reader(".blif", ".eblif", knows=_is_blif)
def blif(file: File, *, outputs: Outputs = None, encoding: str | None = None) -> Dataset:
    """A combinational circuit in BLIF, as ABC and Yosys write it."""
    model, notes = _parse(file.lines(encoding))
    names = [model.outputs[at] for at in output_positions(model.outputs, outputs)]
    free = [name for name in names if name in model.dont_cares]
    sources = set(model.inputs)
    steps, free_steps = _cone(model.logic, names, sources), _cone(model.dont_cares, free, sources)
    inputs = model.inputs
    if outputs is not None:
        used = {*steps, *free_steps}
        inputs = [name for name in inputs if name in used] or inputs[:1]
    supports = _supports(model, steps)
    check_inputs(len(inputs), names, lambda at: supports[names[at]].bit_count())
    check_dataset_bytes(2 ** len(inputs) * (len(inputs) + 2 * len(names)))
    targets = _truth_table(model.logic, steps, inputs, names)
    cares = np.ones_like(targets)
    if free:
        columns = [at for at, name in enumerate(names) if name in model.dont_cares]
        cares[:, columns] = ~_truth_table(model.dont_cares, free_steps, inputs, free)
    dataset = Dataset.from_outputs(targets & cares, cares=cares, features=inputs, outputs=names)
    return dataset.noting(*notes).as_logic()


def _statements(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    words: list[str] = []
    start = 1
    for number, whole_line in enumerate([*lines, ""], 1):
        line = re.split(r"(?:^|\s)#", whole_line, maxsplit=1)[0].rstrip()
        start = start if words else number
        words += line.removesuffix("\\").split()
        if words and not line.endswith("\\"):
            yield start, words
            words = []


def _parse(lines: list[str]) -> tuple[_Model, list[str]]:
    """The first model, which is the circuit itself, and a note if others follow."""
    model, gate, notes = _Model(), None, []
    network = model.logic
    statements = _statements(lines)
    for line, (first, *words) in statements:
        if not first.startswith("."):
            _add_cube(gate, line, [first, *words])
            continue
        gate = None
        if first == ".end" or (first == ".model" and model.outputs):
            if first == ".model" or any(later[0] == ".model" for _, later in statements):
                notes.append("read the first of its models")
            break
        if first in _REFUSED:
            what = f" {words[0][:40]!r}" if words and first in (".subckt", ".gate") else ""
            raise InputError(f"the {first}{what} in line {line} is {_REFUSED[first]}")
        if first in (".inputs", ".outputs"):
            if network is model.logic:  # the don't-cares repeat them
                (model.inputs if first == ".inputs" else model.outputs).extend(words)
        elif first == ".exdc":
            network = model.dont_cares
        elif (first == ".names" and words) or (first in (".conn", ".barbuf") and len(words) == 2):
            *inputs, signal = words
            if signal in network:
                raise InputError(f"line {line} drives {signal[:60]!r} a second time; drive it once")
            gate = network[signal] = _Gate(line, inputs, [] if first == ".names" else ["1"])
        elif first != ".model" and not _ADVISORY.fullmatch(first):
            raise InputError(f"line {line} has an unknown or wrong {first[:20]!r}; correct it")
    if not (model.inputs and model.outputs):
        raise InputError("the circuit lacks inputs or outputs; name them with .inputs and .outputs")
    for signal in filter(model.logic.__contains__, model.inputs):
        line = model.logic[signal].line
        raise InputError(f"line {line} drives the input {signal[:60]!r}; rename one of them")
    return model, notes


def _add_cube(gate: _Gate | None, line: int, words: list[str]) -> None:
    if gate is None:
        raise InputError(f"line {line} belongs to no .names; remove it, or begin it with #")
    cube, value = "".join(words[:-1]), words[-1]
    if len(cube) != len(gate.inputs) or cube.strip("01-") or value not in ("0", "1"):
        raise InputError(
            f"line {line} is no row of its .names; write {len(gate.inputs)} input(s) of 0, 1 or -, "
            "a space, and 0 or 1"
        )
    if gate.cubes and value != gate.value:
        raise InputError(f"line {line} mixes rows for 0 and for 1 in one .names; keep one kind")
    gate.cubes.append(cube)
    gate.value = value


def _cone(network: Network, outputs: Sequence[str], sources: set[str]) -> list[str]:
    """The signals that the outputs depend on, each after those that its gate reads."""
    done: dict[str, None] = {}
    entered = set()
    waiting = [(signal, False) for signal in outputs]
    while waiting:
        signal, is_ready = waiting.pop()
        if is_ready or signal in sources:
            done[signal] = None
        elif signal not in done:
            if signal in _CONSTANTS:
                network.setdefault(signal, _Gate(0, [], _CONSTANTS[signal]))
            if signal not in network:
                raise InputError(f"nothing drives {signal[:60]!r}; add it to .inputs or a .names")
            if signal in entered:
                raise InputError(
                    f"{signal[:60]!r} in line {network[signal].line} depends on itself; "
                    "break the loop, since only combinational circuits have a truth table"
                )
            entered.add(signal)
            waiting += [(signal, True), *((each, False) for each in network[signal].inputs)]
    return list(done)


def _supports(model: _Model, steps: Sequence[str]) -> dict[str, int]:
    """For each signal, a bit for each input that it depends on."""
    check_dataset_bytes((len(steps) + len(model.inputs)) * len(model.inputs) // 8)
    found = {signal: 1 << at for at, signal in enumerate(model.inputs)}
    for signal in steps:
        if signal not in found:
            found[signal] = reduce(or_, map(found.__getitem__, model.logic[signal].inputs), 0)
    return found


def _truth_table(
    network: Network, steps: Sequence[str], inputs: Sequence[str], outputs: Sequence[str]
) -> NDArray[np.bool_]:
    """Rows by outputs. A signal is one long integer, with a bit for each row."""
    rows = 2 ** len(inputs)
    size, ones = (rows + 7) // 8, (1 << rows) - 1
    values = {}
    for at, signal in enumerate(inputs):
        column = np.tile(np.repeat([False, True], rows >> at + 1), 2**at)
        values[signal] = int.from_bytes(np.packbits(column, bitorder="little").data, "little")
    gates = {signal: network[signal] for signal in steps if signal not in values}
    work = sum(len(cube) - cube.count("-") + 1 for gate in gates.values() for cube in gate.cubes)
    check_dataset_bytes(work * size // _PASSES_A_BYTE)
    uses = Counter([*outputs, *(each for gate in gates.values() for each in gate.inputs)])
    for signal, gate in gates.items():
        covered = 0
        for cube in gate.cubes:
            term = ones
            for each, letter in zip(gate.inputs, cube, strict=True):
                if letter != "-":
                    term &= values[each] if letter == "1" else values[each] ^ ones
            covered |= term
        values[signal] = covered if gate.value == "1" else covered ^ ones
        check_dataset_bytes(len(values) * size)
        for each in gate.inputs:
            uses[each] -= 1
            if not uses[each]:
                del values[each]
    packed = b"".join(values[signal].to_bytes(size, "little") for signal in outputs)
    by_output = np.frombuffer(packed, np.uint8).reshape(len(outputs), size)
    return np.unpackbits(by_output, axis=1, count=rows, bitorder="little").T.view(bool)
