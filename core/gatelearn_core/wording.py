"""The one way to print a count, a share, a list and a user's value."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith(("rch", "tch")) else "s"
    return f"{count:,} {noun}{ending}"


def percent(share: float) -> str:
    """To a tenth of a percent. Only all is 100%, and only none is 0%."""
    if 0 < share < 1:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"


def listing(values: Sequence[object], most: int = 8) -> str:
    """The first few values, for a message."""
    shown = ", ".join(brief(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def brief(value: object, width: int = 60) -> str:
    """A user's value as one short, printable line."""
    try:
        text = repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "a huge number"
    text = text.replace("\n", " ")
    return text if len(text) <= width else text[: width - 3] + "..."


def suggestion(name: str, known: Iterable[str]) -> str:
    """The remedy for a name that is not among the known ones."""
    names = {choice.casefold(): choice for choice in known}
    if near := difflib.get_close_matches(name[:100].casefold(), names, n=1):
        return f"did you mean {names[near[0]]!r}?"
    return f"choose from {listing(list(names.values()), most=20)}"
