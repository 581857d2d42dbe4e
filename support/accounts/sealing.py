"""Triggers that let the audit log only grow, whoever writes to the database.

SQLite drops a table's triggers when a migration rebuilds it, so such a migration must `seal` again.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

_TABLE = "accounts_auditentry"
_REFUSAL = "The audit log cannot be changed."
_SQLITE_TRIGGERS = {
    "audit_no_update": f"BEFORE UPDATE ON {_TABLE}",
    "audit_no_delete": f"BEFORE DELETE ON {_TABLE}",
    # INSERT OR REPLACE deletes a row without firing the trigger above.
    "audit_no_replace": f"BEFORE INSERT ON {_TABLE} WHEN EXISTS (SELECT 1 FROM {_TABLE} WHERE id = NEW.id)",
}
_SEAL = {
    "sqlite": [
        f"CREATE TRIGGER {name} {when} BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
        for name, when in _SQLITE_TRIGGERS.items()
    ],
    "postgresql": [
        f"""CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP = 'TRUNCATE' AND NOT EXISTS (SELECT 1 FROM {_TABLE}) THEN RETURN NULL; END IF;
            RAISE integrity_constraint_violation USING MESSAGE = '{_REFUSAL}';
        END $$""",
        f"CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE ON {_TABLE} "
        "FOR EACH ROW EXECUTE FUNCTION audit_refuse()",
        f"CREATE TRIGGER audit_no_truncate BEFORE TRUNCATE ON {_TABLE} EXECUTE FUNCTION audit_refuse()",
    ],
}
_UNSEAL = {
    "sqlite": [f"DROP TRIGGER IF EXISTS {name}" for name in _SQLITE_TRIGGERS],
    "postgresql": ["DROP FUNCTION IF EXISTS audit_refuse CASCADE"],
}


def seal(database: BaseDatabaseWrapper) -> None:
    unseal(database)
    _run(database, _SEAL)


def unseal(database: BaseDatabaseWrapper) -> None:
    _run(database, _UNSEAL)


def _run(database: BaseDatabaseWrapper, statements: dict[str, list[str]]) -> None:
    with database.cursor() as cursor:
        for statement in statements[database.vendor]:
            cursor.execute(statement)


@contextmanager
def unsealed() -> Iterator[None]:
    """For emptying a whole install. It is one transaction, so nobody else ever meets the log open."""
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT 1 FROM {_TABLE} LIMIT 1")
            has_entries = cursor.fetchone()
        if has_entries:
            unseal(connection)
        yield
        if has_entries:
            seal(connection)
