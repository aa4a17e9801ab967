"""The sparse format of LIBSVM, LIBLINEAR and SVMlight."""

import re
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

from gatelearn import File, InputError, Table, reader

_PAIR = r"^(?<index>[0-9]{1,18}):(?<value>.+)$"


def _is_sparse(head: bytes) -> bool:
    """Whether the first line that holds more than a label goes on with index:value."""
    for line in head[:4096].removeprefix(b"\xef\xbb\xbf").splitlines():
        words = line.partition(b"#")[0].split()[:3]
        if len(words) > 1 or (words and b":" in words[0]):
            pairs = [re.fullmatch(rb"(\d+|qid):[^\s:,;]*", word) for word in words]
            return all(pairs[1:] or pairs) and not re.search(rb"[;|]", words[0])
    return False


@reader(".libsvm", ".svm", ".svmlight", knows=_is_sparse)
def libsvm(
    file: File,
    *,
    index_base: Annotated[int, Field(ge=0, le=1)] | None = None,
    encoding: str | None = None,
) -> Table:
    """Sparse rows: a label, then index:value for each input that is not 0."""
    text = pl.Series(file.lines(encoding), dtype=pl.String)
    words = text.str.replace(r"#.*", "").str.extract_all(r"\S+")
    lines = np.flatnonzero(words.list.len().to_numpy()) + 1
    if not len(lines):
        raise InputError("there are no rows; give at least one")
    rows = pl.DataFrame({"word": words.gather(lines - 1)}).with_row_index("row")
    first = rows["word"].list.first()
    labels = first.set(first.str.contains(":", literal=True), None)  # rows to predict have none
    pairs = (
        rows.explode("word")
        .filter(~pl.col("row").is_first_distinct() | pl.col("word").str.contains(":"))
        .filter(~pl.col("word").str.starts_with("qid:"))
        .with_columns(pl.col("word").str.extract_groups(_PAIR).struct.unnest())
        .with_columns(digits=pl.col("value").str.extract(r"^[-+]?0*([0-9]{16,})$"))
        .cast({"index": pl.Int64, "value": pl.Float64}, strict=False)
    )
    for wrong, remedy in (
        (~pl.col("value").is_finite().fill_null(False), "write index:value with a finite number"),
        (~pl.struct("row", "index").is_first_distinct(), "give each index once in a row"),
        (pl.col("index") < (index_base or 0), "set index_base=0, or add 1 to each index"),
    ):
        for row, word in pairs.filter(wrong).select("row", "word").head(1).iter_rows():
            raise InputError(f"row {lines[row]} has {word[:60]!r}; {remedy}")
    for row, word, digits in pairs.select("row", "word", "digits").drop_nulls().iter_rows():
        if int(digits) != float(digits):
            raise InputError(
                f"row {lines[row]} has {word[:60]!r}, an integer that a float cannot hold; "
                "subtract a constant from that input"
            )
    if labels.str.contains(",", literal=True).any():
        raise InputError("a row has several labels; give each row one")
    indices = pairs["index"].to_numpy()
    first_index = int(indices.min(initial=1)) if index_base is None else index_base
    width = int(indices.max(initial=first_index)) - first_index + 1
    Table.check_size(len(lines), width)
    columns = np.zeros((width, len(lines)))
    columns[indices - first_index, pairs["row"].to_numpy()] = pairs["value"].to_numpy()
    return Table(
        [*map(pl.Series, columns), labels],
        lines=lines,
        first_index=first_index,
        index_is_stated=index_base is not None,
    )
