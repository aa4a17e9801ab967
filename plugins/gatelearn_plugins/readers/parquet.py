"""Parquet files."""

import io
import json

import polars as pl

from gatelearn import File, InputError, Table, reader


@reader(".parquet", ".pq", knows=lambda head: head.startswith(b"PAR1\x15"))
def parquet(file: File) -> pl.DataFrame:
    """Apache Parquet."""
    try:
        frame = pl.scan_parquet(io.BytesIO(file.data))
        kinds = frame.collect_schema()
        for name, kind in kinds.items():
            if kind.is_nested() or kind == pl.Binary:
                raise InputError(
                    f"column {name[:60]!r} holds {kind.base_type()}s; flatten or drop it"
                )
        # A small file can unpack to any size, so measure it first: by its footer, then streaming.
        rows = frame.select(pl.len()).collect().item()
        Table.check_size(rows, len(kinds))
        letters = frame.select(pl.col(pl.String).str.len_bytes().cast(pl.UInt64).sum())
        sums = letters.collect(engine="streaming")
        Table.check_size(rows, len(kinds), sum(column[0] for column in sums))
        # pandas stores its index last, where the label is looked for, but shows it first.
        pandas = json.loads(pl.read_parquet_metadata(io.BytesIO(file.data)).get("pandas", "{}"))
        index = pandas.get("index_columns", ())
        columns = sorted(frame.collect(), key=lambda column: column.name not in index)
        return pl.DataFrame(columns).select(pl.exclude(r"^__index_level_\d+__$"))
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"it is not a whole Parquet file ({cause}); write it again") from None
