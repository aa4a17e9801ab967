"""A network for people, and the way to one from a report that ends in "not separable"."""

from __future__ import annotations

import logging
from collections.abc import Iterable

from gatelearn.cli.screen import say
from gatelearn.results.next_step import is_small, leads_to_synthesis, network_at_once
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.export.equations import gate_equation, measures, output_equations
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.synthesis.network import Network

_MOST_LINES = 64


def report_network(network: Network, heading: str) -> None:
    say(f"{heading}{measures(network)}.")
    say("A gate is 1 when its [condition] holds. Every row has been checked.\n")
    lines = [*map(gate_equation, network.gates[:_MOST_LINES]), *output_equations(network)]
    say("\n".join(f"  {line}" for line in lines[:_MOST_LINES]))
    if (more := len(network.gates) + len(network.outputs) - _MOST_LINES) > 0:
        say(f"  ... and {more:,} more lines; --json has the whole network")


def point_to_synthesis(dataset: Dataset, verdicts: Iterable[Verdict]) -> None:
    if not leads_to_synthesis(dataset, verdicts):
        return
    if not is_small(dataset):
        say("\nA network of gates can do it: run `gatelearn synthesize` on the same dataset.")
        return
    # Nobody asked for this wait, so even a pipe's reader is told when the search must be compiled.
    logging.getLogger("gatelearn.compiler").setLevel(logging.INFO)
    report_network(network_at_once(dataset), "\nBut a network can do it: ")
    say("\n`gatelearn synthesize` stores such a network, keeps it to limits and exports it.")
