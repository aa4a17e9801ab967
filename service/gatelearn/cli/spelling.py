"""Remedies as the command line spells them."""

import ast
import re
import shlex
from contextlib import suppress

_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\d+"""
_VALUE = rf""""[^"]*"|'[^']*'|[\w.]*\w|\[(?:(?:{_ITEM})(?:, )?+)*+\]"""


def as_options(message: str) -> str:
    """Messages spell a remedy as Python does: missing="drop" is --missing drop here."""

    def option(match: re.Match[str]) -> str:
        name, value = match[1].replace("_", "-"), match[2]
        if value.startswith("["):  # a list is a repeated option
            with suppress(ValueError, SyntaxError):
                items = ast.literal_eval(value) or [""]
                return " ".join(f"--{name} {shlex.quote(str(item))}" for item in items)
        if value in ("True", "False"):
            return f"--{name}" if value == "True" else f"--no-{name}"
        return f"--{name} " + re.sub(r'^"([\w-]+)"$', r"\1", value)

    names = "target|ignore|ignore_case|positive|missing|categorical|format|header|skip_rows"
    names += "|decimal|separator|encoding|sheet|holdout"
    names += "|keep|class_weight|learn_bias|keep_columns|unknown"
    names += "|outputs|missing_words|index_base"
    return re.sub(rf"(?<![\w'])({names})=({_VALUE})", option, message)
