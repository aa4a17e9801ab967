"""Textbooks write AB for A and B, while AB may as well be one name, as CS and rain are."""

import itertools
import re
from collections import Counter
from typing import NamedTuple

from gatelearn import InputError

# The letters that textbooks give to their inputs.
_ALPHABETS = ("abcdef", "pqrs", "uvwxyz")
_WORDS = ("ace", "be", "do", "en", "go", "hi", "in", "is", "lo", "no", "ok", "on", "to", "up")
_AND = ("&", "&&", "*", "∧", "·", "and")


class Token(NamedTuple):
    text: str
    start: int  # from 1
    is_name: bool  # and not in quotes


def with_products_apart(tokens: list[Token]) -> tuple[list[Token], list[str]]:
    """The tokens with & wherever a product is surely meant, and a note if there was one.

    A name that only may be a product is refused.
    """
    factors = {token.text: _factors(token.text) for token in tokens if token.is_name}
    runs = [name for name, letters in factors.items() if letters[1:]]
    textbook = [name for name in runs if _is_textbook(factors[name])]
    short = [name for name in runs if name in textbook or name.isupper() or not factors[name][2:]]
    uses = Counter(letter for letters in factors.values() for letter in letters)
    shared = [name for name in runs if any(uses[letter] > 1 for letter in factors[name])]
    signs = {token.text.lower() for token in tokens}
    # Whoever writes whole words, or a sign for "and", is not likely to leave the sign out.
    is_terse = all(factors.values()) and signs.isdisjoint(_AND)
    touches = any(itertools.starmap(_touch, itertools.pairwise(tokens)))
    if (touches and all(factors.values()) and short == runs) or (
        is_terse and shared and textbook == runs
    ):
        apart = _apart(tokens, factors)
        spelt = re.sub(r"(?<=[(~!¬]) | (?=[')])", "", " ".join(token.text for token in apart))
        return apart, [f"read it as {spelt[:100]}"]
    if "+" in signs:
        doubtful = textbook or (runs if is_terse and short == shared == runs else [])
    else:
        doubtful = runs if is_terse and textbook == runs and tokens[1:] else []
    for name in doubtful:
        raise InputError(
            f"{name[:30]} in the expression may be one input or a product; write "
            f'{" & ".join(factors[name][:9])} for the product, or "{name[:30]}" in double quotes '
            "for a name"
        )
    return tokens, []


def _factors(name: str) -> list[str]:
    """The different letters, each perhaps numbered, that make up the name; none for a word."""
    factors = re.findall(r"[A-Za-z]_?\d+|[A-Za-z]", name)
    fits = "".join(factors) == name and len(set(factors)) == len(factors)
    is_word = name.lower() in _WORDS or not (name.isupper() or name.islower())
    return factors if fits and not is_word else []


def _is_textbook(factors: list[str]) -> bool:
    if all(factor[1:] for factor in factors):  # x1x2
        return True
    if any(factor[1:] for factor in factors):  # d0 is one input, and so is addr0
        return False
    letters = "".join(factors).lower()
    # In the order of the alphabet, or else a pair such as CA: bad and face are words.
    in_order = list(letters) == sorted(letters) or len(letters) == 2
    return in_order and any(set(letters) <= set(each) for each in _ALPHABETS)


def _touch(left: Token, right: Token) -> bool:
    """Whether these are two operands with no space and no sign between them, as in A'B or A(B)."""
    ends, begins = left.is_name or left.text in "')", right.is_name or right.text in "(~!¬"
    return ends and begins and left.start + len(left.text) == right.start


def _apart(tokens: list[Token], factors: dict[str, list[str]]) -> list[Token]:
    apart: list[Token] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        sign = Token("&", token.start, False)
        if before and _touch(before, token):
            apart.append(sign)
        for at, text in enumerate(factors[token.text] if token.is_name else [token.text]):
            apart += [sign] * bool(at) + [token._replace(text=text)]
    return apart
