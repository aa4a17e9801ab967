"""Runs the threshold mapper of Berkeley ABC (Neutzling and others, ICCAD 2015), at fan-in 6."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gatelearn import Dataset
from gatelearn_core.synthesis import checker
from gatelearn_core.synthesis.network import Gate

_PREPARATIONS = [
    "strash",
    "strash; dc2",
    "strash; dc2; dc2; dc2",
    "collapse; strash; dc2; dc2",
    "collapse; sop; fx; strash; dc2; dch; dc2",
    "collapse; dsd; strash; dc2; dc2",
    "collapse; muxes; strash; dc2; dc2",
]
_MAPPING = (
    "&get; &synch2; &if -n -K 6 -a; dsd_filter -t; dsd_filter -i; "
    "&get; &synch2; &if -k -K 6 -a; &put"
)


class Mapping(NamedTuple):
    size: int
    depth: int


def best_mapping(dataset: Dataset, pla: Path | None = None) -> Mapping:
    """The smallest result of several flows, from the table and from its PLA file, if it has one."""
    program = shutil.which("berkeley-abc")
    if not program:
        raise SystemExit("berkeley-abc was not found; install Debian's package of that name")
    mappings = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rows.pla").write_text(_as_pla(dataset))
        # The rows are made into a compact cover once, as reading them takes ABC long.
        _run(program, folder, "read rows.pla; collapse; write rows.blif")
        sources = ["rows.blif"]
        if pla:
            sources.append(Path(shutil.copy(pla, Path(folder, "given.pla"))).name)
        for number, (source, preparation) in enumerate(product(sources, _PREPARATIONS)):
            _run(program, folder, f"read {source}; {preparation}; {_MAPPING}; write {number}.blif")
            if (result := Path(folder, f"{number}.blif")).exists():
                blif = result.read_text().replace("\\\n", " ")
                # ABC leaves out the outputs that a PLA file does not name.
                if len(_statements(blif, ".outputs")[0]) == len(dataset.outputs):
                    mappings.append(_measured(blif))
    return min(mappings)


def _run(program: str, folder: str, script: str) -> None:
    subprocess.run([program, "-q", script], cwd=folder, capture_output=True, timeout=120)


def _as_pla(dataset: Dataset) -> str:
    true = dataset.targets & dataset.cares
    inputs, outputs = (np.where(bits, "1", "0").tolist() for bits in (dataset.inputs, true))
    rows = (
        f"{''.join(left)} {''.join(right)}" for left, right in zip(inputs, outputs, strict=True)
    )
    return "\n".join([f".i {len(inputs[0])}", f".o {len(outputs[0])}", *rows, ".e\n"])


def _statements(blif: str, keyword: str) -> list[list[str]]:
    return [line[1:] for line in map(str.split, blif.splitlines()) if line[:1] == [keyword]]


def _measured(blif: str) -> Mapping:
    """Counted as gatelearn counts its own: constants, buffers and inverters are free."""
    gates = [Gate(name, tuple(inputs), (), 0) for *inputs, name in _statements(blif, ".names")]
    return Mapping(checker.size(gates), checker.depth(gates))
