"""What the HTTP server and its clients must agree on."""

from __future__ import annotations

import re

from gatelearn_core.errors import InputError

ENCODED = "application/vnd.gatelearn.dataset"
MOST_WAIT_SECONDS = 60
MOST_JOBS_IN_A_PAGE = 1000
MOST_RUNS_IN_A_PAGE = 2000
MOST_VERDICTS_IN_A_PAGE = 5000
MOST_HISTORIES = 10_000


def check_token(token: str) -> None:
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError(
            "the token cannot travel in an HTTP header; use ASCII letters, digits and "
            "punctuation, with no spaces",
            field="token",
        )
