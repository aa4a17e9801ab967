"""All that a model needs to know of a dataset: its names, its labels and how it was coded."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any, Literal

import orjson
from pydantic import ConfigDict

from gatelearn_core.data.labels import Labels
from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_dataset_bytes
from gatelearn_core.validation import parsed_json
from gatelearn_core.wording import brief

Missing = Literal["drop", "mean"]
DecimalMark = Literal[".", ","]

# Neither JSON nor every database can hold these.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Column:
    """A column of the user's table that became inputs: numbers, or text of some `categories`."""

    name: str
    position: int
    categories: tuple[str, ...] = ()

    @property
    def features(self) -> list[str]:
        # Of two categories, one input says it all.
        coded = self.categories[1:] if len(self.categories) == 2 else self.categories
        return [f"{self.name}={category}" for category in coded] or [self.name]


@dataclass(frozen=True)
class Bus:
    """A column of bits that were run together, and became `width` columns from `position` on."""

    name: str
    position: int
    width: int


def spans_of(buses: Sequence[Bus], width: int) -> list[range]:
    """For each column of a file, the columns that it became."""
    later_bits = {at for bus in buses for at in range(bus.position + 1, bus.position + bus.width)}
    starts = [at for at in range(width + 1) if at not in later_bits]
    return list(starmap(range, pairwise(starts)))


@dataclass(frozen=True)
class Layout:
    """The table that a dataset came from, so that another like it is read the same way."""

    columns: tuple[Column, ...]
    width: int
    named: bool
    label: Column | None = None
    first_index: int | None = None  # of a sparse file, which leaves out its zeros
    outputs: tuple[Column, ...] = ()  # a circuit's, in the place of the label
    row_names: tuple[int, ...] = ()  # the columns that only count or name the rows
    buses: tuple[Bus, ...] = ()
    decimal: DecimalMark | None = None  # where the file or the user settled it
    point_is_guessed: bool = False  # nothing settled it, and 1.250 was taken for a fraction
    missing_words: tuple[str, ...] | None = None  # where they are not the usual ones
    dont_cares: bool = False
    index_is_stated: bool = False  # `first_index` came from the user, and is no guess


@dataclass(frozen=True)
class Schema:
    """A dataset without its rows. Names that nobody gave are made when they are first read."""

    __pydantic_config__ = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    feature_count: int
    output_count: int
    labels: Labels
    feature_names: tuple[str, ...] | None = None
    output_names: tuple[str, ...] | None = None
    layout: Layout | None = None
    missing: Missing | None = None
    fill: tuple[float, ...] | None = None  # for each feature, what stands for a missing cell
    is_logic: bool = False  # the rows specify a circuit, and are no sample of observations

    @cached_property
    def features(self) -> tuple[str, ...]:
        if self.feature_names:
            return self.feature_names
        if self.layout:
            return tuple(name for column in self.layout.columns for name in column.features)
        return tuple(f"x{position}" for position in range(self.feature_count))

    @cached_property
    def outputs(self) -> tuple[str, ...]:
        kind, values = self.labels.kind, self.labels.values
        if self.output_names:
            return self.output_names
        if kind == "circuit":
            return tuple(f"y{position}" for position in range(self.output_count))
        if kind == "classes":
            return tuple(map(str, values))
        if values != (0, 1):
            return (str(values[1]),)
        layout = self.layout
        return (layout.label.name if layout and layout.named and layout.label else "y",)

    @cached_property
    def table_layout(self) -> Layout:
        """The layout, or for plain arrays that of a table with one column for each feature."""
        columns = (Column(name, position) for position, name in enumerate(self.features))
        return self.layout or Layout(tuple(columns), self.feature_count, bool(self.feature_names))

    def checked(self) -> Schema:
        """This schema, if its parts fit together."""
        labels, layout = self.labels, self.layout
        _check_names("features", self.feature_names, self.feature_count)
        _check_names("outputs", self.output_names, self.output_count)
        texts = [value for value in (*labels.values, *labels.others) if isinstance(value, str)]
        _check_names("labels", list(set(texts)), len(set(texts)))
        outputs = {"binary": 1, "classes": len(labels.values), "circuit": self.output_count}
        fits = (
            min(self.feature_count, self.output_count) > 0
            and self.output_count == outputs[labels.kind]
            and len(set(labels.values)) == len(labels.values)
            and (len(labels.values) > 2) == (labels.kind == "classes")
            and len(labels.values) > 1
            and all(abs(value) < 2**63 for value in labels.values if isinstance(value, int))
            and (self.fill is None or len(self.fill) == self.feature_count)
        )
        if layout:
            coded = [name for column in layout.columns for name in column.features]
            _check_names("features", coded, self.feature_count)
            columns = [*layout.columns, *filter(None, [layout.label]), *layout.outputs]
            _check_names("columns", [column.name for column in columns], len(columns))
            fits &= all(0 <= column.position < layout.width < 2**31 for column in columns)
            fits &= layout.first_index in (None, 0, 1)
            fits &= len(layout.outputs) in (0, self.output_count)
            fits &= set(layout.row_names).isdisjoint(column.position for column in columns)
            fits &= all(0 <= at < layout.width for at in layout.row_names)
            if layout.buses:  # only then is something made for each of the file's columns
                check_dataset_bytes(2**8 * (layout.width + sum(bus.width for bus in layout.buses)))
            fits &= all(
                0 <= b.position < b.position + b.width <= layout.width for b in layout.buses
            )
        if not fits:
            raise InputError("the schema's counts, labels and columns disagree; write it again")
        return self

    def to_json(self) -> bytes:
        """What the first format lacked is left out while unset, so that old hashes hold."""
        parts = {"labels": _stated(self.labels), "layout": self.layout and _stated(self.layout)}
        return orjson.dumps(_stated(self) | parts)

    @property
    def fits_first_format(self) -> bool:
        parts = filter(None, [self, self.labels, self.layout])
        return all(_FIRST_FORMAT.issuperset(_stated(part)) for part in parts)

    @classmethod
    def from_json(cls, text: bytes) -> Schema:
        schema: Schema = parsed_json(cls, text, "the schema")
        return schema.checked()


_FIRST_FORMAT = {
    *("feature_count", "output_count", "labels", "feature_names", "output_names"),
    *("layout", "missing", "fill"),
    *("kind", "values", "rest"),
    *("columns", "width", "named", "label", "first_index"),
}


def _stated(part: Any) -> dict[str, Any]:
    return {
        field.name: getattr(part, field.name)
        for field in fields(part)
        if field.name in _FIRST_FORMAT or getattr(part, field.name) != field.default
    }


def _check_names(what: str, names: Sequence[str] | None, count: int) -> None:
    if names is None:
        return
    if len(names) != count:
        raise InputError(f"there are {len(names):,} names for {count:,} {what}; give one for each")
    if len(set(names)) < count:
        twice = Counter(names).most_common(1)[0][0]
        raise InputError(f"two {what} are named {brief(twice)}; rename one")
    if _UNSTORABLE.search("".join(names)):
        name = next(filter(_UNSTORABLE.search, names))
        raise InputError(f"{brief(name)} among the {what} is not printable text; rename it")
