"""Puts the routes, the guard and the description of the API together."""

from __future__ import annotations

from functools import cache
from typing import Any

from fastapi import Depends, FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

import gatelearn
from gatelearn.server import operations
from gatelearn.server.access import Access
from gatelearn.server.api import jobs, models, requests
from gatelearn.server.api.bodies import SCHEMA_ADDRESS
from gatelearn.server.api.queries import refuse_unknown
from gatelearn.server.dashboard import assets, login, pages
from gatelearn.server.failures import HANDLED, failure_response
from gatelearn.server.guard import Guard
from gatelearn.server.kinds import SERVED
from gatelearn.server.metrics import Metrics
from gatelearn.server.service import Service


def create_app(service: Service, token: str) -> FastAPI:
    app, access, metrics = _routes(), Access(token), Metrics(service)
    app.state.service, app.state.access, app.state.metrics = service, access, metrics
    app.state.pages = {name: kind.pages for name, kind in SERVED.items()}
    app.openapi = openapi  # type: ignore[method-assign]
    app.add_middleware(Guard, access=access, metrics=metrics)
    for kind in HANDLED:
        app.add_exception_handler(kind, failure_response)
    return app


@cache
def openapi() -> dict[str, Any]:
    """The description of the API. It needs no database."""
    schema = _routes().openapi()
    # These bodies come in several forms, so the routes read them and FastAPI never sees them.
    bodies: tuple[type[BaseModel], ...] = (*(kind.body for kind in SERVED.values()), models.Rows)
    _, found = models_json_schema(
        [(body, "validation") for body in bodies], ref_template=SCHEMA_ADDRESS
    )
    schema["components"]["schemas"] |= found["$defs"]
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return schema | {"security": [{"token": []}]}


def _routes() -> FastAPI:
    app = FastAPI(
        title="gatelearn",
        summary=gatelearn.__doc__,
        version=gatelearn.__version__,
        docs_url=None,  # FastAPI's own pages load from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    of_kinds = (kind.router for kind in SERVED.values())
    for router in (jobs.router, requests.router, models.router, *of_kinds):
        app.include_router(router, dependencies=[Depends(refuse_unknown)])
    for module in (operations, pages, login, assets):
        app.include_router(module.router)
    return app
