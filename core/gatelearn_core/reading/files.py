"""Chooses the reader for a file, and calls it."""

from __future__ import annotations

import gzip
import inspect
import io
import re
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.schema import Layout
from gatelearn_core.errors import GatelearnError, InputError, PluginError, cause_of
from gatelearn_core.limits import check_dataset_bytes
from gatelearn_core.plugins import registry
from gatelearn_core.plugins.readers import File, Reader
from gatelearn_core.reading.foreign import refuse_foreign
from gatelearn_core.reading.outputs import with_outputs
from gatelearn_core.validation import first_problem
from gatelearn_core.wording import brief, suggestion

# These say how a table becomes a dataset. Any other option of `load` is the reader's.
CODING_OPTIONS = (
    "target",
    "outputs",
    "ignore",
    "keep_columns",
    "positive",
    "missing",
    "missing_words",
    "categorical",
    "ignore_case",
)
# A reader that has a parameter for one of these gets it too.
SHARED_OPTIONS = ("outputs", "missing_words")

_KEPT_BYTES = 2**26
_BLOCK_BYTES = 2**20


def unpacked(file: File) -> File:
    """What is in a gzip file, under its name without .gz; any other file as it is."""
    name = re.sub(r"(?i)\.gz$", "", file.name)
    if not file.data.startswith(b"\x1f\x8b"):
        return replace(file, name=name)
    try:
        with gzip.open(io.BytesIO(file.data)) as stream:
            content = stream.read(_KEPT_BYTES)
            check_dataset_bytes(len(content))
            # More is measured first, so that a file past the limit never fills the memory.
            while stream.read(_BLOCK_BYTES):
                check_dataset_bytes(stream.tell())
            if stream.tell() > len(content):
                stream.seek(0)
                content = stream.read()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"it is not a whole gzip file ({error}); pack it again") from None
    return File(name, content)


def read_file(name: str, file: File, options: Mapping[str, Any], expected: Layout | None) -> Any:
    """The Dataset or Table that this reader finds. It may ask for the table a model `expected`."""
    from gatelearn_core.data.table import Table  # polars is slow to import

    if not file.data or file.data.isspace():
        raise InputError("the file is empty; give one with rows")
    plugin = registry.find("reader", name)
    chosen: Reader = plugin.load(Reader)
    try:
        checked = {
            key: _checked(chosen, name, key, value)
            for key, value in options.items()
            if key in chosen.options or key not in SHARED_OPTIONS
        }
        if "expected" in inspect.signature(chosen.read).parameters:
            checked["expected"] = expected
        content = chosen.read(file, **checked)
        read_with = registry.versions("reader", name)
        if isinstance(content, Dataset):
            if "outputs" in options:
                content = with_outputs(
                    content, None if "outputs" in checked else options["outputs"]
                )
            return content.named(file.name, read_with)
        return replace(Table.of(content).without_total(), versions=read_with)
    except (GatelearnError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        raise plugin.fault(f"raised {cause_of(error)}; check that the file is whole") from error


def _checked(chosen: Reader, name: str, option: str, value: Any) -> Any:
    if option not in chosen.options:
        remedy = suggestion(option, [*chosen.options, *CODING_OPTIONS, "format"])
        raise InputError(f"{brief(option)} is no option for {name} files; {remedy}", field=option)
    try:
        return TypeAdapter(chosen.options[option]).validate_python(value)
    except ValidationError as error:
        raise first_problem(error).error(option) from None


def choose_reader(file: File) -> tuple[str, list[PluginError]]:
    """The reader's name and, where it is only the fallback, the faults of the other readers."""
    readers: dict[str, Reader] = {}
    by_content, faults = [], []
    for name in registry.installed("reader"):
        try:
            plugin = registry.find("reader", name)
            readers[name] = plugin.load(Reader)
            if _knows(plugin, readers[name], file):
                by_content.append(name)
        except PluginError as fault:
            if file.name.lower().endswith(f".{name.lower()}"):
                raise
            faults.append(fault)
    by_suffix = [name for name, each in readers.items() if each.has_suffix_of(file)]
    fallbacks = [name for name, each in readers.items() if each.fallback]
    claims = [name for name in by_suffix if name not in fallbacks] or by_content
    if not claims:
        refuse_foreign(file)
    names = claims or by_suffix or fallbacks
    if len(names) > 1:
        rivals = (f"{name!r} of {registry.find('reader', name).package}" for name in names)
        raise PluginError(
            f"the readers {' and '.join(rivals)} both claim it; choose one with format",
            field="format",
        )
    if not names:
        raise faults[0] if faults else InputError("no reader knows it; name one with format")
    return names[0], [] if claims or by_suffix else faults


def _knows(plugin: registry.Plugin, each: Reader, file: File) -> bool:
    try:
        return bool(each.knows and each.knows(file.head))
    except Exception as error:
        raise plugin.fault(f"raised {cause_of(error)}; repair or uninstall that package") from error
