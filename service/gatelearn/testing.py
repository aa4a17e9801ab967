"""Checks for plugin authors. The built-in plugins pass them too.

Each takes the name of an installed plugin, so the entry point is checked as well, and raises
AssertionError or a GatelearnError that says what to mend.
"""

from __future__ import annotations

import math
import os
from pathlib import Path

import numpy as np

from gatelearn.memory import fit
from gatelearn.plugin_list import plugin_list
from gatelearn_core.data import dataset_bytes
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError, PluginError, cause_of
from gatelearn_core.models.neurons import Neurons
from gatelearn_core.plugins import registry
from gatelearn_core.plugins.datasets import from_reference
from gatelearn_core.reading.loading import load, load_upload

__all__ = ["check_activation", "check_dataset", "check_reader"]

_SUMS = [sign * size for size in (0.0, 1e-9, 0.1, 0.5, 1.0, 3.0, 20.0, 1000.0) for sign in (1, -1)]


def check_activation(name: str) -> None:
    """It is described, finite, within its bounds and the same when compiled, and it learns AND."""
    _check_described("activation", name)
    activation = registry.activation(name)
    outputs = []
    for z in _SUMS:
        try:
            outputs.append(output := float(activation.function(z)))
        except Exception as error:
            raise AssertionError(f"{name}({z}) raises {cause_of(error)}; guard it") from error
        _require(math.isfinite(output), f"{name}({z}) is {output}; return a finite number")
        _require(
            not activation.bounded or activation.low <= output <= activation.high,
            f"{name}({z}) is {output}, outside its bounds; set low and high, or bounded=False",
        )
    if activation.threshold:
        steps = {(z > 0, output) for z, output in zip(_SUMS, outputs, strict=True) if z}
        _require(
            len(steps) == 2
            and {output for _, output in steps} == {activation.low, activation.high},
            f"{name} depends on more than the sign of z; leave out threshold=True",
        )
    fires = Neurons([name], np.ones((1, 1)), np.zeros(1)).respond(np.array(_SUMS)[:, None])[1]
    expected = [output > activation.midpoint for output in outputs]
    _require(fires[:, 0].tolist() == expected, f"{name} decides otherwise when compiled")
    runs = fit("and", activation=name, seed=range(5), epochs=5000).runs
    _require(
        all(run.outcome == "converged" for run in runs),
        f"{name} does not learn AND; its output should rise with z, from low to high",
    )


def check_dataset(reference: str) -> None:
    """It is described, gives the same rows each time, can be stored, and trains."""
    _check_described("dataset", reference.partition(":")[0])
    _check_usable(from_reference(reference), from_reference(reference))


def check_reader(name: str, sample: str | os.PathLike[str], **options: object) -> None:
    """It is described, claims and reads the sample, and refuses damage with an InputError."""
    _check_described("reader", name)
    path = Path(sample)
    data = path.read_bytes()
    dataset = load(path, format=name, **options)  # type: ignore[arg-type]
    _check_usable(dataset, load_upload(path.name, data, format=name, **options))
    try:
        unaided = _content(load_upload(path.name, data, **options))
    except InputError:
        unaided = None
    _require(unaided == _content(dataset), f"{name} does not claim {path.name}; list its suffix")
    damaged = [data[: len(data) // 2], data[len(data) // 2 :], data[::-1], bytes(range(256))]
    for content in damaged:
        try:
            load_upload(path.name, content, format=name, **options)
        except PluginError as error:
            raise AssertionError(
                f"on a damaged file, raise gatelearn.InputError: {error}"
            ) from error
        except InputError:
            continue


def _check_described(kind: registry.Kind, name: str) -> None:
    registry.find(kind, name)
    info = next(each for each in plugin_list() if (each.kind, each.name) == (kind, name))
    _require(info.error is None, str(info.error))
    _require(bool(info.description), f"the {kind} {name!r} has no description; write a docstring")


def _check_usable(dataset: Dataset, again: Dataset) -> None:
    content = _content(dataset)
    _require(content == _content(again), f"{dataset.name} differs each time; seed its randomness")
    fit(dataset_bytes.decode([content]), epochs=1).model().predict(dataset)


def _content(dataset: Dataset) -> bytes:
    return b"".join(dataset_bytes.encode(dataset))


def _require(condition: bool, message: str) -> None:
    if not condition:  # not an assert statement, which python -O would drop
        raise AssertionError(message)
