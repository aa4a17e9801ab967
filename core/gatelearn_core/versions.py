"""The versions of the packages that a job runs with."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.metadata import version

from gatelearn_core.plugins import registry

# A job may go on under later versions of these: runs keep their bits, and proofs are checked.
# A plugin's package makes no such promise.
INTERCHANGEABLE = ("gatelearn", "numba", "highspy")


@cache
def of_packages(*names: str) -> dict[str, str]:
    return {name: version(name) for name in names}


def of_this_worker() -> dict[str, str]:
    claims = registry.installed("activation").values()
    plugins = {plugin.package: plugin.version for each in claims for plugin in each}
    return plugins | of_packages(*INTERCHANGEABLE)


def differing(pinned: Mapping[str, str], ours: Mapping[str, str]) -> dict[str, str]:
    """The pinned versions of the packages that we have in another."""
    return {name: number for name, number in pinned.items() if ours.get(name, number) != number}


def merged(earlier: Mapping[str, str], later: Mapping[str, str]) -> dict[str, str]:
    """A job that outlived an upgrade names both versions, as in "1.0, 1.1"."""
    versions = dict(earlier)
    for package, number in later.items():
        known = versions[package].split(", ") if package in versions else []
        versions[package] = ", ".join(dict.fromkeys([*known, number]))
    return versions
