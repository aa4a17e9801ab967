"""`python -m tests.warm_up TYPE` compiles the kernels that many tests need for that input type.

One process compiles them far sooner than dozens that each import numba and race for the same one.
"""

import sys

import numpy as np

from gatelearn_core.compiler.kernels import compiled
from gatelearn_core.models.neurons import RESPOND
from gatelearn_core.synthesis.arguments import SEARCH_KERNEL
from gatelearn_core.training.arguments import MEASURE, TRAIN

ACTIVATIONS = {
    "uint8": ["step", "sigmoid", "heaviside", "sign", "linear"],
    "float64": ["step", "sigmoid", "heaviside", "sign", "linear", "tanh"],
}

if __name__ == "__main__":
    compiled(MEASURE, dtype := np.dtype(sys.argv[1]))
    for name in ACTIVATIONS[dtype.name]:
        compiled(TRAIN, dtype, name), compiled(RESPOND, dtype, name)
    if dtype == np.uint8:
        compiled(SEARCH_KERNEL)
    else:
        compiled(MEASURE, single := np.dtype("float32")), compiled(TRAIN, single, "step")
