"""The .truth files of ABC and the IWLS contests."""

import numpy as np

from gatelearn import Dataset, File, InputError, check_arity, reader


@reader(".truth")
def truth(file: File, *, encoding: str | None = None) -> Dataset:
    """A line of bits for each output: row 0 is the rightmost, and x0 changes fastest."""
    tables: list[str] = []
    for number, line in enumerate(file.lines(encoding), 1):
        if bits := line.partition("#")[0].strip():
            rows = len(tables[0] if tables else bits)
            if bits.strip("01") or len(bits) != rows or rows < 2 or rows & (rows - 1):
                raise InputError(
                    f"line {number} is not a truth table like the others; "
                    "write the same number of bits (2, 4, 8, 16...) in every line"
                )
            tables.append(bits)
    if not tables:
        raise InputError("there is no line of bits; write one for each output")
    arity = len(tables[0]).bit_length() - 1
    check_arity(arity)
    outputs = np.frombuffer("".join(bits[::-1] for bits in tables).encode(), "S1") == b"1"
    # Reversing the axes puts the outputs last and makes the first input the slowest.
    columns = outputs.reshape(-1, *[2] * arity).T.reshape(2**arity, -1)
    return Dataset.from_outputs(columns).as_logic()
