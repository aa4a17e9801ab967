"""The average of a run's weights, from a sample every few rows.

The samples are summed in a live vector, which has their number after its bias.
"""

from gatelearn_core.compiler.jit import Pointer, inlined
from gatelearn_core.compiler.lanes import LANES, load, store
from gatelearn_core.compiler.vectors import Weights, head_size
from gatelearn_core.training.arguments import Training


@inlined
def clear_samples(work: Training, samples: Pointer) -> None:
    for at in range(work.stride):
        samples[at] = 0.0


@inlined
def add_sample(work: Training, w: Weights, b: float, samples: Pointer) -> None:
    head = head_size(work.width)
    for at in range(0, head, LANES):
        store(samples, at, LANES, load(samples, at, LANES) + load(w.head, at, LANES))
    store(samples, head, LANES, load(samples, head, LANES) + w.tail)
    samples[work.bias_at] += b
    samples[work.bias_at + 1] += 1


@inlined
def write_average(work: Training, samples: Pointer, latest: Pointer, average: Pointer) -> None:
    """An output with very few rows may have no sample. It gets its `latest` weights."""
    count = samples[work.bias_at + 1]
    for at in range(work.bias_at + 1):
        average[at] = samples[at] / count if count else latest[at]
