"""Makes a job of a request. No text in a request is ever taken for a path or a URL."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from gatelearn.client import Client
from gatelearn.client.direct import Direct
from gatelearn.protocol import ENCODED
from gatelearn.server.api.answers import Label
from gatelearn.server.api.bodies import Body, described, reader_options
from gatelearn_core.data import dataset_bytes
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.schema import Missing
from gatelearn_core.errors import InputError, UnknownPlugin
from gatelearn_core.jobs import MOST_KEY_LENGTH, JobInfo, job_number
from gatelearn_core.kinds.contract import Kind
from gatelearn_core.plugins import registry
from gatelearn_core.plugins.datasets import from_reference, is_reference
from gatelearn_core.reading.files import CODING_OPTIONS
from gatelearn_core.reading.loading import load, load_upload
from gatelearn_core.validation import validated
from gatelearn_core.wording import brief, suggestion

Cell = Label | None


class InlineDataset(BaseModel):
    """Rows of inputs and their labels."""

    model_config = ConfigDict(extra="forbid")

    inputs: list[list[Cell]] = Field(description="A list of numbers or words for each row.")
    labels: list[Label | list[Label]] = Field(description="A label, or bits, for each row.")
    cares: list[int | list[int]] | None = Field(
        None, description="0 where a label is of no matter."
    )
    features: list[str] | None = Field(None, description="The inputs' names.")
    outputs: list[str] | None = Field(None, description="The outputs' names.")
    positive: Label | None = Field(None, description="The label that is true.")
    missing: Missing | None = Field(None, description="What to do about a null input.")
    missing_words: list[str] | None = Field(None, description="The words that mean null.")
    name: str = Field("rows", description="The name that job lists show.")


class _Origin(BaseModel):
    """What an encoded dataset's bytes leave out."""

    name: str = Dataset.name
    notes: tuple[str, ...] = ()
    versions: dict[str, str] = {}


class Submission(BaseModel):
    dataset: str | InlineDataset | None = Field(
        None, description="A plugin reference such as majority:5, or rows.", examples=["and"]
    )
    dataset_of: int | None = Field(None, description="Or else the job whose dataset is used again.")
    outputs: list[str | int] | None = Field(
        None, description="Of a circuit, these outputs alone, by name or by position from 0."
    )
    key: str | None = Field(
        None,
        min_length=1,
        max_length=MOST_KEY_LENGTH,
        description="Submitting again with the same key returns the first job.",
    )


def description(model: type[BaseModel]) -> dict[str, Any]:
    """The OpenAPI of a submission in its three forms."""
    names = [*CODING_OPTIONS, "format", "index_base", *model.model_fields]
    fields = {name: {"type": "string"} for name in names if not name.startswith("dataset")}
    extra = described(model.__name__, fields)
    meaning = "The JSON on one line, with the name in dataset.name, and then the encoded dataset."
    extra["requestBody"]["content"][ENCODED] = {
        "schema": {"type": "string", "format": "binary", "description": meaning}
    }
    return extra


def submit(backend: Direct, kind: Kind[Any], body: Body) -> JobInfo:
    dataset, key = _dataset(backend, body), body.values.pop("key", None)
    return Client(backend).store(kind.request(dataset, body.values), key).last_seen


def _dataset(backend: Direct, body: Body) -> Dataset:
    given, job = body.values.pop("dataset", None), body.values.pop("dataset_of", None)
    try:
        if body.encoded:
            origin = validated(_Origin, given if isinstance(given, dict) else {})
            dataset = dataset_bytes.decode(body.encoded)
            vars(dataset).update(origin)
            return dataset
        if [given, job, body.upload].count(None) != 2:
            raise InputError(
                'a job needs one dataset; give either dataset (such as "and"), dataset_of or a file'
            )
        if file := body.file():
            return load_upload(file.name, file.data, **_load_options(body))
        if job is not None:
            dataset = backend.source(backend.info(job_number(job))).dataset()
        else:
            dataset = _inline(given) if isinstance(given, dict) else _referred_to(given)
        outputs = body.values.pop("outputs", None)
        return dataset if outputs is None else load(dataset, outputs=outputs)
    except InputError as error:
        error.field = error.field or ("file" if body.upload else "dataset")
        raise


def _load_options(body: Body) -> dict[str, Any]:
    options = body.take(reader_options().union(CODING_OPTIONS))
    if isinstance(text := options.get("ignore_case"), str):  # a form has nothing but text
        options["ignore_case"] = {"true": True, "false": False}.get(text.lower(), text)
    return options


def _inline(values: dict[str, Any]) -> Dataset:
    parts = dict(validated(InlineDataset, values))
    name = parts.pop("name")
    return Dataset(**parts).named(name)


def _referred_to(reference: object) -> Dataset:
    if not isinstance(reference, str):
        raise InputError(
            f'dataset is {brief(reference)}; give a reference such as "and", '
            'or {"inputs": [...], "labels": [...]}'
        )
    if is_reference(reference):
        return from_reference(reference)
    name = reference.partition(":")[0]
    remedy = suggestion(name, registry.installed("dataset"))
    if any(mark in name for mark in "./\\") or "://" in reference:
        name, remedy = reference, "the server opens no path or URL, so upload the file"
    raise UnknownPlugin(f"unknown dataset {brief(name)}; {remedy}", field="dataset")
