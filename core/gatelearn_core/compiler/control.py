"""A kernel's side of the record that it shares with a watching thread."""

from typing import Any

from gatelearn_core.compiler.arguments import ABANDON
from gatelearn_core.compiler.jit import inlined
from gatelearn_core.compiler.pointers import record


@inlined
def beat(work: Any) -> bool:
    """Show that the work gets on, and learn whether it is still wanted."""
    control = record(work.control, 0)
    control.beats += 1
    return bool(control.stop != ABANDON)
