"""Sizes and lower bounds, beside the true minima that exhaustion gives."""

import numpy as np
import pytest

from benchmarks import four_inputs
from gatelearn import Dataset, synthesize


def test_every_class_of_four_inputs_is_found_at_its_true_minimum():
    minima = four_inputs.classes()
    assert len(minima) == 222
    for function, least in minima.items():
        network = synthesize(Dataset.from_outputs(four_inputs.bits_of(function)))
        assert network.size == least and (network.minimal or least == 3)


def test_no_bound_passes_the_true_minimum_of_a_function_with_dont_cares():
    rng, gates = np.random.default_rng(0), four_inputs.least_gates()
    for function, cares in rng.integers(1, 2**16, size=(60, 2)).tolist():
        cares |= int(rng.integers(2**16))
        least = gates[(np.arange(2**16) ^ function) & cares == 0].min()
        bits = [four_inputs.bits_of(each) for each in (function, cares)]
        network = synthesize(Dataset(Dataset.rows_of(4), bits[0], cares=bits[1]))
        assert network.lower_bound <= least == network.size


@pytest.mark.parametrize("inputs", range(2, 17))
def test_parity_takes_a_gate_for_each_bit_of_the_count(inputs):
    network = synthesize(f"xor:{inputs}")
    assert (network.size, network.minimal) == (inputs.bit_length(), True)


def test_a_narrow_fanin_raises_the_bound():
    network = synthesize("and:7", max_fanin=3)
    assert (network.size, network.minimal) == (3, True)
