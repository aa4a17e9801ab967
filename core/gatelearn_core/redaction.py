"""Keeps passwords out of logs and errors."""

import re

_IN_AUTHORITY = re.compile(r"(://[^:/\s]*):\S*@")
_IN_QUERY = re.compile(r"(password=)[^&\s]+", re.IGNORECASE)


def redacted(text: str) -> str:
    """The text, with the password of every URL in it hidden."""
    return _IN_QUERY.sub(r"\1***", _IN_AUTHORITY.sub(r"\1:***@", text))
