"""The built-in activations."""

import math

from gatelearn import Activation


def _step(z: float) -> float:
    """1 where z > 0, else 0: Rosenblatt's rule."""
    return 1.0 if z > 0 else 0.0


def _heaviside(z: float) -> float:
    """1 where z >= 0, else 0."""
    return 1.0 if z >= 0 else 0.0


def _sign(z: float) -> float:
    """1 where z > 0, else -1: Rosenblatt's rule with the targets -1 and 1."""
    return 1.0 if z > 0 else -1.0


def _sigmoid(z: float) -> float:
    """1 / (1 + exp(-z)): stochastic gradient descent on log loss."""
    small = math.exp(-abs(z))  # never overflows, unlike exp(-z)
    return (1.0 if z >= 0 else small) / (1.0 + small)


def _tanh(z: float) -> float:
    """The hyperbolic tangent, with targets -1 and 1."""
    return math.tanh(z)


def _linear(z: float) -> float:
    """z itself: Adaline."""
    return z


step = Activation(_step, threshold=True)
heaviside = Activation(_heaviside, threshold=True)
sign = Activation(_sign, low=-1, high=1, threshold=True)
sigmoid = Activation(_sigmoid)
tanh = Activation(_tanh, low=-1, high=1)
linear = Activation(_linear, bounded=False)
