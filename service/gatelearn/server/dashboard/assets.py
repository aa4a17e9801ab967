"""The scripts and styles. All come from installed packages, and none from the network."""

from __future__ import annotations

import gzip
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Request, Response

from gatelearn import figures

router = APIRouter(include_in_schema=False)

_OWN = {entry.name: entry for entry in files(__package__).joinpath("static").iterdir()}
_OF_FIGURES = ("figures.css", "figures.js", "plotly.js")
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@router.get("/static/{name}")
def static(request: Request, name: str) -> Response:
    if name not in _OWN and name not in _OF_FIGURES:
        raise HTTPException(404)
    headers = {"Cache-Control": "private, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if packed := "gzip" in request.headers.get("accept-encoding", ""):
        headers["Content-Encoding"] = "gzip"
    content = _packed(name) if packed else _content(name)
    return Response(content, headers=headers, media_type=_TYPES[PurePath(name).suffix])


@cache
def address_of(name: str) -> str:
    """It changes with the content, so that browsers may keep a file for good."""
    return f"/static/{name}?{hashlib.sha256(_content(name)).hexdigest()[:12]}"


def _content(name: str) -> bytes:
    return _OWN[name].read_bytes() if name in _OWN else figures.asset(name).encode()


@cache
def _packed(name: str) -> bytes:
    return gzip.compress(_content(name), compresslevel=6)
