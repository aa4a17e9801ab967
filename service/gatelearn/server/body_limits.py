"""How large a request may be."""

from __future__ import annotations

from functools import cache

from pydantic import Field
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from gatelearn.protocol import ENCODED
from gatelearn_core.environment import Environment

MULTIPART = "multipart/form-data"

_MOST_BYTES_WITHOUT_TOKEN = 4096


class BodyLimits(Environment):
    max_upload_bytes: int = Field(
        default=512 * 1024**2, gt=0, description="Bytes of a request with a file or a dataset."
    )
    max_json_bytes: int = Field(
        default=32 * 1024**2, gt=0, description="Bytes of any other request to the server."
    )


@cache
def body_limits() -> BodyLimits:
    return BodyLimits.read()


def media_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def limited(receive: Receive, headers: Headers, *, trusted: bool) -> Receive:
    """Refuse a body by its stated length or, where it has none, as soon as it grows too long."""
    if headers.get("content-encoding", "identity").lower() != "identity":
        raise HTTPException(415, "the body has a Content-Encoding; send it uncompressed")
    name = "max_upload_bytes" if media_type(headers) in (MULTIPART, ENCODED) else "max_json_bytes"
    limit = getattr(body_limits(), name) if trusted else _MOST_BYTES_WITHOUT_TOKEN
    remedy = f"send less, or raise GATELEARN_{name.upper()} on the server" if trusted else "log in"
    refusal = HTTPException(413, f"the request is past the limit of {limit:,} bytes; {remedy}")
    if int(headers.get("content-length", 0)) > limit:
        raise refusal
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        if (received := received + len(message.get("body", b""))) > limit:
            raise refusal
        return message

    return counted
