"""Starts the server, and stops it without dropping a request or a slice."""

from __future__ import annotations

import logging
import secrets
import signal
import socket
from contextlib import closing
from urllib.parse import quote

import uvicorn

from gatelearn.protocol import check_token
from gatelearn.server.app import create_app
from gatelearn.server.body_limits import body_limits
from gatelearn.server.service import Service
from gatelearn_core.errors import InputError, ServiceError
from gatelearn_core.limits import limits
from gatelearn_core.wording import brief
from gatelearn_workers import logs
from gatelearn_workers.addresses import Addresses
from gatelearn_workers.policy import Policy

log = logging.getLogger("gatelearn.server")

_SAFE_TOKEN_LENGTH = 16


def serve(addresses: Addresses, host: str, port: int, concurrency: int) -> int:
    """Serve until SIGTERM or Ctrl-C, and return the exit status."""
    logs.configure()
    Policy.read(), limits(), body_limits()  # a wrong variable should stop the server at once
    if addresses.is_server:
        raise InputError("a server needs a database, not another server; change GATELEARN_URL")
    token = addresses.token.strip() if addresses.token else secrets.token_urlsafe(32)
    check_token(token)
    if len(token) < _SAFE_TOKEN_LENGTH:
        log.warning("the token is easy to guess; use %d characters or more", _SAFE_TOKEN_LENGTH)
    with _listen(host, port) as listener, closing(Service(addresses, concurrency)) as service:
        config = uvicorn.Config(
            create_app(service, token),
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_keep_alive=75,  # longer than clients and proxies keep theirs
            timeout_graceful_shutdown=15,
        )
        server = _Server(config, service)
        for number in (signal.SIGTERM, signal.SIGINT):
            # uvicorn raises the signal again when it has stopped, and the pool must close first.
            signal.signal(number, server.handle_exit)
        address = _address_of(listener)
        log.info("ready: %s on the database %s", address, service.backend.database)
        if not addresses.token:
            print(f"Log in at {address}/login#token={quote(token)}", flush=True)
        server.run([listener])
    return 0


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service) -> None:
        super().__init__(config)
        self._service = service

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.dismiss_waiters()
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    if not host:  # the empty host would mean every interface
        raise InputError("the host is empty; give an address such as 127.0.0.1", field="host")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise ServiceError(
            f"cannot listen on {brief(host)}, port {port} ({cause}); "
            "choose another --host or --port"
        ) from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
