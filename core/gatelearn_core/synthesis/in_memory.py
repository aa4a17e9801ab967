"""Runs all the searches of a synthesis in this process."""

from __future__ import annotations

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.synthesis.network import Network
from gatelearn_core.synthesis.options import SynthesisOptions, check_options
from gatelearn_core.synthesis.search import Search, count_searches, rank


class LimitsNotMet(InputError):
    """No search found a network within the limits. The message says what was reached."""


def synthesize(dataset: Dataset, options: SynthesisOptions) -> Network:
    """The best network of all searches, or else the first search's shortfall as an error."""
    check_options(dataset, options)
    networks, shortfalls = [], []
    for number in range(count_searches(dataset, options)):
        search = Search(dataset, options, number)
        search.advance()  # it is back in Python many times a second, so Ctrl-C gets through
        if search.best:
            networks.append(search.best)
        else:
            shortfalls.append(search.shortfall)
    if not networks:
        raise LimitsNotMet(str(shortfalls[0]))
    return min(networks, key=rank)
