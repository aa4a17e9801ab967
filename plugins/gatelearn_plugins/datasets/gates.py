"""The truth tables of named gates."""

import re
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gatelearn import Dataset, InputError, check_arity

Count = Annotated[int, Field(ge=1)]


def _ones(inputs: int) -> NDArray[np.uint8]:
    """How many inputs are 1, for each row."""
    check_arity(inputs)
    ones: NDArray[np.uint8] = np.bitwise_count(np.arange(2**inputs, dtype=np.uint32))
    return ones


def and_gate(inputs: Count = 2) -> Dataset:
    """True when every input is."""
    return Dataset.from_outputs(_ones(inputs) == inputs)


def or_gate(inputs: Count = 2) -> Dataset:
    """True when any input is."""
    return Dataset.from_outputs(_ones(inputs) > 0)


def nand_gate(inputs: Count = 2) -> Dataset:
    """False when every input is true."""
    return Dataset.from_outputs(_ones(inputs) < inputs)


def nor_gate(inputs: Count = 2) -> Dataset:
    """True when no input is."""
    return Dataset.from_outputs(_ones(inputs) == 0)


def xor_gate(inputs: Count = 2) -> Dataset:
    """True when an odd number of inputs are."""
    return Dataset.from_outputs(_ones(inputs) % 2 == 1)


def xnor_gate(inputs: Count = 2) -> Dataset:
    """True when an even number of inputs are."""
    return Dataset.from_outputs(_ones(inputs) % 2 == 0)


def not_gate() -> Dataset:
    """The opposite of its one input."""
    return Dataset.from_function(lambda x0: not x0, 1)


def implies() -> Dataset:
    """False only when x0 is true and x1 is not."""
    return Dataset.from_function(lambda x0, x1: bool(x1 or not x0), 2)


def majority(inputs: Count = 3) -> Dataset:
    """True when more than half of the inputs are."""
    return Dataset.from_outputs(_ones(inputs) > inputs // 2)


def at_least(k: Annotated[int, Field(ge=0)], inputs: Count) -> Dataset:
    """True when K or more of the inputs are."""
    if k > inputs:
        raise InputError(f"at-least:{k},{inputs} asks for more ones than inputs; K comes first")
    return Dataset.from_outputs(_ones(inputs) >= k)


def mux() -> Dataset:
    """Passes on a when select is 0, and b when it is 1."""
    select, a, b = Dataset.rows_of(3).T
    return Dataset.from_outputs(np.where(select, b, a), features=["select", "a", "b"])


def comparator(bits: Count = 2) -> Dataset:
    """True when a > b, for two numbers of BITS bits, the most significant first."""
    check_arity(2 * bits)
    numbers = np.arange(2**bits)
    features = [f"{number}{bit}" for number in "ab" for bit in reversed(range(bits))]
    return Dataset.from_outputs((numbers[:, None] > numbers).ravel(), features=features)


def table(bits: str) -> Dataset:
    """A truth table as 0x.. or 0b..: row 0 is the rightmost bit, and x0 changes fastest."""
    literal = bits.lower().replace("_", "")
    if not re.fullmatch("0x[0-9a-f]+|0b[01]+", literal):
        raise InputError(
            "a table is 0x and hexadecimal digits, or 0b and bits; "
            "write the prefix, as in table:0x8 or table:0b1000"
        )
    rows = (len(literal) - 2) * (4 if literal[1] == "x" else 1)
    arity = rows.bit_length() - 1
    if rows != 2**arity or arity < 1:
        raise InputError(
            f"this table has {rows} bit(s), but needs 2, 4, 8, 16...; "
            "write its leading zeros, as in table:0x08 or table:0b0010"
        )
    check_arity(arity)
    packed = np.frombuffer(int(literal, 0).to_bytes((rows + 7) // 8, "little"), np.uint8)
    outputs = np.unpackbits(packed, count=rows, bitorder="little")
    # Reversing the axes makes the first input the slowest, as in a textbook.
    return Dataset.from_outputs(outputs.reshape((2,) * arity).T.ravel())
