"""Trades the token for a cookie."""

from __future__ import annotations

import re
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from gatelearn.server.access import Access, is_same_origin
from gatelearn.server.dashboard.rendering import render

router = APIRouter(include_in_schema=False)

Destination = Annotated[str, Query(alias="next")]


@router.get("/login")
def login_page() -> Response:
    return render("login.html", refused=False)


@router.post("/login")
def log_in(
    request: Request, token: Annotated[str, Form()] = "", destination: Destination = "/"
) -> Response:
    access: Access = request.app.state.access
    if "origin" in request.headers and not is_same_origin(request):
        raise HTTPException(403, "another origin cannot log in here; open this server's own page")
    if not access.is_token(token):
        return render("login.html", 401, refused=True)
    is_ours = re.fullmatch(r"(/\w+)+", destination)
    response = RedirectResponse(destination if is_ours else "/", 303)
    access.log_in(request, response)
    return response


@router.post("/logout")
def log_out(request: Request) -> Response:
    response = RedirectResponse("/login", 303)
    request.app.state.access.log_out(response)
    return response
