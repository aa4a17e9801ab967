"""The course of a command that does a job, reports on it, and writes files of its results."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gatelearn.cli.models import export_to
from gatelearn.cli.options import Given, connected
from gatelearn.cli.report import Reporter, raise_unless_well, report
from gatelearn.cli.waiting import wait_for
from gatelearn_core.errors import InputError
from gatelearn_core.kinds.contract import Request


def run_and_export(
    request: Request[Any],
    service: Given,
    key: str | None,
    reporter: Reporter,
    as_json: bool,
    files: Mapping[str, Path | None],
    module: str,
) -> None:
    """`files` has the path for each format, if it is wanted."""
    paths = [path.resolve() for path in files.values() if path and str(path) != "-"]
    if len(set(paths)) < len(paths):
        raise InputError("two exports would go to one file; give each its own")
    with connected(service) as client:
        job = client.store(request, key)
        wait_for(job)
        raise_unless_well(job)
        report(job, reporter, as_json)
        for what, path in files.items():
            if path:
                export_to(path, job, what, module)
