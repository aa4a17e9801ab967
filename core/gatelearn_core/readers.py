"""The contract of a reader plugin, and the choice of a reader for a file."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gatelearn_core import registry, versions
from gatelearn_core.dataset import Dataset
from gatelearn_core.errors import (
    GatelearnError,
    InputError,
    PluginError,
    brief,
    cause_of,
    suggestion,
)
from gatelearn_core.schema import Layout

HEAD_BYTES = 2**16
# These say how a table becomes a dataset. Any other option of `load` is the reader's.
CODING_OPTIONS = ("target", "ignore", "positive", "missing", "categorical", "ignore_case")


@dataclass(frozen=True)
class File:
    """A file's name and content. A reader gets no path, so it has nothing to open."""

    name: str
    data: bytes

    @property
    def head(self) -> bytes:
        """The first bytes, to tell the format by."""
        return self.data[:HEAD_BYTES]

    def text(self, encoding: str | None = None) -> str:
        """The content as UTF-8, or as its byte-order mark says, unless `encoding` is given."""
        try:
            return self.data.decode(encoding or json.detect_encoding(self.data))
        except LookupError:
            raise InputError(f"unknown encoding {brief(encoding)}; try cp1252") from None
        except UnicodeError:
            raise InputError(
                f"it is not {encoding or 'UTF-8'} text; unpack it, save it as UTF-8 CSV or xlsx, "
                'or name its encoding, as in encoding="cp1252"',
                field="encoding",
            ) from None


@dataclass(frozen=True, eq=False)
class Reader:
    """A file format.

    `read(file)` returns a data frame, a `Table` or a `Dataset`. Its docstring describes the format,
    and its keyword-only parameters are options of `load`, checked by their annotations. A file goes
    to the reader that has its suffix, or else to the one that `knows` its first bytes, or else to
    the `fallback`.
    """

    read: Callable[..., Any]
    _: KW_ONLY
    suffixes: Sequence[str] = ()
    knows: Callable[[bytes], object] | None = None
    fallback: bool = False

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.read) or "").partition("\n")[0]

    @property
    def options(self) -> dict[str, Any]:
        """The type of each option."""
        return {
            name: Any if each.annotation is each.empty else each.annotation
            for name, each in inspect.signature(self.read, eval_str=True).parameters.items()
            if each.kind is each.KEYWORD_ONLY and name != "expected"
        }

    def has_suffix_of(self, file: File) -> bool:
        suffixes = [self.suffixes] if isinstance(self.suffixes, str) else self.suffixes
        return file.name.lower().endswith(tuple(suffix.lower() for suffix in suffixes))


def reader(
    *suffixes: str, knows: Callable[[bytes], object] | None = None, fallback: bool = False
) -> Callable[[Callable[..., Any]], Reader]:
    """Makes a `Reader` of the function that it decorates."""
    return partial(Reader, suffixes=suffixes, knows=knows, fallback=fallback)


def read_file(name: str, file: File, options: Mapping[str, Any], expected: Layout | None) -> Any:
    """The Dataset or Table that this reader finds. It may ask for the table a model `expected`."""
    from gatelearn_core.tables.table import Table  # polars is slow to import

    if not file.data or file.data.isspace():
        raise InputError("the file is empty; give one with rows")
    plugin = registry.find("reader", name)
    chosen: Reader = plugin.load(Reader)
    try:
        checked = {key: _checked(chosen, name, key, value) for key, value in options.items()}
        if "expected" in inspect.signature(chosen.read).parameters:
            checked["expected"] = expected
        content = chosen.read(file, **checked)
        read_with = versions.of_plugin("reader", name)
        if isinstance(content, Dataset):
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
        demand = error.errors()[0]["msg"].replace("Input should", "it should")
        raise InputError(f"{option} is {brief(value)}; {demand}", field=option) from None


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
