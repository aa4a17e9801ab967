"""Solves a square system of integers exactly, in steps short enough to stop between."""

from __future__ import annotations

import math

from flint import fmpq, fmpz, fmpz_mat, nmod_mat

from gatelearn_core.proofs.solving.clock import Poll

_PRIME = 2**61 - 1
_QUICK = 2 * 10**8  # size³ times bits: about a tenth of a second


def solve_for_ones(matrix: fmpz_mat, poll: Poll) -> list[fmpq]:
    """The x with `matrix @ x = 1`, for a Gram matrix, or a ZeroDivisionError."""
    poll()
    size = matrix.nrows()
    ones = fmpz_mat(size, 1, [1] * size)
    bits = max(matrix[place, place].bit_length() for place in range(size))
    if size**3 * bits * (1 + bits // 1000) < _QUICK:
        return list(matrix.solve(ones).entries())
    # FLINT would hold the GIL for the whole of a long solve, starving heartbeats and Ctrl-C.
    return _lift(matrix, ones, poll)


def _lift(matrix: fmpz_mat, wanted: fmpz_mat, poll: Poll) -> list[fmpq]:
    """Dixon's method: find x one digit at a time in base p, until the digits spell fractions."""
    size = matrix.nrows()
    inverse = nmod_mat(matrix, _PRIME).inv()
    digits, modulus, rest = fmpz_mat(size, 1), 1, wanted
    while True:
        for _ in range(1 + modulus.bit_length() // 256):  # a quarter more each time
            poll()
            residues = inverse * nmod_mat(rest, _PRIME)
            digit = fmpz_mat(size, 1, [int(each) for each in residues.entries()])
            digits += digit * modulus
            modulus *= _PRIME
            rest = (rest - matrix * digit) / _PRIME
        found = _as_fractions(digits.entries(), fmpz(modulus), poll)
        if found and matrix * fmpz_mat(size, 1, found[0]) == wanted * found[1]:
            return [fmpq(numerator, found[1]) for numerator in found[0]]


def _as_fractions(
    residues: list[fmpz], modulus: fmpz, poll: Poll
) -> tuple[list[fmpz], fmpz] | None:
    """Small numerators and a common denominator that equal the residues, if there are any."""
    bound, common = math.isqrt(int(modulus) // 2), fmpz(1)
    for residue in residues:
        above, below = (modulus, residue * common % modulus), (fmpz(0), fmpz(1))
        while above[1] > bound:
            poll()
            times, remainder = divmod(above[0], above[1])
            above, below = (above[1], remainder), (below[1], below[0] - times * below[1])
        common *= abs(below[1])
        if common > bound:
            return None
    half = modulus // 2
    return [(residue * common + half) % modulus - half for residue in residues], common
