"""Schemathesis sends requests that fit the OpenAPI description, and requests that do not."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.server.running import TOKEN, Server

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)
# Jobs 1 and 2 exist, so that most requests get past "no such job". Job 3 is there to be deleted.
CONFIGURATION = """
[dictionaries.ids]
values = [1, 2]

[parameters]
"path.id" = { dictionary = "ids", probability = 0.9 }
"query.wait" = 0

[[operations]]
include-method = "DELETE"
parameters = { "path.id" = 3 }
"""


def run_schemathesis(folder, *options):
    limits = {"MAX_ARITY": 10, "MAX_RUNS": 200, "MAX_HISTORY_EPOCHS": 50_000}
    variables = {f"GATELEARN_{name}": value for name, value in limits.items()}
    (folder / "schemathesis.toml").write_text(CONFIGURATION)
    with Server(f"sqlite:///{folder}/jobs.db", **variables) as server, server.client() as client:
        for job in (
            client.submit("and", seed=[1, 2]),
            client.analyze("all:2"),
            client.submit("or"),
        ):
            job.wait()
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{server.url}/openapi.json",
        ]
        command += ["--header", f"Authorization: Bearer {TOKEN}", "--checks", CHECKS, *options]
        ended = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        return ended, server.log


def test_no_request_gets_a_server_error_or_an_undescribed_answer(tmp_path):
    pytest.importorskip("schemathesis")
    options = ["--phases", "examples,fuzzing", "--max-examples", "12", "--seed", "0"]
    ended, log = run_schemathesis(tmp_path, *options)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "Traceback" not in log and "/predict 422" in log
