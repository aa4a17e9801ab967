"""Turns the user's labels into true-or-false targets, and remembers the way back."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_dataset_bytes
from gatelearn_core.wording import brief, listing

Label = bool | int | float | str
Bits = NDArray[np.bool_]

_MOST_OTHERS = 1000  # more are names or measurements, of which another file has new ones


@dataclass(frozen=True)
class Labels:
    """What a dataset's outputs mean.

    binary: one output, and `values` is (false, true); with `rest`, false is every other class.
    classes: one output for each of `values`. circuit: independent outputs of 0 and 1.
    """

    kind: Literal["binary", "classes", "circuit"]
    values: tuple[Label, ...] = (0, 1)
    rest: bool = False
    others: tuple[Label, ...] = ()  # the classes that make up the rest, where they are known

    def array(self) -> NDArray[Any]:
        """The values, to be indexed by class. numpy would turn a number beside text into text."""
        mixed = len({isinstance(value, str) for value in self.values}) > 1
        return np.array(self.values, object if mixed else None)

    def positions_of(self, given: Sequence[Label]) -> list[int]:
        """Where each label is among the values. A class of the rest is false."""
        found = positions_among([*self.values, *self.others], given)
        if None in found and (self.others or not self.rest):
            known = [self.values[1], *self.others] if self.others else self.values
            raise InputError(
                f"the label {brief(given[found.index(None)])} was not in the training data; "
                f"use {listing(known)}"
            )
        return [at if at and at < len(self.values) else 0 for at in found]

    def targets_for(self, given: Sequence[Label], codes: NDArray[Any]) -> Bits:
        """Targets for other rows, whose labels are `given[code]`."""
        positions = np.array(self.positions_of(given)).take(codes)
        trues = np.arange(len(self.values)) if self.kind == "classes" else 1
        targets: Bits = positions[:, None] == trues
        return targets


ZERO_ONE = Labels("binary")
FALSE_TRUE = Labels("binary", (False, True))
CIRCUIT = Labels("circuit")


def loosely(value: Label) -> Label:
    """What is left of a value when its spelling does not matter: 5 is "5.0", and yes is YES."""
    if not isinstance(value, str):
        return value
    word = unicodedata.normalize("NFKC", value).strip().casefold().removesuffix(".")
    if len(word) > 2 and word[0] == word[-1] == "'":  # as Weka and MATLAB quote
        word = word[1:-1]
    for number in (int, float):
        try:
            return number(word) if math.isfinite(float(word)) and "_" not in word else word
        except ValueError:
            continue
    return {"false": 0, "true": 1}.get(word, word)


def positions_among(known: Sequence[Label], given: Sequence[Label]) -> list[int | None]:
    """Where each given value is among the known: as spelt, or else loosely if just one fits."""
    exact = {value: position for position, value in enumerate(known)}
    loose: dict[Label, int | None] = {}
    for position, key in enumerate(map(loosely, known)):
        loose[key] = None if key in loose else position
    return [exact[value] if value in exact else loose.get(loosely(value)) for value in given]


def sort_key(value: Label) -> tuple[Any, ...]:
    return (1, value.casefold(), value) if isinstance(value, str) else (0, value)


def as_bits(array: NDArray[Any], what: str) -> Bits:
    """A 2-D array of 0 and 1 as booleans."""
    bits: Bits = array if array.dtype.kind == "b" else array == 1
    if bits is not array and (wrong := ~bits & (array != 0)).any():
        row, column = divmod(int(wrong.argmax()), array.shape[1])
        raise InputError(
            f"row {row}, column {column} of the {what} is {brief(array.item(row, column))}; "
            "write 0 or 1"
        )
    return np.ascontiguousarray(bits)


def code_labels(column: NDArray[Any], positive: Label | None = None) -> tuple[Bits, Labels]:
    """Targets (rows by outputs) for a column of labels, or for a 2-D array of bits."""
    if column.ndim == 2 and column.shape[1] > 1:
        if positive is not None:
            raise InputError("positive needs one column of labels; leave it out", field="positive")
        return as_bits(column, "labels"), CIRCUIT
    column = column.reshape(-1, 1)
    if positive is None and column.dtype.kind in "biuf":
        ones = column == 1
        if np.count_nonzero(ones) == np.count_nonzero(column):
            return ones, FALSE_TRUE if column.dtype.kind == "b" else ZERO_ONE
    return code_classes(*distinct_labels(column[:, 0]), positive)


def distinct_labels(column: NDArray[Any]) -> tuple[list[Label], NDArray[Any]]:
    """The labels that occur, and for each row its label's position among them."""
    codes: NDArray[Any]
    if column.dtype.kind in "biufU":
        codes = column != column[0]
        values = [column.item(0), column.item(int(codes.argmax()))]
        if np.count_nonzero(column == values[1]) != np.count_nonzero(codes) or not codes.any():
            found, codes = np.unique(column, return_inverse=True)
            values = found.tolist()
        codes = codes.view(np.uint8) if codes.dtype.kind == "b" else codes
    else:
        seen: dict[Any, int] = {}
        cells = (_plain(cell, row) for row, cell in enumerate(column.tolist()))
        codes = np.array([seen.setdefault(cell, len(seen)) for cell in cells])
        values = list(seen)
    for position, value in enumerate(values):
        if isinstance(value, float) and not math.isfinite(value):
            _plain(value, int((codes == position).argmax()))
    return [_plain(value, 0) for value in values], codes


def _plain(value: Any, row: int) -> Label:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, str) or (isinstance(value, int) and abs(value) < 2**63):
        return value
    raise InputError(f"the label of row {row} is {brief(value)}; give a word or a finite number")


def code_classes(
    values: Sequence[Label], codes: NDArray[Any], positive: Label | None, what: str = "the labels"
) -> tuple[Bits, Labels]:
    """Targets for rows whose labels are `values[code]`."""
    order = sorted(range(len(values)), key=lambda position: sort_key(values[position]))
    classes = tuple(values[position] for position in order)
    if len(classes) == 1:
        raise one_class(classes[0], what)
    if positive is not None:
        true = positions_among(values, [_positive(positive)])[0]
        if true is None:
            raise InputError(
                f"positive is {brief(positive)}, which is not among {what}; "
                f"choose from {listing(classes, most=20)}",
                field="positive",
            )
        rest = len(values) > 2
        false = f"not {values[true]}" if rest else values[1 - true]
        others = tuple(value for value in classes if value != values[true])
        known = others if rest and len(others) <= _MOST_OTHERS else ()
        return (codes == true)[:, None], Labels("binary", (false, values[true]), rest, known)
    if len(classes) == 2:
        return (codes == order[1])[:, None], Labels("binary", classes)
    _refuse_measurements(classes, len(codes), what)
    check_dataset_bytes(len(codes) * len(classes))
    return codes[:, None] == np.array(order), Labels("classes", classes)


def one_class(value: Label, what: str = "the labels") -> InputError:
    return InputError(
        f"{what} are all {brief(value)}, so there is nothing to tell apart; "
        "give rows of two classes, or choose another column with target"
    )


def _positive(value: Any) -> Label:
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, Label):
        raise InputError(f"positive is {brief(value)}; give one label", field="positive")
    return value


def _refuse_measurements(classes: Sequence[Label], rows: int, what: str) -> None:
    fractions = any(isinstance(value, float) for value in classes)
    seldom_repeat = len(classes) > rows / 2
    if (len(classes) > 10 or seldom_repeat) if fractions else (len(classes) > 20 and seldom_repeat):
        looks = "like names" if isinstance(classes[-1], str) else "continuous"
        raise InputError(
            f"{what} look {looks}: {len(classes):,} values in {rows:,} rows "
            f"({listing(classes, most=3)}); choose a column of classes with target, "
            "or group the values into classes",
            field="target",
        )
