"""The commands that run or prepare the service: worker, serve and db upgrade."""

from __future__ import annotations

from typing import Annotated

import typer

from gatelearn.cli import screen
from gatelearn.cli.options import AsJson, Given, with_options
from gatelearn_core.environment import cores
from gatelearn_core.errors import InputError
from gatelearn_store.database import upgrades
from gatelearn_store.database.connection import Database
from gatelearn_workers import worker as workers
from gatelearn_workers.addresses import Addresses

Concurrency = Annotated[
    int | None,
    typer.Option(min=1, max=1024, help="Worker processes. By default one for each core."),
]

_with_service = with_options(service=Addresses)


@_with_service
def worker(service: Given, concurrency: Concurrency = None) -> int:
    """SIGTERM or Ctrl-C finishes the slices under way, and exits."""
    return workers.run(_database_addresses(service), concurrency or cores())


@_with_service
def serve(
    service: Given,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8000,
    concurrency: Concurrency = None,
) -> int:
    """Without a broker it also works on the jobs. Without a token it makes one."""
    from gatelearn.server import main

    return main.serve(_database_addresses(service), host, port, concurrency or cores())


@_with_service
def upgrade(service: Given, as_json: AsJson = False) -> None:
    """It is safe to run at any time, and from several machines at once."""
    database = Database(_database_addresses(service).url)
    changed = upgrades.upgrade(database)
    database.close()
    if as_json:
        screen.print_json({"version": upgrades.HEAD, "changed": changed})
    else:
        screen.say(f"{database} is {'now' if changed else 'already'} at version {upgrades.HEAD}.")


def _database_addresses(service: Given) -> Addresses:
    addresses = Addresses.read(**service)
    if addresses.is_server:
        raise InputError("this command needs the database, not a server; give its URL in --url")
    return addresses
