"""Weka's ARFF files.

No library fits: scipy's reads neither sparse rows nor strings, and liac-arff, last released in
2020, does not say in which line a row stood.
"""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from gatelearn import File, InputError, Table, reader

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_WORD = rf"""{_QUOTED}|[^\s,'"{{}}%][^\s,{{}}%]*+"""
_TOKEN = re.compile(rf"{_WORD}|%.*|\S")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_WORD})\s*(\S.*)", re.IGNORECASE)
_PLAIN_ROW = re.compile(r"""[^\s'"{}%]+""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_CELLS_A_BLOCK = 500_000

Lines = Iterator[tuple[int, str]]


class _Attribute(NamedTuple):
    name: str
    is_number: bool
    values: list[str]  # of a nominal one

    @property
    def zero(self) -> str:
        """What a sparse row means by leaving it out."""
        return "0" if self.is_number else self.values[0] if self.values else "?"


def _is_arff(head: bytes) -> bool:
    return bool(re.match(rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\b", head))


@reader(".arff", knows=_is_arff)
def arff(file: File, *, encoding: str | None = None) -> Table:
    """Weka's ARFF, with dense or sparse rows."""
    stripped = enumerate(map(str.strip, file.lines(encoding)), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = list(_attributes(lines))
    if not attributes:
        raise InputError("there is no @attribute; declare one for each column, then write @data")
    schema = dict.fromkeys(map(str, range(len(attributes))), pl.String)
    numbers: list[int] = []
    blocks = [pl.DataFrame(schema=schema)]
    while block := list(itertools.islice(lines, 1 + _CELLS_A_BLOCK // len(attributes))):
        numbers += [number for number, _ in block]
        Table.check_size(len(numbers), len(attributes))
        rows = [_row(number, line, attributes) for number, line in block]
        blocks.append(pl.DataFrame(rows, schema, orient="row"))
    table = Table(
        pl.concat(blocks).select(pl.when(pl.all() != "?").then(pl.all())).get_columns(),
        [each.name for each in attributes],
        lines=np.array(numbers, np.int64),
        missing_words=("?",),
        categorical=[at for at, each in enumerate(attributes) if each.values],
    )
    _check_values(table, attributes)
    return table


def _attributes(lines: Lines) -> Iterator[_Attribute]:
    """Those above the rows, at which `lines` then stands."""
    for number, line in lines:
        if re.match(r"(?i)@data\s*(%|$)", line):
            return
        if re.match(r"(?i)@relation\b", line):
            continue
        if not (match := _ATTRIBUTE.fullmatch(line)):
            raise InputError(f"line {number} is no @attribute; correct it, or write @data above it")
        name, (kind, *rest) = _unquoted(match[1]), _tokens(match[2]) or [""]
        if kind == "{" and rest[1:] and rest[-1] == "}":
            yield _Attribute(name, False, [value for value in _cells(rest[:-1]) if value])
        elif kind.lower().startswith(("numeric", "real", "integer", "string", "date")):
            yield _Attribute(name, kind.lower() not in ("string", "date"), [])
        else:
            raise InputError(
                f"the attribute in line {number} has the type {match[2][:30]!r}; write numeric, "
                "string, date or {values} on one line, and quote a name that has spaces"
            )


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith("%")]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _cells(tokens: list[str]) -> list[str]:
    """Commas part the values or, where there are none, spaces do."""
    if "," not in tokens:
        return list(map(_unquoted, tokens))
    cells: list[list[str]] = [[]]
    for token in tokens:
        cells.append([]) if token == "," else cells[-1].append(_unquoted(token))
    return [" ".join(words) for words in cells]


def _row(number: int, line: str, attributes: list[_Attribute]) -> list[str]:
    if _PLAIN_ROW.fullmatch(line):
        cells = line.split(",")
    else:
        tokens = _tokens(line)
        if "{" in tokens[1:]:
            raise InputError(f"row {number} has a weight in braces; remove the rows' weights")
        if "'" in tokens or '"' in tokens:
            raise InputError(f"row {number} has a quote that is not closed; close it")
        cells = _sparse_row(number, tokens, attributes) if tokens[0] == "{" else _cells(tokens)
    if cells[len(attributes) :] == [""]:  # a comma at the end
        cells.pop()
    if len(cells) != len(attributes):
        raise InputError(
            f"row {number} has {len(cells):,} value(s) for {len(attributes):,} attributes; "
            "correct it, and quote a value that has commas"
        )
    return [cell or "?" for cell in cells]


def _sparse_row(number: int, tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    cells = [each.zero for each in attributes]
    words = [token for token in tokens[1:-1] if token != ","]
    indices = [int(word) if re.fullmatch("[0-9]{1,9}", word) else -1 for word in words[::2]]
    fits = all(0 <= at < len(cells) for at in indices) and len(set(indices)) == len(indices)
    if not fits or len(words) % 2 or tokens[-1] != "}":
        raise InputError(
            f"row {number} is no sparse row; write {{index value, ...}} with each index once, "
            f"from 0 to {len(cells) - 1}"
        )
    for at, word in zip(indices, words[1::2], strict=True):
        cells[at] = _unquoted(word)
    return cells


def _check_values(table: Table, attributes: list[_Attribute]) -> None:
    for position, (attribute, text) in enumerate(zip(attributes, table.columns, strict=True)):
        if attribute.is_number:
            wrong, demand = text.cast(pl.Float64, strict=False).is_null(), "a number"
        elif attribute.values:
            wrong, demand = ~text.is_in(attribute.values), "a value of its @attribute"
        else:
            continue
        for row in (wrong & text.is_not_null()).arg_true().head(1):
            raise InputError(
                f"{table.cell(row, position)} is {text[row][:60]!r}; write {demand}, or ?"
            )
