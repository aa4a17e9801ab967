"""Boolean expressions. They are parsed here, and never run as code."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatelearn import Dataset, InputError, check_arity, check_dataset_bytes
from gatelearn_plugins.datasets.products import Token, with_products_apart

Packed = NDArray[np.uint8]  # a truth table's column, eight rows a byte


class _Operator(NamedTuple):
    spellings: str
    strength: int
    apply: Callable[..., Packed]
    chains: str = "left"


_NOT = _Operator("not ~ ! ¬", 6, lambda a: ~a)
_OPERATORS = {
    spelling: operator
    for operator in (
        _NOT,
        _Operator("and & && * ∧ ·", 5, lambda a, b: a & b),
        _Operator("nand", 5, lambda a, b: ~(a & b), chains="never"),
        _Operator("xor ^ ⊕", 4, lambda a, b: a ^ b),
        _Operator("xnor", 4, lambda a, b: ~(a ^ b)),
        _Operator("or | || + ∨", 3, lambda a, b: a | b),
        _Operator("nor", 3, lambda a, b: ~(a | b), chains="never"),
        _Operator("implies -> => →", 2, lambda a, b: ~a | b, chains="right"),
        _Operator("iff <-> <=> ↔", 1, lambda a, b: ~(a ^ b)),
    )
    for spelling in operator.spellings.split()
}
_CONSTANTS = {"0": 0, "false": 0, "1": 255, "true": 255}
_TOKEN = re.compile(r'"\w+"|\w+|<[-=]>|[-=]>|&&|\|\||\S')


def expression(formula: str) -> Dataset:
    """The truth table of a formula such as a & (b | ~c), its inputs in alphabetical order."""
    formula = formula.replace("’", "'").replace("′", "'")
    tokens, notes = with_products_apart(list(map(_token, _TOKEN.finditer(formula))))
    steps = _postfix(tokens)
    inputs = {step for step in steps if isinstance(step, str) and step.lower() not in _CONSTANTS}
    names = sorted(inputs, key=_natural_order)
    if not names:
        raise InputError("the expression has no inputs; name one, as in expr:a & ~b")
    check_arity(len(names))
    check_dataset_bytes(len(steps) * 2 ** len(names) // 8)
    columns = {
        name: np.packbits(np.tile(np.repeat([False, True], 2 ** (len(names) - 1 - at)), 2**at))
        for at, name in enumerate(names)
    }
    stack: list[Packed] = []
    for step in steps:
        if isinstance(step, _Operator):
            count = 1 if step is _NOT else 2
            stack[-count:] = [step.apply(*stack[-count:])]
        elif step in inputs:
            stack.append(columns[step])
        else:
            stack.append(np.full(1, _CONSTANTS[step.lower()], np.uint8))
    return Dataset.from_outputs(
        np.unpackbits(stack[0], count=2 ** len(names)), features=names
    ).noting(*notes)


def _natural_order(name: str) -> tuple[str, str]:
    """x2 comes before x10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def _token(match: re.Match[str]) -> Token:
    text = match[0]
    is_name = text.isidentifier() and text.lower() not in (*_OPERATORS, *_CONSTANTS)
    return Token(text, match.start() + 1, is_name)


def _postfix(tokens: list[Token]) -> list[str | _Operator]:
    """Operands, and operators after their operands: Dijkstra's shunting yard."""
    steps: list[str | _Operator] = []
    waiting: list[_Operator | None] = []  # None is an open bracket
    wants_operand = True

    def release(strength: float) -> None:
        while waiting and (last := waiting[-1]) and last.strength >= strength:
            steps.append(last)
            waiting.pop()

    for text, start, _ in tokens:
        token, place = text.strip('"') or text, f"{text[:30]!r} at character {start}"
        operator = _OPERATORS.get(text.lower())
        if wants_operand and (token == "(" or operator is _NOT):
            waiting.append(operator)
        elif wants_operand and not operator and (token.isidentifier() or token in _CONSTANTS):
            steps.append(token)
            wants_operand = False
        elif wants_operand:
            raise InputError(f"the expression has {place}; write a name, 0, 1, ~ or ( there")
        elif token == "'":
            steps.append(_NOT)
        elif token == ")":
            release(0)
            if not waiting:
                raise InputError(f"the expression's {place} closes nothing; remove it")
            waiting.pop()
        elif operator and operator is not _NOT:
            release(operator.strength + 1)
            rival = waiting[-1] if waiting else None
            if rival and rival.strength == operator.strength:
                if "never" in (rival.chains, operator.chains):
                    raise InputError(f"the expression's {place} is ambiguous; add brackets")
                if operator.chains == "left":
                    release(operator.strength)
            waiting.append(operator)
            wants_operand = True
        else:
            raise InputError(f"the expression has {place}; write an operator such as & or | there")
    release(0)
    if wants_operand or waiting:
        lack = "a name" if wants_operand else "a closing bracket"
        raise InputError(f"the expression ends too early; add {lack}")
    return steps
