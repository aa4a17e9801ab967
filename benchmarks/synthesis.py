"""Networks of threshold gates at the default effort, beside the threshold mapper of Berkeley ABC.

ABC maps to gates of at most 6 inputs. Its figure is the best of seven flows, each run on the rows
of the table and on the PLA file, if there is one. It is given 0 for each don't-care. Sizes count
gates of two or more inputs, and a star marks a size that is proved minimal. Times are CPU time on
one core, with the check of every row and without compiling. The true minima of the functions of 4
inputs come from an exhaustive search that shares no code with gatelearn.

The circuits are read from the folder that GATELEARN_TEST_DATA names. If GATELEARN_MORE_CIRCUITS
names a folder, its PLA files join the circuits that the search was not tuned to.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import gatelearn
from benchmarks import circuits, four_inputs
from benchmarks.abc_mapper import best_mapping
from benchmarks.timing import duration, one_core
from gatelearn import Dataset
from gatelearn_core.synthesis.in_memory import synthesize
from gatelearn_core.synthesis.network import Network
from gatelearn_core.synthesis.options import SynthesisOptions

Table = tuple[list[str], list[list[str]]]

_MEASURES = "gates", "depth, fan-in, largest weight", "time"


class Timed(NamedTuple):
    network: Network
    seconds: float

    def cells(self) -> list[str]:
        network = self.network
        shape = f"{network.depth}, {network.fanin}, {network.largest_weight}"
        return [f"{network.size}{'*' * network.minimal}", shape, duration(self.seconds)]


def reports() -> Iterator[Table]:
    _timed(gatelearn.load("mux"))  # loads the kernel
    yield _beside_abc("standard circuit", circuits.standard())
    yield _beside_abc("untuned circuit", circuits.untuned())


def facts() -> list[tuple[str, str]]:
    minima = four_inputs.classes()
    found = {each: _timed(Dataset.from_outputs(four_inputs.bits_of(each))) for each in minima}
    met = sum(found[each].network.size == minima[each] for each in minima)
    proved = sum(timed.network.minimal for timed in found.values())
    counts = Counter(minima.values())
    parities = {inputs: _timed(gatelearn.load(f"xor:{inputs}")) for inputs in range(2, 17)}
    return [
        ("Classes of 4 inputs that need 0, 1, 2 and 3 gates", _joined(counts[n] for n in range(4))),
        ("Of these, found at their true minimum", f"{met} of {len(minima)}"),
        ("Of these, reported as minimal", str(proved)),
        ("Slowest class", duration(max(timed.seconds for timed in found.values()))),
        ("Gates for parity of 2 to 16 inputs", _joined(t.network.size for t in parities.values())),
        ("floor(log2 n) + 1", _joined(inputs.bit_length() for inputs in parities)),
        ("Time to compile the search, once", duration(_seconds_to_compile())),
        ("Time for XOR", duration(parities[2].seconds)),
        ("Time for parity of 16 inputs", duration(parities[16].seconds)),
    ]


def _beside_abc(title: str, datasets: circuits.Circuits) -> Table:
    header = [title, "ABC's gates", "its depth", *_MEASURES, "gates at fan-in 6", *_MEASURES[1:]]
    rows, theirs, free, narrow = [], 0, 0, 0
    for name, dataset, pla in datasets:
        abc, unlimited, at_six = best_mapping(dataset, pla), _timed(dataset), _timed(dataset, 6)
        rows.append([name, str(abc.size), str(abc.depth), *unlimited.cells(), *at_six.cells()])
        theirs += abc.size
        free += unlimited.network.size
        narrow += at_six.network.size
    totals = ([str(ours), f"{theirs / ours:.2f}x fewer", ""] for ours in (free, narrow))
    return header, [*rows, ["total", str(theirs), "", *next(totals), *next(totals)]]


def _timed(dataset: Dataset, max_fanin: int | None = None) -> Timed:
    with one_core():
        started = time.process_time()
        network = synthesize(dataset, SynthesisOptions(max_fanin=max_fanin))
        return Timed(network, time.process_time() - started)


def _seconds_to_compile() -> float:
    """In a new process with an empty cache."""
    script = (
        "import time, gatelearn; gatelearn.synthesize('xor'); started = time.process_time(); "
        "gatelearn.synthesize('mux'); print(time.process_time() - started)"
    )
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"GATELEARN_CACHE_DIR": folder}
        return float(subprocess.check_output([sys.executable, "-c", script], env=environment))


def _joined(numbers: Iterator[int]) -> str:
    return ", ".join(map(str, numbers))
