"""The one source of randomness in kernels. It runs on numpy arrays, and compiled on scalars."""

from typing import Any

import numpy as np


def splitmix(seed: Any, position: Any) -> Any:
    """Number `position` of the SplitMix64 stream that starts at `seed`, all in uint64."""
    bits = seed + (position + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
