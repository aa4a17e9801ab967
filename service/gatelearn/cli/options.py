"""Groups of options that commands share, made from their pydantic declarations."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Annotated, Any, Literal, get_args

import typer
from pydantic import BaseModel, Field

from gatelearn.client import Client, open_backend
from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief
from gatelearn_workers.addresses import Addresses

Given = dict[str, Any]  # the options of one group that the user gave
Command = Callable[..., Any]

_SWEEPS = ("activation", "learning_rate", "seed")  # giving one twice sweeps over both

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
DatasetArgument = Annotated[
    str,
    typer.Argument(
        metavar="DATASET", help="A reference such as and, majority:5 or 'expr:a & ~b', or a file."
    ),
]
JobArgument = Annotated[str, typer.Argument(metavar="JOB", help="A job's id.")]
Key = Annotated[
    str | None, typer.Option(help="Submitting again with this key returns the first job.")
]


class FileOptions(BaseModel):
    format: str | None = Field(None, description="The reader, if not told by the file itself.")
    header: bool | None = Field(None, description="Whether the first row names the columns.")
    skip_rows: int | None = Field(None, description="Rows to pass over at the top.")
    separator: str | None = Field(None, description="One character, tab or space.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark: . or ,")
    encoding: str | None = Field(None, description="Such as cp1252, if not UTF-8.")
    sheet: str | None = Field(None, description="A workbook's sheet, by name or position.")
    index_base: int | None = Field(None, description="The first index of a libsvm file: 0 or 1.")
    outputs: list[str] = Field([], description="A circuit's output to pick, by name or position.")
    missing_words: list[str] = Field([], description="A word for a missing cell; '' for none.")
    reader_option: list[str] = Field([], description="NAME=VALUE, for a reader plugin.")


class TableOptions(BaseModel):
    target: str | None = Field(None, description="The label column: a name, or a position from 0.")
    positive: str | None = Field(None, description="The class that is true, against the rest.")
    ignore: list[str] = Field([], description="A column to leave out, such as an id.")
    categorical: list[str] = Field([], description="A column to one-hot code, even if numeric.")
    missing: str | None = Field(None, description="drop rows with missing cells, or fill the mean.")
    ignore_case: bool | None = Field(None, description="Whether a and A are one value.")
    keep_columns: list[str] = Field([], description="A column to use, though it looks like an id.")


def with_options(**groups: type[BaseModel]) -> Callable[[Command], Command]:
    """Replace each named parameter by an option for every field of its declaration.

    The command gets the options that were given, as text: the declaration's owner checks them, so
    the command line has the same rules and messages as Python.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathering(**values: Any) -> Any:
            for group, declaration in groups.items():
                given = {name: values.pop(name) for name in declaration.model_fields}
                values[group] = {
                    name: ",".join(value) if name in _SWEEPS and group == "settings" else value
                    for name, value in given.items()
                    if value is not None
                }
            return command(**values)

        parameters = []
        for own in inspect.signature(command, eval_str=True).parameters.values():
            fields = groups[own.name].model_fields.items() if own.name in groups else None
            parameters += (
                [own] if fields is None else [_option(own.name, *field) for field in fields]
            )
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
        gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gathering.__annotations__ = {each.name: each.annotation for each in parameters}
        return gathering

    return decorate


def _option(group: str, name: str, field: Any) -> inspect.Parameter:
    kind: Any = str
    if bool in (field.annotation, *get_args(field.annotation)):
        kind = bool
    elif field.annotation == list[str] or (name in _SWEEPS and group == "settings"):
        kind = list[str]
    default = field.default[0] if isinstance(field.default, tuple) else field.default
    option = typer.Option(
        metavar=None if kind is bool else name.rpartition("_")[2].upper(),
        help=field.description
        + (" May be repeated." if kind == list[str] else "")
        + (f" Default: {default}." if default or (default == 0 and kind is str) else ""),
        show_default=False,
    )
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def reader_options(file: Given) -> Given:
    options = {name: value for name, value in file.items() if name != "reader_option"}
    for pair in file.get("reader_option", ()):
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--reader-option is {brief(pair)}; write NAME=VALUE")
        options[name.replace("-", "_")] = value
    return options


@contextmanager
def connected(service: Given, *, work_here: bool = True) -> Iterator[Client]:
    """A client. Without `work_here`, an embedded one starts no work, as its process soon ends."""
    with Client(open_backend(Addresses.read(**service), work_here=work_here)) as client:
        yield client
