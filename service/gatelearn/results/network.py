"""A network as users get it: one that can also draw itself."""

from __future__ import annotations

import os
from dataclasses import fields
from typing import Any, Protocol, Self

from gatelearn_core.formats import Stamp
from gatelearn_core.jobs import Source
from gatelearn_core.models.model import Model
from gatelearn_core.plugins.readers import File
from gatelearn_core.reading.loading import read_bytes
from gatelearn_core.synthesis import network as core
from gatelearn_core.validation import parsed_json


class Network(core.Network):
    """Threshold gates that each read the dataset's features and earlier gates."""

    @classmethod
    def of(cls, network: core.Network) -> Self:
        return cls(**{field.name: getattr(network, field.name) for field in fields(network)})

    def plot(self, figure: str | None = None) -> Any:
        """A figure of the gates and their weights. A notebook shows it for the network, too."""
        from gatelearn.figures import plot_network

        return plot_network(self, figure)

    def _repr_html_(self) -> str:
        return str(self.plot()._repr_html_())


class NetworkSource(Source, Protocol):
    def network(self) -> core.Network | None:
        """The best network so far, which the checker has just run on every row."""


def load_predictor(path: str | os.PathLike[str]) -> Model | Network:
    """A network file or a model file, by what it says it is."""
    text = File(str(path), read_bytes(path)).text().encode()
    is_network = parsed_json(Stamp, text, "the model file").format == core.FILE_FORMAT
    return Network.from_json(text) if is_network else Model.from_json(text)
