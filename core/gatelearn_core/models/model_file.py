"""The model file: plain JSON that holds no code."""

from __future__ import annotations

from dataclasses import dataclass

import orjson
from pydantic import ConfigDict

from gatelearn_core.data.schema import Schema
from gatelearn_core.errors import InputError
from gatelearn_core.formats import MODEL, Stamp
from gatelearn_core.validation import parsed_json

_FORMAT = "gatelearn-model"


@dataclass(frozen=True)
class Saved:
    """A field that is new in a version has a default, which is right for all earlier files."""

    __pydantic_config__ = ConfigDict(strict=True, allow_inf_nan=False)

    schema: Schema
    activations: list[str]
    weights: list[list[float]]
    bias: list[float]
    exact: tuple[bool, ...] = ()
    averaged: bool = False

    def to_json(self) -> bytes:
        heading = {"format": _FORMAT, "version": MODEL.version}
        names = {"features": self.schema.features, "outputs": self.schema.outputs}
        fields = vars(self).copy()
        schema = {"schema": orjson.loads(fields.pop("schema").to_json())}
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        return orjson.dumps(heading | names | fields | schema, option=options)

    @classmethod
    def from_json(cls, text: bytes) -> Saved:
        stamp = parsed_json(Stamp, text, "the model file")
        if stamp.format != _FORMAT:
            raise InputError("this is not a gatelearn model; give a file that save or export wrote")
        MODEL.check(stamp.version)
        saved: Saved = parsed_json(cls, text, "the model file")
        return saved
