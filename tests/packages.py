"""Writes packages of plugins as pip would install them."""

from textwrap import dedent

FAULTY = """
import ctypes, math
from gatelearn import Activation

_exit = ctypes.CDLL(None)._exit
_exit.argtypes, _exit.restype = [ctypes.c_int], None

def _raises(z):
    raise ValueError("no sums today")

def _exits(z):
    _exit(3)
    return 0.0

def _hangs(z):
    while z == z:
        z = math.sin(z)
    return z

def _rare(z):
    return 1.0 if z > 0 else 0.0

raises, exits, hangs, rare = map(Activation, (_raises, _exits, _hangs, _rare))
"""
FAULTY_ACTIVATIONS = ["raises", "exits", "hangs", "rare"]


def write(folder, name, source, version="1.0", **entry_points):
    """`entry_points` maps activations, datasets or readers to names in the source."""
    info = folder / f"{name}-{version}.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.py").write_text(dedent(source))
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    groups = (
        f"[gatelearn.{group}]\n" + "".join(f"{each} = {name}:{each}\n" for each in names)
        for group, names in entry_points.items()
    )
    (info / "entry_points.txt").write_text("\n".join(groups))
    return folder
