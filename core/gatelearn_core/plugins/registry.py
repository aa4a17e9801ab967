"""Finds plugins through entry points, and loads each on first use."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from gatelearn_core.errors import PluginError, UnknownPlugin, cause_of
from gatelearn_core.plugins.activations import Activation
from gatelearn_core.wording import brief, suggestion

Kind = Literal["activation", "dataset", "reader"]
KINDS: tuple[Kind, ...] = ("activation", "dataset", "reader")


@dataclass(frozen=True)
class Plugin:
    """One entry point, not yet imported."""

    kind: Kind
    name: str
    entry_point: EntryPoint

    @property
    def package(self) -> str:
        return self.entry_point.dist.name if self.entry_point.dist else "unknown"

    @property
    def version(self) -> str:
        return self.entry_point.dist.version if self.entry_point.dist else "unknown"

    def fault(self, what: str) -> PluginError:
        """An error that names this plugin and its package."""
        return PluginError(
            f"the {self.kind} {self.name!r} of the package {self.package} {what}", field=self.kind
        )

    def load(self, expected: type) -> Any:
        try:
            loaded = self.entry_point.load()
        except (Exception, SystemExit) as error:
            raise self.fault(
                f"cannot be imported ({cause_of(error)}); repair or uninstall that package"
            ) from error
        if not isinstance(loaded, expected):
            raise self.fault(
                f"is a {type(loaded).__name__}; point its entry point at a {expected.__name__}"
            )
        return loaded


@cache
def installed(kind: Kind) -> dict[str, list[Plugin]]:
    """The plugins of one kind by name. Two packages may claim one name."""
    plugins: dict[str, list[Plugin]] = {}
    for entry_point in _entry_points():
        if entry_point.group == f"gatelearn.{kind}s":
            name = entry_point.name
            plugins.setdefault(name, []).append(Plugin(kind, name, entry_point))
    return dict(sorted(plugins.items()))


@cache
def _entry_points() -> tuple[EntryPoint, ...]:
    # One scan serves all kinds: it opens a file in every installed package.
    found = entry_points()
    return tuple(point for kind in KINDS for point in found.select(group=f"gatelearn.{kind}s"))


def find(kind: Kind, name: str) -> Plugin:
    claims = installed(kind).get(name)
    if not claims:
        remedy = suggestion(name, installed(kind))
        unknown = UnknownPlugin(f"unknown {kind} {brief(name)}; {remedy}", field=kind)
        unknown.name = name
        raise unknown
    if len(claims) > 1:
        packages = " and ".join(sorted(plugin.package for plugin in claims))
        raise PluginError(
            f"the packages {packages} both have the {kind} {name!r}; uninstall one", field=kind
        )
    return claims[0]


@cache
def versions(kind: Kind, name: str) -> dict[str, str]:
    """The plugin's package, and its version."""
    plugin = find(kind, name)
    return {plugin.package: plugin.version}


@cache
def activation(name: str) -> Activation:
    loaded: Activation = find("activation", name).load(Activation)
    return loaded
