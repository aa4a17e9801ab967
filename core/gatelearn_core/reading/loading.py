"""Makes a dataset of whatever the user has: a reference, a file, a data frame or outputs."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.inputs import as_exact_array, has_columns
from gatelearn_core.data.labels import Label
from gatelearn_core.data.schema import Layout, Missing
from gatelearn_core.errors import InputError, PluginError, UnknownPlugin
from gatelearn_core.limits import check_dataset_bytes
from gatelearn_core.plugins import registry
from gatelearn_core.plugins.datasets import from_reference, is_reference
from gatelearn_core.plugins.readers import File
from gatelearn_core.reading.files import (
    CODING_OPTIONS,
    SHARED_OPTIONS,
    choose_reader,
    read_file,
    unpacked,
)
from gatelearn_core.reading.outputs import with_outputs
from gatelearn_core.wording import brief, suggestion

ColumnKey = str | int


def load(
    source: Any,
    *,
    target: ColumnKey | None = None,
    outputs: ColumnKey | Sequence[ColumnKey] = (),
    ignore: ColumnKey | Sequence[ColumnKey] = (),
    keep_columns: ColumnKey | Sequence[ColumnKey] = (),
    positive: Label | None = None,
    missing: Missing | None = None,
    missing_words: str | Sequence[str] | None = None,
    categorical: ColumnKey | Sequence[ColumnKey] = (),
    ignore_case: bool | None = None,
    **reader_options: Any,
) -> Dataset:
    """A dataset from a plugin reference, a file, a data frame or a truth table's outputs.

    Columns go by name or by position from 0. `target` is the label column, the last by default;
    `outputs` picks a circuit's outputs, and only the inputs that they depend on. `ignore` leaves
    columns out. So is a column that only counts or names the rows, unless it is in `keep_columns`.
    `categorical` one-hot codes columns that hold numbers. `positive` is the class that is true.
    `missing` is "drop" or "mean", and `missing_words` are the words for a missing cell.
    `ignore_case` says whether "a" and "A" are one value. `format` names the reader, and other
    options go to the reader.
    """
    choices = (target, outputs, ignore, keep_columns, positive, missing, missing_words)
    values = dict(zip(CODING_OPTIONS, (*choices, categorical, ignore_case), strict=True))
    coding = _given(values)
    shared = {name: coding[name] for name in SHARED_OPTIONS if name in coding}
    with opened(source, _given(reader_options) | shared) as content:
        if isinstance(content, Dataset):
            coding.pop("outputs", None)
            what = "a Dataset" if isinstance(source, Dataset) else "a truth table or circuit"
            return _as_it_is(content, coding, what)
        if not isinstance(source, str | os.PathLike | File) and not has_columns(content):
            content = as_exact_array(content, "rows")
            if content.ndim == 1:
                return _as_it_is(Dataset.from_outputs(content), coding, "a list of outputs")
            if content.ndim == 0:
                raise InputError(
                    f"{brief(source)} is not a dataset; give a reference such as 'and', a path, "
                    "a data frame or a Dataset",
                    field="dataset",
                )
        from gatelearn_core.data.coding import code_table  # polars is slow to import
        from gatelearn_core.data.table import Table

        table = Table.of(content)
        dataset = Dataset.assembled(*code_table(table, **coding))
        if "outputs" in coding:
            dataset = with_outputs(dataset, None)
        return dataset.named(name_of(source), table.versions)


def load_upload(name: str, data: bytes, **options: Any) -> Dataset:
    """The dataset in a file's bytes. `name` tells the format and is shown, but is never opened."""
    check_dataset_bytes(len(data))
    return load(File(name, data), **options)


@contextmanager
def opened(
    source: Any, options: Mapping[str, Any], expected: Layout | None = None
) -> Iterator[Any]:
    """The dataset or table behind a reference or file, and anything else as it is.

    An InputError inside the block gains the file's name.
    """
    is_plugin = isinstance(source, str) and is_reference(source)
    if is_plugin or not isinstance(source, str | os.PathLike | File):
        _refuse([name for name in options if name not in SHARED_OPTIONS], "anything but a file")
        content = from_reference(source) if is_plugin else source
        is_narrowed = isinstance(content, Dataset) and "outputs" in options
        yield with_outputs(content, options["outputs"]) if is_narrowed else content
        return
    name = name_of(source)
    file = File(name, source.data if isinstance(source, File) else _bytes_at(source))
    options, faults = dict(options), list[PluginError]()
    try:
        file = unpacked(file)
        if (reader := options.pop("format", None)) is None:
            reader, faults = choose_reader(file)
        content = read_file(str(reader), file, options, expected)
        del file  # the table is about to be copied once more
        yield content.named(name) if isinstance(content, Dataset) else content
    except InputError as error:
        if faults:  # the broken reader may be the one that this file needs
            raise PluginError(f"{name}: {error}. Besides, {faults[0]}", field="reader") from error
        error.args = (f"{name}: {error}",)
        raise


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file's content, or an InputError that suggests a near name."""
    try:
        with Path(path).expanduser().open("rb") as stream:
            check_dataset_bytes(os.fstat(stream.fileno()).st_size)
            return stream.read()
    except InputError:
        raise
    except FileNotFoundError:
        remedy = _near_file(Path(path)) or "check the path"
        raise InputError(f"there is no file {brief(str(path), 200)}; {remedy}") from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {brief(str(path), 200)} ({cause}); name a file") from None


def _bytes_at(source: str | os.PathLike[str]) -> bytes:
    if isinstance(source, str) and not os.path.lexists(source):
        if re.match(r"\w+://", source):
            raise InputError("gatelearn opens no URL; download the file, and give its path")
        word = re.fullmatch(r"\s*([\w-]*)\s*(?::(?![/\\]).*)?", source)
        if word and not _near_file(Path(source)):
            remedy = suggestion(word[1], registry.installed("dataset"))
            raise UnknownPlugin(
                f"unknown dataset {brief(word[1])}, and no file has that name; {remedy}",
                field="dataset",
            )
    return read_bytes(source)


def _near_file(path: Path) -> str | None:
    with suppress(OSError, ValueError):
        names = (entry.name for entry in path.parent.iterdir() if entry.is_file())
        for name in difflib.get_close_matches(path.name, list(names), n=1, cutoff=0.7):
            return f"did you mean {str(path.parent / name)!r}?"
    return None


def name_of(source: Any) -> str:
    if not isinstance(source, str | os.PathLike | File):
        return Dataset.name
    path = source.name if isinstance(source, File) else os.fspath(source)
    base = re.split(r"[/\\]", path)[-1][-200:]
    return "".join(letter if letter.isprintable() else "?" for letter in base) or Dataset.name


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in options.items()
        if value is not None
        and (name == "missing_words" or not isinstance(value, list | tuple | range) or value)
    }


def _as_it_is(dataset: Dataset, options: Mapping[str, Any], what: str) -> Dataset:
    _refuse(options, what)
    return dataset


def _refuse(options: Iterable[str], what: str) -> None:
    for name in options:
        raise InputError(f"{brief(name)} is not an option for {what}; leave it out", field=name)
