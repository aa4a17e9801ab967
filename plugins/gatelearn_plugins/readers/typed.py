"""Truth tables as people type them and logic tools export them: `a b | carry sum`.

This finds the cells, their names and the bars. `load` then knows what X and 011 mean in them.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from gatelearn import InputError, Table, table_from_cells

_DIGITS = re.compile(r"\+?[01-]*[01][01-]*")
_VALUE = re.compile(
    r"(?:\+|0b|\d+'b)?[01x-]+|[d*?φø–]|dc|[tflh]|true|false|high|low|yes|no|on|off", re.IGNORECASE
)
# A row of Verilog's literals, as Yosys prints it: 2'01 1'0 | 1'1
_LITERALS = re.compile(r"(?=.*\|)(?:\d+'b?[01x]++|[\s|])++")
_PAIR = re.compile(r"[01xX-]+ +\| +[01xX-]+")
_CODED_ANSWER = re.compile(r'(?:^|[,;|\t"]) ?\d(?: [-=:])? [A-Za-z]{2}')  # 1 = yes
_IN_BRACKETS = re.compile(r"^[(\[]([^()\[\]|]*)[)\]](?=\s*\|\|)")  # (0, 1) -> 1
# A stronger bar is written as two, so that it stands out in a table with a bar after each column.
_STRONG_BAR = re.compile(r"->|=>|[→⇒║‖]|\s[:=]\s")
_THIN_BAR = re.compile("[│┃¦]")
_RULE = re.compile(r"[-=~_+|:\s─-╿]*|```\w*")
_CELL = re.compile(r'[^\s,;"]+')
_NUMBER = re.compile(r"[-+]?[\d.]+")
# Rows that need no more than a separator: CSV, bits that are evenly spaced, or fractions.
_PLAIN_ROW = re.compile(
    r"(?:[-+.,;?0-9A-Za-z]*|(?:[01] )+[01]|(?:[01]\t)+[01]|(?=.*\.)[-+.\deE\s]*+)\s*"
)
_SAMPLE_LINES = 150


class _Line(NamedTuple):
    number: int
    text: str
    groups: list[str]  # what stands between the bars

    @property
    def cells(self) -> list[str]:
        return _CELL.findall(" ".join(self.groups))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(_CELL.findall(group)) for group in self.groups)

    @property
    def is_spaced(self) -> bool:
        """Whether nothing but spaces or single tabs stands between its cells."""
        has_empty_cell = "\t\t" in self.text and " " not in self.text
        return not (self.groups[1:] or has_empty_cell or re.search("[,;]", self.text))

    @property
    def has_measured_inputs(self) -> bool:
        """Whether any numbers stand before its bar, and several bits after it."""
        inputs, outputs = self.groups[0].split(), " ".join(self.groups[1:]).split()
        return (
            min(len(inputs), len(outputs)) > 1
            and all(map(_NUMBER.fullmatch, inputs))
            and all(map(_VALUE.fullmatch, outputs))
            and not re.fullmatch(r"\s*\d{1,3}(?: \d{3})+[\d.]*\s*", self.groups[0])  # 1 500
        )

    @property
    def is_logic(self) -> bool:
        """Whether it is surely no row of an ordinary table, whose cells may be New York or 1,5."""
        if _CODED_ANSWER.search(self.text):
            return False
        first, cells = self.groups[0], self.cells[:100]
        words = first.split()[:100]
        # A name or number for the row stands alone, or among more values than a cell would hold.
        is_named = len(_CELL.findall(first)) == 1 or (len(words) > 2 and "," not in first)
        begins_with_bits = " |" in self.text and words[1:] and all(map(_VALUE.fullmatch, words))
        return all(map(_VALUE.fullmatch, cells[is_named:])) or bool(
            begins_with_bits or self.has_measured_inputs
        )

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("#")


def typed_table(lines: Iterable[str], header: bool | None, skip_rows: int) -> Table | None:
    """The table, or None if these lines are no truth table or need no more than a separator."""
    numbered = itertools.islice(enumerate(lines, 1), skip_rows, None)
    first_lines = list(itertools.islice(numbered, _SAMPLE_LINES))
    if all(_PLAIN_ROW.fullmatch(line) for _, line in first_lines[1:]):
        return None
    rest = itertools.chain(first_lines, numbered)
    sample = list(itertools.islice(_filled_lines(rest), _SAMPLE_LINES))
    start = _first_row(sample)
    if start is None:
        return None
    start += bool(header and not start)
    above, body = sample[:start], [line for line in sample[start:] if not line.is_comment]
    if 2 * sum(line.is_logic for line in body) <= len(body):
        return None
    shape = Counter(line.shape for line in body).most_common(1)[0][0]
    model = next(line for line in body if line.shape == shape)
    heading = None if header is False else _heading(above, model)
    names = heading and _names(heading, model)
    bars, gaps = _bars(shape), _gaps(heading if names else None, body)
    bits = sum(map(len, model.cells))
    names_bits = heading and len(heading.cells) == bits > sum(shape) and model.is_spaced
    has_other_bars = _STRONG_BAR.search(model.text) or _THIN_BAR.search(model.text)
    is_pair = all(_PAIR.fullmatch(line.text) for line in body) and not any(
        _DIGITS.fullmatch(cell) for line in above for cell in line.cells
    )
    is_grouped = is_pair or (len(shape) > 1 and max(shape) > 1)
    lacks_outputs = heading and heading.groups[1:] and "|" in model.text and not shape[1:]
    if not (is_grouped or has_other_bars or gaps or names_bits or lacks_outputs):
        return None
    if heading and not names and (header or heading.groups[1:]):
        raise InputError(
            f"row {heading.number} does not have one name for each of the {sum(shape)} columns "
            "below it; fill them all, write names without spaces, or pass over it with skip_rows"
        )
    if names and _LITERALS.fullmatch(model.text):
        names = list(map(_verilog_name, names, model.cells))
    table = table_from_cells(_rows(body, rest, model), header=False)
    titles = sum(not line.is_comment for line in above if not names or line is not heading)
    notes = (f"skipped {titles} row{'s' * (titles > 1)} above the table",) * bool(titles)
    return replace(table, header=names or None, bars=bars, gaps=gaps, notes=notes)


def _filled_lines(lines: Iterable[tuple[int, str]]) -> Iterator[_Line]:
    for number, line in lines:
        if not _RULE.fullmatch(text := line.strip()):
            content = re.split(r"\s#\s", text.removeprefix("#"), maxsplit=1)[0]
            content = _THIN_BAR.sub("|", _STRONG_BAR.sub("||", content)).strip()
            content = _IN_BRACKETS.sub(r"\1", content)
            if _LITERALS.fullmatch(content):
                content = re.sub(r"\d+'b?", "", content)
            if "|" not in content and re.search(r"[^\s,;] +[^\s,;]", content):
                content = re.sub("[,;]", "|", content)  # they part groups of cells: 0 1,1 0
            if text.startswith("#") and content.startswith("|"):  # it heads the rows' numbers
                content = f"#{content}"
            yield _Line(number, text, content.strip('|"').split("|"))


def _first_row(sample: list[_Line]) -> int | None:
    """Where the rows start, if most of the lines from there on are rows of a truth table."""
    rows = [at for at, line in enumerate(sample) if not line.is_comment and _holds_values(line)]
    # Names such as x1 and f look like values, but a row of bits has a plain one.
    numeric = [at for at in rows if any(map(_DIGITS.fullmatch, sample[at].cells))]
    rows = numeric if 2 * len(numeric) >= len(rows) else rows
    if not rows or 2 * len(rows) <= sum(not line.is_comment for line in sample[rows[0] :]):
        return None
    # A first row with a slip, or with other numbers, is neither a title nor the header.
    count = len(sample[rows[0]].cells)
    for at, line in enumerate(sample[: rows[0]]):
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in line.cells)
        if not line.is_comment and len(line.cells) == count < 2 * numbers:
            return at
    return rows[0]


def _holds_values(line: _Line) -> bool:
    cells = line.cells[:100]
    values = sum(bool(_VALUE.fullmatch(cell)) for cell in cells)
    return 1 < len(cells) < 2 * values or line.has_measured_inputs


def _verilog_name(name: str, bits: str) -> str:
    """A literal has its highest bit first."""
    name = name.removeprefix("\\")
    return f"{name}[{len(bits) - 1}:0]" if bits[1:] and "[" not in name else name


def _heading(above: list[_Line], model: _Line) -> _Line | None:
    """The line just above the rows. A comment counts only if it has their bars."""
    for line in reversed(above):
        if not line.is_comment or len(line.groups) == len(model.groups) > 1:
            return line
    return None


def _names(heading: _Line, model: _Line) -> list[str] | None:
    titles, groups = ([each for each in line.groups if each.strip()] for line in (heading, model))
    if len(titles) == 1 and "|" not in model.text and groups[1:]:  # ab,y over 0 1,1
        titles = re.split("[,;]", titles[0])
    if len(titles) != len(groups):
        if titles[1:] and "|" in model.text:
            return None
        titles, groups = [" ".join(titles)], [" ".join(groups)]
    names = []
    for title, group in zip(titles, groups, strict=True):
        found = _fitted(title.strip(), _CELL.findall(group), is_whole=len(groups) == 1)
        if found is None:
            return None
        names += found
    return names


def _fitted(title: str, cells: list[str], is_whole: bool) -> list[str] | None:
    """A name for each of the cells between two bars, or in the whole row."""
    words = _CELL.findall(title)
    for names in (words, re.split(r"\s*[,;\t]\s*|\s{2,}", title)):
        if len(names) == len(cells):
            return [name.strip('"') for name in names]
    if len(cells) == 1:
        return [title]
    if len(words) == sum(map(len, cells)):  # A B C over 011
        each = iter(words)
        return [" ".join(itertools.islice(each, len(cell))) for cell in cells]
    if len(words) > 1 or is_whole:
        return None
    letters = re.findall(r"\D\d*", title)  # ABC over 0 1 1
    distinct = len(set(letters)) == len(letters) == len(cells)
    return letters if distinct else [f"{title}{at}" for at in range(len(cells))]


def _bars(shape: tuple[int, ...]) -> list[int]:
    """The columns that follow a bar: the double ones if there are any, and none if all do."""
    starts = list(itertools.accumulate(shape))[:-1]
    if doubles := [start for start, count in zip(starts, shape, strict=False) if not count]:
        return sorted(set(doubles))
    return starts if max(shape) > 1 or len(shape) == 2 else []


def _gaps(heading: _Line | None, body: list[_Line]) -> list[int]:
    """The column before which every line has its widest space, if several columns follow."""
    if not all(line.is_spaced for line in body):
        return []
    widest = set()
    for line in filter(None, [heading, *body]):
        spaces = [len(each) + 7 * each.count("\t") for each in re.findall(r"\s+", line.groups[0])]
        # The names of run-together bits have spaces that the rows lack.
        if line is not heading or len(line.cells) == len(body[0].cells):
            is_clear = len(spaces) > 2 and spaces.count(max(spaces)) == 1
            widest.add(spaces.index(max(spaces)) + 1 if is_clear else 0)
    first, *others = widest
    return [first] if not others and 0 < first < len(body[0].cells) - 1 else []


def _rows(
    body: list[_Line], rest: Iterable[tuple[int, str]], model: _Line
) -> Iterator[tuple[int, list[str]]]:
    yield from _checked_rows(body, model)
    # Most lines differ from the model in their bits alone, and are far quicker to split.
    is_plain = model.text.replace("|", " ").split() == model.cells
    outline = model.text.replace("1", "0") if is_plain else None
    for number, text in rest:
        if text.strip().replace("1", "0") == outline:
            yield number, text.replace("|", " ").split()
        else:
            yield from _checked_rows(_filled_lines([(number, text)]), model)


def _checked_rows(lines: Iterable[_Line], model: _Line) -> Iterator[tuple[int, list[str]]]:
    shape = model.shape
    for line in lines:
        if not line.is_comment:
            if line.shape not in (shape, (sum(shape),)):
                raise InputError(
                    f"row {line.number} does not have its values and bars as row {model.number} "
                    f"has ({model.text[:60]!r}); correct or remove it"
                )
            yield line.number, line.cells
