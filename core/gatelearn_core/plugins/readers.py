"""The contract of a reader plugin."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief

HEAD_BYTES = 2**16


@dataclass(frozen=True)
class File:
    """A file's name and content. A reader gets no path, so it has nothing to open."""

    name: str
    data: bytes

    @property
    def head(self) -> bytes:
        """The first bytes, to tell the format by."""
        return self.data[:HEAD_BYTES]

    def text(self, encoding: str | None = None) -> str:
        """The content as UTF-8, or as its byte-order mark says, unless `encoding` is given."""
        try:
            return self.data.decode(encoding or json.detect_encoding(self.data))
        except LookupError:
            raise InputError(f"unknown encoding {brief(encoding)}; try cp1252") from None
        except UnicodeError:
            raise InputError(
                f"it is not {encoding or 'UTF-8'} text; unpack it, save it as UTF-8 CSV or xlsx, "
                'or name its encoding, as in encoding="cp1252"',
                field="encoding",
            ) from None

    def lines(self, encoding: str | None = None) -> list[str]:
        """The text's lines as an editor counts them, which `splitlines` does not."""
        text = self.text(encoding).removesuffix("\x1a")  # how DOS ended a file
        return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


@dataclass(frozen=True, eq=False)
class Reader:
    """A file format.

    `read(file)` returns a data frame, a `Table` or a `Dataset`. Its docstring describes the format,
    and its keyword-only parameters are options of `load`, checked by their annotations. A file goes
    to the reader that has its suffix, or else to the one that `knows` its first bytes, or else to
    the `fallback`.
    """

    read: Callable[..., Any]
    _: KW_ONLY
    suffixes: Sequence[str] = ()
    knows: Callable[[bytes], object] | None = None
    fallback: bool = False

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.read) or "").partition("\n")[0]

    @property
    def options(self) -> dict[str, Any]:
        """The type of each option."""
        return {
            name: Any if each.annotation is each.empty else each.annotation
            for name, each in inspect.signature(self.read, eval_str=True).parameters.items()
            if each.kind is each.KEYWORD_ONLY and name != "expected"
        }

    def has_suffix_of(self, file: File) -> bool:
        suffixes = [self.suffixes] if isinstance(self.suffixes, str) else self.suffixes
        return file.name.lower().endswith(tuple(suffix.lower() for suffix in suffixes))


def reader(
    *suffixes: str, knows: Callable[[bytes], object] | None = None, fallback: bool = False
) -> Callable[[Callable[..., Any]], Reader]:
    """Makes a `Reader` of the function that it decorates."""
    return partial(Reader, suffixes=suffixes, knows=knows, fallback=fallback)
