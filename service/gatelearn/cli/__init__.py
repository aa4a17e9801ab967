"""The command line."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Collection
from importlib import import_module
from typing import Annotated

import typer

import gatelearn
from gatelearn.cli.spelling import as_options
from gatelearn_core.errors import GatelearnError, InputError
from gatelearn_core.redaction import redacted

# Each command's module and summary. Only the command in use is imported, so help comes at once.
COMMANDS = {
    "train": ("kinds.training", "Train on a gate or a file, wait, and report."),
    "submit": ("kinds.training", "Store a training job, and print its id."),
    "analyze": (
        "kinds.analysis",
        "Prove whether one neuron can do it, and find the smallest gate.",
    ),
    "synthesize": ("kinds.synthesis", "Find a small network of threshold gates for any table."),
    "jobs": ("jobs", "List the jobs, newest first."),
    "show": ("jobs", "Report on a job."),
    "cancel": ("jobs", "Stop jobs, and keep what they have stored."),
    "retry": ("jobs", "Queue failed or cancelled jobs again."),
    "delete": ("jobs", "Remove jobs and their results."),
    "predict": ("models", "Predict with a job, a model file or a network file."),
    "export": ("models", "Write a job's model, network, runs, history or circuit."),
    "plot": ("models", "Write a job's figures as one HTML page."),
    "plugins": ("plugins", "List the installed activations, datasets and readers."),
    "worker": (
        "services",
        "Work on jobs from the broker, or else from the database.",
    ),
    "serve": ("services", "Serve the HTTP API and the dashboard."),
    "db upgrade": ("services", "Create the schema, or bring it up to date."),
}

BAD_INPUT, FAILURE, INTERRUPTED = 2, 1, 130


def application(words: Collection[str]) -> typer.Typer:
    """The program, in which the commands that start with one of the words are complete."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback()(_root)
    db = typer.Typer(help="Look after the database.", rich_markup_mode=None)
    for path, (module, summary) in COMMANDS.items():
        first, *_, name = [path.split()[0], *path.split()]
        function = _not_in_use
        if first in words:
            function = getattr(import_module(f"gatelearn.cli.{module}"), name)
        details = f"{summary}\n\n{function.__doc__ or ''}"
        (app if first == name else db).command(name, help=details, short_help=summary)(function)
    app.add_typer(db, name="db")
    return app


def main() -> None:
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    logging.basicConfig(format="gatelearn: %(message)s")
    if sys.stderr.isatty():
        logging.getLogger("gatelearn.compiler").setLevel(logging.INFO)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")
    try:
        app = application(arguments[:1])
        status = app(arguments or ["--help"], prog_name="gatelearn", standalone_mode=False)
        sys.stdout.flush()
        return int(status or 0)
    except InputError as error:
        return _refuse(as_options(str(error)), BAD_INPUT)
    except GatelearnError as error:
        return _refuse(str(error), FAILURE)
    except typer.TyperException as error:
        message = getattr(error, "format_message", error.__str__)()
        return _refuse(f"{message.rstrip('.')}; see --help".replace("?; see", "? See"), BAD_INPUT)
    except MemoryError:
        return _refuse("out of memory; use a smaller dataset or fewer runs", FAILURE)
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except BrokenPipeError:  # as with `gatelearn jobs | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"gatelearn {gatelearn.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Train perceptrons as durable jobs, and prove whether one neuron can do it.

    Start with: gatelearn train and
    """


def _not_in_use() -> None:
    pass


def _refuse(message: str, status: int) -> int:
    print(f"gatelearn: {redacted(message)}", file=sys.stderr)
    return status
