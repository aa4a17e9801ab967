"""Verdicts in words and as a model; verdicts and networks as circuit files.

Wherever a dataset is asked for, a reference or a path will do.
"""

from __future__ import annotations

from typing import Any

from gatelearn_core.export.circuits import WRITERS
from gatelearn_core.export.netlist import Design
from gatelearn_core.models.model import Model
from gatelearn_core.proofs import explanation
from gatelearn_core.proofs import gate_model as models
from gatelearn_core.proofs.gates import Verdicts
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.reading.loading import load

__all__ = ["blif", "explain", "gate_model", "testbench", "th", "verilog"]


def explain(verdict: Verdict, dataset: Any) -> str:
    """The verdict and the reason for it, in a few lines."""
    return explanation.explain(verdict, load(dataset))


def verilog(dataset: Any, verdicts: Design, *, module: str = "gate") -> str:
    """A Verilog module with a gate for each separable output. A network may replace `verdicts`."""
    return WRITERS["verilog"](load(dataset), verdicts, module=module)


def testbench(dataset: Any, verdicts: Design, *, module: str = "gate") -> str:
    """A testbench that checks the module on the dataset's rows, and fails if any is wrong."""
    return WRITERS["testbench"](load(dataset), verdicts, module=module)


# pytest would collect this function, by its name, from any test module that imports it.
testbench.__test__ = False  # type: ignore[attr-defined]


def blif(dataset: Any, verdicts: Design, *, module: str = "gate") -> str:
    """The same gates as BLIF."""
    return WRITERS["blif"](load(dataset), verdicts, module=module)


def th(dataset: Any, verdicts: Design, *, module: str = "gate") -> str:
    """The same gates as a .th gate list."""
    return WRITERS["th"](load(dataset), verdicts, module=module)


def gate_model(dataset: Any, verdicts: Verdicts) -> Model:
    """A model with the verdicts' weights, checked on every row."""
    return models.gate_model(load(dataset), verdicts)
