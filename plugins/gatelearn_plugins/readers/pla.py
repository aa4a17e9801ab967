"""Espresso PLA files."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn import Dataset, File, InputError, check_dataset_bytes, output_positions, reader
from gatelearn_plugins.readers.circuits import Outputs, check_inputs

Bits = NDArray[np.bool_]

_SYNONYMS = str.maketrans("243", "-10", " \t|")
_TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
_ONE_WORD = (".i", ".o", ".p", ".type")  # after which the line may go on
_COUNT_OF = {".ilb": ".i", ".ob": ".o"}
_ADVISORY = (".p", ".phase", ".pair", ".model", ".name")
_MULTIPLE_VALUED = (".mv", ".kiss", ".symbolic", ".symbolic-output", ".label")


@dataclass
class _Cover:
    """What the file says: its directives, and each term with its line."""

    directives: dict[str, list[str]] = field(default_factory=dict)
    terms: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    unknown: dict[str, None] = field(default_factory=dict)  # directives, which espresso passes over

    def count(self, directive: str) -> int:
        words = self.directives.get(directive, [])
        if len(words) != 1 or not re.fullmatch("0*[1-9][0-9]{0,8}", words[0]):
            raise InputError(
                f"{directive} is missing or wrong; before the terms, write .i and .o "
                "with the numbers of inputs and outputs"
            )
        return int(words[0])

    def names(self, directive: str, prefix: str, count: int) -> list[str]:
        given = self.directives.get(directive, [])
        if len(given) > count:
            raise InputError(f"{directive} has {len(given)} names for {count} columns; drop some")
        return given + [f"{prefix}{at}" for at in range(len(given), count)]

    def read_directive(self, number: int, line: str) -> tuple[str, str]:
        """The directive with which the line begins, and what is left of the line after it."""
        word, rest = [*line.split(maxsplit=1), ""][:2]
        directive = word.partition("#")[0].lower().replace(".olb", ".ob")
        if directive in _MULTIPLE_VALUED:
            raise InputError(f"{directive} is multiple-valued logic; encode its values as bits")
        if directive in _ONE_WORD:
            value, rest = [*rest.partition("#")[0].split(maxsplit=1), "", ""][:2]
            words = [value]
        else:
            words, rest = _names_in(rest), ""
        if directive in (".e", ".end", *_ADVISORY):
            return directive, rest
        if directive not in (*_ONE_WORD, *_COUNT_OF):
            self.unknown[directive] = None
        elif self.directives.setdefault(directive, words) != words:
            raise InputError(f"line {number} changes {directive}; give it once")
        return directive, rest

    def takes_names(self, directive: str, line: str) -> bool:
        """Whether the line goes on with a list of names. Real files also name too few."""
        names, more = self.directives[directive], _names_in(line)
        is_other = not more or line[0] in ".01234-|"  # a directive, or a term even with a slip
        if is_other or _COUNT_OF[directive] not in self.directives:
            return False
        if fits := len(names) + len(more) <= self.count(_COUNT_OF[directive]):
            names += more
        return fits


def _is_pla(head: bytes) -> bool:
    return bool(re.search(rb"(?im)^(\xef\xbb\xbf)?[ \t]{0,80}\.(i|mv)[ \t]+[0-9]", head))


@reader(".pla", knows=_is_pla)
def pla(file: File, *, outputs: Outputs = None, encoding: str | None = None) -> Dataset:
    """Espresso PLA of any type, with several outputs and don't-cares."""
    cover = _parse(file.lines(encoding))
    arity, count = cover.count(".i"), cover.count(".o")
    kind = " ".join(cover.directives.get(".type", ["fd"])).lower()
    if kind not in _TYPES:
        raise InputError(f".type is {kind[:20]!r}; write {', '.join(_TYPES)}")
    check_dataset_bytes(256 * (arity + count))  # their names
    letters = np.frombuffer("".join(cover.terms).encode(), "S1").reshape(-1, arity + count)
    features, names = cover.names(".ilb", "x", arity), cover.names(".ob", "y", count)
    chosen = output_positions(names, outputs)
    cubes, says, lines = letters[:, :arity], letters[:, arity:][:, chosen], np.array(cover.lines)
    # Terms by on, off and don't-care by outputs. A type says which of the three it lists.
    meanings = zip((b"1", b"0", b"-"), "frd", strict=True)
    marks = np.stack([(says == letter) & (part in kind) for letter, part in meanings], axis=1)
    if outputs is not None:
        terms = marks.any(axis=(1, 2))
        used = np.flatnonzero((cubes[terms] != b"-").any(axis=0)).tolist() or [0]
        cubes, marks, lines = cubes[terms][:, used], marks[terms], lines[terms]
        features, names = [features[at] for at in used], [names[at] for at in chosen]
    naming: dict[str, Any] = {
        "features": features if outputs is not None or cover.directives.get(".ilb") else None,
        "outputs": names if outputs is not None or cover.directives.get(".ob") else None,
    }
    notes = [f"passed over the unknown {name[:20]!r}" for name in list(cover.unknown)[:3]]
    if kind in ("fr", "fdr"):
        return _from_listed_rows(cubes, marks, lines, names, naming).noting(*notes).as_logic()

    def inputs_of(output: int) -> int:
        return int((cubes[marks[:, :, output].any(axis=1)] != b"-").any(axis=0).sum())

    check_inputs(len(features), names, inputs_of)
    check_dataset_bytes(2 ** len(features) * (len(features) + 2 * len(names)))
    cares = ~_painted(cubes, marks[:, 2])
    targets = _painted(cubes, marks[:, 0]) if "f" in kind else ~_painted(cubes, marks[:, 1])
    return Dataset.from_outputs(targets & cares, cares=cares, **naming).noting(*notes).as_logic()


def _from_listed_rows(
    cubes: NDArray[np.bytes_], marks: Bits, lines: NDArray[Any], names: list[str], naming: Any
) -> Dataset:
    if not len(cubes):
        raise InputError("no term assigns an output, so there is nothing to learn; add some")
    dashes = cubes == b"-"

    def free_inputs_of(output: int) -> int:
        own = dashes[marks[:, :, output].any(axis=1)]
        return int((own & ~own.all(axis=0)).sum(axis=1).max(initial=0))

    check_inputs(int(dashes.sum(axis=1).max()), names, free_inputs_of)
    rows, terms, (on, off, free) = _listed(cubes, marks)
    if (clash := on & off).any():
        row, output = np.argwhere(clash)[0]
        raise InputError(
            f"output {names[output][:60]!r} is both 1 and 0 for the inputs "
            f"{''.join(map(str, rows[row]))[:100]}, as in line {lines[terms[row]]}; "
            "remove one of the terms"
        )
    cares = (on | off) & ~free
    dataset = Dataset(rows, (on & cares).view(np.uint8), cares=cares, **naming)
    return dataset.noting(lines=lines[terms])


def _parse(lines: list[str]) -> _Cover:
    cover = _Cover()
    term, shape, length, naming = "", re.compile(""), 0, None
    for number, whole_line in enumerate(lines, 1):
        if length and not term and shape.fullmatch(whole := whole_line.translate(_SYNONYMS)):
            cover.terms.append(whole)  # as nearly every line is, and quicker than the way below
            cover.lines.append(number)
            naming = None
            continue
        line = whole_line.strip()
        if naming and cover.takes_names(naming, line):
            continue
        while line.startswith(".") and not term:
            directive, line = cover.read_directive(number, line)
            if directive in (".e", ".end"):
                return cover
            naming = directive if directive in _COUNT_OF else None
        if line.startswith("."):
            break
        if not cover.directives and line[:1].isalpha():
            continue  # a title, which espresso passes over too
        if line := line.partition("#")[0].translate(_SYNONYMS):
            if not length:
                inputs, outputs = cover.count(".i"), cover.count(".o")
                shape = re.compile(f"[01-]{{{inputs}}}[01~-]{{{outputs}}}")
                length = inputs + outputs
            if not term:
                cover.lines.append(number)
            term, naming = term + line, None  # espresso lets a long term go on in the next line
            if len(term) >= length:
                if not shape.fullmatch(term):
                    break
                cover.terms.append(term)
                term = ""
    if term:
        raise InputError(
            f"the term in line {cover.lines[-1]} is wrong; write {cover.count('.i')} input(s) "
            f"of 0, 1 or -, then {cover.count('.o')} output(s) of 0, 1, - or ~"
        )
    return cover


def _names_in(text: str) -> list[str]:
    """A # begins a comment only at the start of a word: CS# is a name."""
    return list(takewhile(lambda word: not word.startswith("#"), text.split()))


def _painted(cubes: NDArray[np.bytes_], marks: Bits) -> Bits:
    """For every combination of inputs and each output, whether a term that covers it marks it."""
    inputs, outputs = cubes.shape[1], marks.shape[1]
    used = marks.any(axis=1)
    cubes, marks = cubes[used], marks[used]
    dashes = (cubes == b"-").sum(axis=1)
    # Terms may overlap without end, so the work is limited as well as the memory.
    check_dataset_bytes(int((marks.sum(axis=1) * 2.0**dashes).sum()))
    table = np.zeros((outputs, 2**inputs), bool)
    term, output = np.nonzero(marks[dashes == 0])
    table[output, ((cubes[dashes == 0] == b"1") @ (1 << np.arange(inputs)[::-1]))[term]] = True
    axes = table.reshape(outputs, *[2] * inputs)
    for cube, marked in zip(cubes[dashes > 0].tolist(), marks[dashes > 0], strict=True):
        covered = (slice(None) if letter == b"-" else int(letter) for letter in cube)
        axes[(np.flatnonzero(marked), *covered)] = True
    return table.T


def _listed(cubes: NDArray[np.bytes_], marks: Bits) -> tuple[NDArray[np.uint8], NDArray[Any], Bits]:
    """The distinct rows that the terms list, in order, with each one's first term and its marks."""
    dashes = (cubes == b"-").sum(axis=1)
    counts = 1 << dashes
    check_dataset_bytes(int(counts.sum()) * (cubes.shape[1] + marks[0].size + 32))
    rows = np.repeat(cubes == b"1", counts, axis=0)
    for term, end in zip(np.flatnonzero(dashes), np.cumsum(counts)[dashes > 0], strict=True):
        rows[end - counts[term] : end, cubes[term] == b"-"] = Dataset.rows_of(int(dashes[term]))
    packed = np.packbits(rows, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.append(True, keys[order[1:]] != keys[order[:-1]]))
    merged = np.logical_or.reduceat(np.repeat(marks, counts, axis=0)[order], starts)
    terms = np.searchsorted(np.cumsum(counts), order[starts], side="right")
    return rows[order[starts]].view(np.uint8), terms, merged.swapaxes(0, 1)
