"""What a backup and a restore do differently on SQLite and on PostgreSQL."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

from django.db import connection, transaction

from .columns import Row


def quoted(*names: str) -> str:
    return ", ".join(map(connection.ops.quote_name, names))


def run(sql: str, *parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else []


class Engine(Protocol):
    def snapshot(self) -> AbstractContextManager[None]:
        """Every read sees the same moment, and no writer waits."""

    def exclusively(self) -> AbstractContextManager[None]:
        """One transaction, which can also migrate, and beside which nobody writes."""

    def unindexed(self, tables: Collection[str]) -> AbstractContextManager[None]:
        """Indexes are built and foreign keys checked at the end, which is several times as quick."""

    def insert(self, table: str, columns: Sequence[str], batches: Iterable[list[Row]]) -> None: ...

    def last_id(self, table: str, column: str) -> int:
        """The highest that was ever given out. The audit log may name a row that is gone."""

    def set_last_id(self, table: str, column: str, value: int) -> None: ...


def engine() -> Engine:
    return _SQLite() if connection.vendor == "sqlite" else _PostgreSQL()


class _SQLite:
    @contextmanager
    def snapshot(self) -> Iterator[None]:
        run("BEGIN DEFERRED")  # `atomic` would take the write lock.
        try:
            yield
        finally:
            connection.connection.rollback()

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        # Django's schema editor needs foreign keys off, and that cannot be changed within a transaction.
        with connection.constraint_checks_disabled(), transaction.atomic():
            yield
        run("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def unindexed(self, tables: Collection[str]) -> Iterator[None]:
        indexes = run("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL")
        for name, _ in indexes:
            run(f"DROP INDEX {quoted(name)}")
        yield
        for _, sql in indexes:
            run(sql)
        connection.check_constraints()

    def insert(self, table: str, columns: Sequence[str], batches: Iterable[list[Row]]) -> None:
        sql = f"INSERT INTO {quoted(table)} ({quoted(*columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
        with connection.cursor() as cursor:
            for rows in batches:
                cursor.executemany(sql, rows)

    def last_id(self, table: str, column: str) -> int:
        return int(run("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", table)[0][0] or 0)

    def set_last_id(self, table: str, column: str, value: int) -> None:
        run("DELETE FROM sqlite_sequence WHERE name = %s", table)
        run("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", table, value)


class _PostgreSQL:
    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with transaction.atomic():
            run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            self._take_its_time()
            yield

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        with transaction.atomic():
            self._take_its_time()
            if tables := connection.introspection.django_table_names(only_existing=True):
                run(f"LOCK TABLE {quoted(*sorted(tables))}")
            yield

    def _take_its_time(self) -> None:
        run("SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0")

    @contextmanager
    def unindexed(self, tables: Collection[str]) -> Iterator[None]:
        names = list(map(quoted, tables))
        keys = run(
            "SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint "
            "WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])",
            names,
        )
        for table, name, _ in keys:
            run(f"ALTER TABLE {table} DROP CONSTRAINT {quoted(name)}")
        indexes = run(
            "SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = "
            "ANY(%s::regclass[]) AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)",
            names,
        )
        for name, _ in indexes:
            run(f"DROP INDEX {name}")
        yield
        for _, sql in indexes:
            run(sql)
        run(f"ANALYZE {', '.join(names)}")
        for table, name, definition in keys:
            run(f"ALTER TABLE {table} ADD CONSTRAINT {quoted(name)} {definition}")

    def insert(self, table: str, columns: Sequence[str], batches: Iterable[list[Row]]) -> None:
        sql = f"COPY {quoted(table)} ({quoted(*columns)}) FROM STDIN"
        with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(sql) as copy:
            for rows in batches:
                for row in rows:
                    copy.write_row(row)

    def last_id(self, table: str, column: str) -> int:
        sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
        return int(run(sql, quoted(table), column)[0][0] or 0)

    def set_last_id(self, table: str, column: str, value: int) -> None:
        # `setval` would outlast a rollback.
        run(f"ALTER TABLE {quoted(table)} ALTER COLUMN {quoted(column)} RESTART WITH {value + 1:d}")
        if value:
            run("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", quoted(table), column, value)
