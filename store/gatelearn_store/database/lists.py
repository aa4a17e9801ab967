"""Lists as one JSON parameter, so that one prepared statement serves any number of items."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement


class _Among(FunctionElement[Any]):
    inherit_cache = True


def among(column: sa.ColumnElement[Any], parameter: str) -> sa.ColumnElement[bool]:
    """Whether the column's value is in the list that is given as `parameter`."""
    return _Among(column, sa.bindparam(parameter, type_=sa.JSON)).as_comparison(1, 2)


@compiles(_Among)
def _spell(element: _Among, compiler: Any, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    kind = element.clauses.clauses[0].type.compile(compiler.dialect)
    return f"{column} = ANY(ARRAY(SELECT CAST(json_array_elements_text({values}) AS {kind})))"


def inserting(insert: Any, is_sqlite: bool, names: list[str], **fixed: Any) -> Any:
    """An INSERT of the dicts in the parameter `rows`, which have these names.

    `fixed` has the values of the other columns. A binary column is given as text.
    """
    rows, columns = sa.bindparam("rows", type_=sa.JSON), insert.table.c
    is_binary = {name: isinstance(columns[name].type, sa.LargeBinary) for name in names}
    values: list[Any]
    if is_sqlite:
        row = sa.func.json_each(rows).table_valued("value").c.value
        values = [sa.func.json_extract(row, f"$.{name}") for name in names]
        values = [
            sa.cast(value, sa.LargeBinary) if is_binary[name] else value
            for name, value in zip(names, values, strict=True)
        ]
    else:
        typed = (sa.column(n, sa.Text if is_binary[n] else columns[n].type) for n in names)
        table = sa.func.json_to_recordset(rows).table_valued(*typed).render_derived(with_types=True)
        values = [
            sa.func.convert_to(value, "UTF8") if is_binary[value.name] else value
            for value in table.c
        ]
    values += [
        each if isinstance(each, sa.ColumnElement) else sa.literal(each) for each in fixed.values()
    ]
    # Without a WHERE, SQLite cannot parse an ON CONFLICT after a SELECT.
    return insert.from_select([*names, *fixed], sa.select(*values).where(sa.true()))
