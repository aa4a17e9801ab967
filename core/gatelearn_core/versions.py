"""The versions of the packages that a job ran with."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.metadata import version


@cache
def of_packages(*names: str) -> dict[str, str]:
    return {name: version(name) for name in names}


def merged(earlier: Mapping[str, str], later: Mapping[str, str]) -> dict[str, str]:
    """A job that outlived an upgrade names both versions, as in "1.0, 1.1"."""
    versions = dict(earlier)
    for package, number in later.items():
        known = versions[package].split(", ") if package in versions else []
        versions[package] = ", ".join(dict.fromkeys([*known, number]))
    return versions
