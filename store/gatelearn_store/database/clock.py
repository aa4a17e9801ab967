"""The database's clock. Leases use no other, since workers' clocks may differ."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from gatelearn_store.database.tables import Moment


class Seconds(FunctionElement[float]):
    """Now, in seconds since 1970."""

    type = sa.Double()
    inherit_cache = True
    spellings = (
        ("postgresql", "date_part('epoch', clock_timestamp())"),
        ("sqlite", "((julianday('now') - 2440587.5) * 86400.0)"),
    )


class Now(FunctionElement[Any]):
    """Now, as a timestamp."""

    type = Moment
    inherit_cache = True
    spellings = (
        ("postgresql", "clock_timestamp()"),
        ("sqlite", "strftime('%Y-%m-%d %H:%M:%f', 'now')"),
    )


@compiles(Seconds)
@compiles(Now)
def _spell(element: Seconds | Now, compiler: Any, **_: Any) -> str:
    return dict(element.spellings)[compiler.dialect.name]
