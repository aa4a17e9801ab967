"""Reads a request's body: JSON, a form with a file, or an encoded dataset."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import orjson
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from gatelearn.protocol import ENCODED
from gatelearn.server.body_limits import MULTIPART, body_limits, media_type
from gatelearn_core.errors import InputError, LimitError, PluginError
from gatelearn_core.plugins import registry
from gatelearn_core.plugins.readers import File, Reader
from gatelearn_core.wording import brief

SCHEMA_ADDRESS = "#/components/schemas/{model}"

_BLOCK_BYTES = 2**20
_LIST_OPTIONS = ("ignore", "categorical", "keep_columns", "outputs", "missing_words")
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


@dataclass
class Body:
    values: dict[str, Any]
    upload: UploadFile | None = None
    encoded: Iterator[bytes] | None = None

    def file(self) -> File | None:
        """The uploaded file. Its name tells its format, and is never opened."""
        upload = self.upload
        return File(upload.filename or "upload", upload.file.read()) if upload else None

    def take(self, names: frozenset[str]) -> dict[str, Any]:
        """Remove these values, and return them."""
        return {name: self.values.pop(name) for name in list(self.values) if name in names}


@asynccontextmanager
async def body_of(request: Request) -> AsyncIterator[Body]:
    """Any type but a form or a dataset is taken for JSON, so that `curl -d` needs no header."""
    kind = media_type(request.headers)
    if kind == MULTIPART:
        most = body_limits().max_json_bytes
        async with request.form(max_files=1, max_fields=200, max_part_size=most) as form:
            yield _from_form(form)
    elif kind == ENCODED:
        with SpooledTemporaryFile(_BLOCK_BYTES) as spool:
            async for chunk in request.stream():
                if spool.tell() + len(chunk) > _BLOCK_BYTES:  # from here on it is a file on disk
                    await run_in_threadpool(spool.write, chunk)
                else:
                    spool.write(chunk)
            yield _from_encoded(spool)
    else:
        yield Body(_json_object(await request.body()))


def described(model: str, upload: dict[str, Any]) -> dict[str, Any]:
    """The OpenAPI of a body that is this JSON model, or a form of a file and these fields."""
    file = {"type": "string", "format": "binary", "description": "A data file in any format."}
    form = {"type": "object", "properties": {"file": file, **upload}, "required": ["file"]}
    content = {
        "application/json": {"schema": {"$ref": SCHEMA_ADDRESS.format(model=model)}},
        MULTIPART: {"schema": form},
    }
    return {"requestBody": {"required": True, "content": content}}


@cache
def reader_options() -> frozenset[str]:
    """The names of the options that any installed reader has."""
    names = {"format"}
    for name in registry.installed("reader"):
        with suppress(PluginError):  # it is reported when a file needs it
            names |= registry.find("reader", name).load(Reader).options.keys()
    return frozenset(names)


def _from_form(form: FormData) -> Body:
    body = Body({})
    for name in form:
        given = [value for value in form.getlist(name) if value != ""]  # an empty field is not set
        files = [value for value in given if isinstance(value, UploadFile)]
        if name == "file" and given != files:
            raise InputError("file is text; send a file, as in curl -F file=@iris.csv", field=name)
        if name != "file" and files:
            raise InputError(f"{brief(name)} is a file; send it in the field 'file'", field=name)
        if files:
            body.upload = files[0]
        elif given:
            body.values[name] = given if given[1:] else _as_list(name, given[0])
    return body


def _as_list(name: str, value: Any) -> Any:
    """A list of columns or words may be written out, as a refusal shows it: ['a', 3] or []."""
    if name in _LIST_OPTIONS and re.fullmatch(r"\[(?:[-\d'\"].{0,100000})?\]", value):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return ast.literal_eval(value)
    return value


def _from_encoded(spool: IO[bytes]) -> Body:
    spool.seek(0)
    line = spool.readline(most := body_limits().max_json_bytes)
    if len(line) == most:
        raise LimitError(
            f"the settings are past the limit of {most:,} bytes; "
            "send fewer, or raise GATELEARN_MAX_JSON_BYTES on the server"
        )
    return Body(_json_object(line), encoded=iter(partial(spool.read, _BLOCK_BYTES), b""))


def _json_object(text: bytes) -> dict[str, Any]:
    try:
        values = orjson.loads(text)
        # orjson rounds an integer beyond 64 bits, and a proof must be about the user's numbers.
        if b"0" * 19 in text.translate(_DIGITS_AS_ZEROS):
            values = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the body is not JSON ({error}); correct it", field="body") from None
    if not isinstance(values, dict):
        raise InputError(f"the body is {brief(values)}; send a JSON object", field="body")
    return values
