"""Insert or update many rows in one statement.

`bulk_create` would do, but it spends most of its time in Python, and on SQLite every chat waits meanwhile.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model


def upsert(
    model: type[Model], rows: Sequence[Mapping[str, Any]], *, key: str, update: Collection[str]
) -> None:
    """Rows map columns to checked values. Where `key` is taken, only the `update` columns are written."""
    quote = connection.ops.quote_name
    blank = model()
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    defaults = {field.attname: field.pre_save(blank, add=True) for field in fields}
    table, columns = quote(model._meta.db_table), ", ".join(map(quote, defaults))
    parameters: list[Any]
    if connection.vendor == "postgresql":
        # One parameter, since psycopg is slow to fill in thousands.
        source = f"SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s)"
        parameters = [json.dumps([{**defaults, **row} for row in rows], default=str)]
    else:
        source = "VALUES " + ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
        values = (row.get(name, default) for row in rows for name, default in defaults.items())
        parameters = [value if isinstance(value, str | int) else _for_sqlite(value) for value in values]
    assignments = ", ".join(f"{name} = excluded.{name}" for name in map(quote, update))
    action = f"UPDATE SET {assignments}" if update else "NOTHING"
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({columns}) {source} ON CONFLICT ({quote(key)}) DO {action}", parameters
        )


def _for_sqlite(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, dict) else connection.ops.adapt_unknown_value(value)
