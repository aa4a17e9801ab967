"""Espresso PLA files."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gatelearn import Dataset, File, InputError, check_arity, check_dataset_bytes, reader

Bits = NDArray[np.bool_]

_SYNONYMS = str.maketrans("243", "-1~", " \t|")
_ADVISORY = (".p", ".phase", ".pair", ".model", ".name")
_MULTIPLE_VALUED = (".mv", ".kiss", ".symbolic", ".symbolic-output", ".label")


@dataclass
class _Cover:
    """What the file says: its directives, and each term with its line."""

    directives: dict[str, list[str]] = field(default_factory=dict)
    terms: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def count(self, directive: str) -> int:
        words = self.directives.get(directive, [])
        if len(words) != 1 or not re.fullmatch("0*[1-9][0-9]{0,8}", words[0]):
            raise InputError(
                f"{directive} is missing or wrong; before the terms, write .i and .o "
                "with the numbers of inputs and outputs"
            )
        return int(words[0])

    def names(self, directive: str, prefix: str, count: int) -> list[str] | None:
        given = self.directives.get(directive)
        if given and len(given) > count:
            raise InputError(f"{directive} has {len(given)} names for {count} columns; drop some")
        return given + [f"{prefix}{at}" for at in range(len(given), count)] if given else None


def _is_pla(head: bytes) -> bool:
    return bool(re.search(rb"(?im)^(\xef\xbb\xbf)?[ \t]{0,80}\.(i|mv)[ \t]+[0-9]", head))


@reader(".pla", knows=_is_pla)
def pla(file: File, *, encoding: str | None = None) -> Dataset:
    """Espresso PLA of type f, fd, fr or fdr, with several outputs and don't-cares."""
    cover = _parse(file.text(encoding))
    inputs, outputs = cover.count(".i"), cover.count(".o")
    kind = " ".join(cover.directives.get(".type", ["fd"])).lower()
    if kind not in ("f", "fd", "fr", "fdr"):
        raise InputError(f".type is {kind[:20]!r}; write f, fd, fr or fdr")
    check_dataset_bytes(256 * (inputs + outputs))  # their names
    letters = np.frombuffer("".join(cover.terms).encode(), "S1").reshape(-1, inputs + outputs)
    cubes, says = letters[:, :inputs], letters[:, inputs:]
    on, free = says == b"1", (says == b"-") & ("d" in kind)
    features, names = cover.names(".ilb", "x", inputs), cover.names(".ob", "y", outputs)
    if "r" not in kind:
        check_arity(inputs)
        check_dataset_bytes(2**inputs * (inputs + 2 * outputs))
        cares = ~_painted(cubes, free)
        targets = _painted(cubes, on) & cares
        return Dataset.from_outputs(targets, cares=cares, features=features, outputs=names)
    rows, (on, off, free) = _listed(cubes, np.stack([on, says == b"0", free], axis=1))
    if (clash := on & off).any():
        row, output = np.argwhere(clash)[0]
        raise InputError(
            f"output {output} (from 0) is both 1 and 0 for the inputs "
            f"{''.join(map(str, rows[row]))[:100]}; remove one of the terms"
        )
    cares = (on | off) & ~free
    return Dataset(rows, (on & cares).view(np.uint8), cares=cares, features=features, outputs=names)


def _parse(text: str) -> _Cover:
    cover = _Cover()
    term, shape, length = "", re.compile(""), 0
    for number, whole_line in enumerate(text.splitlines(), 1):
        line = whole_line.partition("#")[0].strip()
        if line.startswith("."):
            directive, *words = line.split()
            directive = directive.lower().replace(".olb", ".ob")
            if directive in (".e", ".end") or term:
                break
            if directive in _MULTIPLE_VALUED:
                raise InputError(f"{directive} is multiple-valued logic; encode its values as bits")
            if directive not in (".i", ".o", ".ilb", ".ob", ".type", *_ADVISORY):
                raise InputError(f"line {number} has the unknown {directive[:20]!r}; remove it")
            if (
                cover.directives.setdefault(directive, words) != words
                and directive not in _ADVISORY
            ):
                raise InputError(f"line {number} changes {directive}; give it once")
        elif not cover.directives and line[:1].isalpha():
            continue  # a title, which espresso passes over too
        elif line := line.translate(_SYNONYMS):
            if not length:
                inputs, outputs = cover.count(".i"), cover.count(".o")
                shape, length = (
                    re.compile(f"[01-]{{{inputs}}}[01~-]{{{outputs}}}"),
                    inputs + outputs,
                )
            if not term:
                cover.lines.append(number)
            term += line  # espresso lets a long term go on in the next line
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


def _listed(cubes: NDArray[np.bytes_], marks: Bits) -> tuple[NDArray[np.uint8], Bits]:
    """The distinct rows that the terms list, in textbook order, and each kind of their marks."""
    if not len(cubes):
        raise InputError("there are no terms, so every row is a don't-care; add some")
    dashes = (cubes == b"-").sum(axis=1)
    check_arity(int(dashes.max()))
    counts = 1 << dashes
    check_dataset_bytes(int(counts.sum()) * (cubes.shape[1] + marks[0].size + 32))
    rows = np.repeat(cubes == b"1", counts, axis=0)
    for term, end in zip(np.flatnonzero(dashes), np.cumsum(counts)[dashes > 0], strict=True):
        rows[end - counts[term] : end, cubes[term] == b"-"] = Dataset.rows_of(int(dashes[term]))
    packed = np.packbits(rows, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    order = np.argsort(keys)
    starts = np.flatnonzero(np.append(True, keys[order[1:]] != keys[order[:-1]]))
    merged = np.logical_or.reduceat(np.repeat(marks, counts, axis=0)[order], starts)
    return rows[order[starts]].view(np.uint8), merged.swapaxes(0, 1)
