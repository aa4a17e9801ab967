"""Verdicts in words, as Verilog, and as a model.

Wherever a dataset is asked for, a reference or a path will do.
"""

from __future__ import annotations

from typing import Any

from gatelearn_core.export import verilog as hardware
from gatelearn_core.models.model import Model
from gatelearn_core.proofs import explanation
from gatelearn_core.proofs import gate_model as models
from gatelearn_core.proofs.gates import Verdicts
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.reading.loading import load

__all__ = ["explain", "gate_model", "testbench", "verilog"]


def explain(verdict: Verdict, dataset: Any) -> str:
    """The verdict and the reason for it, in a few lines."""
    return explanation.explain(verdict, load(dataset))


def verilog(dataset: Any, verdicts: Verdicts, *, module: str = "gate") -> str:
    """A Verilog module with a threshold gate for each separable output."""
    return hardware.verilog(load(dataset), verdicts, module=module)


def testbench(dataset: Any, verdicts: Verdicts, *, module: str = "gate") -> str:
    """A testbench that checks the module on the dataset's rows, and fails if any is wrong."""
    return hardware.testbench(load(dataset), verdicts, module=module)


# pytest would collect this function, by its name, from any test module that imports it.
testbench.__test__ = False  # type: ignore[attr-defined]


def gate_model(dataset: Any, verdicts: Verdicts) -> Model:
    """A model with the verdicts' weights, checked on every row."""
    return models.gate_model(load(dataset), verdicts)
