"""How much a row counts."""

from gatelearn_core.compiler.jit import Record, inlined
from gatelearn_core.training.arguments import Training


@inlined
def class_weight(work: Training, run: Record, index: int) -> float:
    if not work.weighted:
        return 1.0
    return float(work.row_weights[run.output * work.row_weights_step + index])
