"""Statements that every turn runs. The ORM takes longer to build one than the database to run it."""

import inspect
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.sql import UpdateQuery

P = ParamSpec("P")
R = TypeVar("R")

_FIELDS = {
    int: models.BigIntegerField,
    str: models.TextField,
    UUID: models.UUIDField,
    datetime: models.DateTimeField,
}


class _Slot(models.Expression):
    """Stands for a value while the statement is built."""

    def __init__(self, position: int, field: Any) -> None:
        super().__init__(field)
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


def _filled(params: Sequence[Any], values: Sequence[Any], connection: Any) -> list[Any]:
    return [
        each.output_field.get_db_prep_save(values[each.position], connection)
        if isinstance(each, _Slot)
        else each
        for each in params
    ]


def prepared(build: Callable[P, "models.QuerySet[Any, R]"]) -> Callable[P, list[R]]:
    """Call `build` once, with placeholders, and from then on run its query with the arguments in their place.

    So `build` may only pass its arguments to the ORM, and whatever varies, the time included, must be one.
    They are positional, and annotated as in `_FIELDS`.
    """
    kinds = [each.annotation for each in inspect.signature(build).parameters.values()]
    slots = [_Slot(position, _FIELDS[kind]()) for position, kind in enumerate(kinds)]

    @cache
    def compiled(vendor: str) -> tuple[Any, Any, Any]:
        rows: Any = build(*slots)  # type: ignore[arg-type,call-arg]
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        return rows, compiler, compiler.as_sql()

    @wraps(build)
    def run(*values: Any) -> list[R]:
        connection = connections[DEFAULT_DB_ALIAS]
        rows, compiler, (sql, params) = compiled(connection.vendor)
        rows, query, compiler = map(_twin, (rows, rows.query, compiler))
        compiler.connection, compiler.as_sql = connection, lambda: (sql, _filled(params, values, connection))
        rows._query, query.get_compiler = query, lambda *_, **__: compiler
        return list(rows._iterable_class(rows))

    return run  # type: ignore[return-value]


def _twin(original: Any) -> Any:
    """Not `copy`, which would make a queryset fetch its rows."""
    twin = object.__new__(type(original))
    vars(twin).update(vars(original))
    return twin


def update(row: models.Model, names: tuple[str, ...], *, among: Callable[[], Any] | None = None) -> bool:
    """As `save(update_fields=names)`, without signals. Given `among`, only if it is one of those rows."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields, sql, params = _update_statement(type(row), names, among, connection.vendor)
    values = [field.pre_save(row, False) for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(sql, _filled(params, values, connection))
        return bool(cursor.rowcount)


@cache
def _update_statement(
    model: Any, names: tuple[str, ...], among: Callable[[], Any] | None, vendor: str
) -> Any:
    fields = [model._meta.pk, *map(model._meta.get_field, names)]
    key, *slots = (_Slot(position, field) for position, field in enumerate(fields))
    query = (among() if among else model._base_manager).filter(pk=key).query.chain(UpdateQuery)
    query.add_update_values(dict(zip(names, slots, strict=True)))
    return fields, *query.get_compiler(DEFAULT_DB_ALIAS).as_sql()


def insert(*rows: models.Model) -> None:
    """As `bulk_create`, for a few rows of one model."""
    if not rows:
        return
    connection = connections[DEFAULT_DB_ALIAS]
    meta: Any = rows[0]._meta
    fields, quote = (
        [each for each in meta.concrete_fields if each is not meta.auto_field],
        connection.ops.quote_name,
    )
    columns = ", ".join(quote(field.column) for field in fields)
    places = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    sql = f"INSERT INTO {quote(meta.db_table)} ({columns}) VALUES {places} RETURNING {quote(meta.pk.column)}"
    values = [
        field.get_db_prep_save(field.pre_save(row, True), connection) for row in rows for field in fields
    ]
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        # SQLite returns them in any order, but both number the rows in the order given.
        for row, (key,) in zip(rows, sorted(cursor.fetchall()), strict=True):
            row.pk, row._state.adding, row._state.db = row.pk or key, False, DEFAULT_DB_ALIAS
