"""The loop's side of the record that it shares with a watching thread."""

from gatelearn_core.training.compiled.jit import inlined
from gatelearn_core.training.compiled.pointers import record
from gatelearn_core.training.layout import ABANDON, Training


@inlined
def beat(work: Training) -> bool:
    """Show that the work gets on, and learn whether it is still wanted."""
    control = record(work.control, 0)
    control.beats += 1
    return bool(control.stop != ABANDON)
