"""Make an empty install into the one that a backup holds. It is one transaction, migrations included."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from cryptography.fernet import InvalidToken
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection

from agents_app.definitions.models import Team
from agents_app.definitions.secrets import decrypt, secret_fields
from support.accounts.models import AuditEntry
from support.conversations.models import Customer
from support.core.errors import Refused
from support.knowledge.models import Article
from support.login.access import who_has_access
from support.photos.storage import StorageDown, bucket_storage

from .aftermath import Restored, hold_what_may_have_happened
from .archive import Header, damaged, read_header, records, too_new, verify
from .engines import engine
from .loading import Loader, has_rows
from .making import audit_backup
from .progress import Report
from .schema import applied_migrations, known_migrations, migrate_to, migration_graph, tables_at

_SIGNS_OF_USE = (User, Customer, Team, Article, AuditEntry)
"""Whatever else people store hangs on one of these, or needs an account to enter."""


def check_backup(path: Path) -> Header:
    header, graph = read_header(path), migration_graph()
    verify(path)
    if not (recorded := set(header.migrations)) <= set(graph.nodes):
        raise too_new()
    if not recorded or any(
        each.key not in recorded for key in recorded for each in graph.node_map[key].parents
    ):
        raise damaged("its list of migrations has a gap")
    return header


def restore_backup(path: Path, report: Report = str) -> Restored:
    _check_unused()  # Before the slow parts, and again under the lock.
    report("Checking the backup…")
    header = check_backup(path)
    loader = Loader(islice(records(path), 1, None), report)
    try:
        with engine().exclusively():
            _check_unused()
            report("Preparing the database…")
            migrate_to(header.migrations)
            loader.load_tables(tables_at(header.migrations), header.rows)
            if set(header.migrations) != (known := known_migrations()):
                report("Bringing it up to this release…")
                migrate_to(known)
            ContentType.objects.clear_cache()
            emit_post_migrate_signal(0, False, connection.alias)  # For this release's permissions and roles.
            loader.load_files()
            held = hold_what_may_have_happened(header.made_at)
            audit_backup("backup.restored", header)
            mended, unopened = loader.converting.mended, list(_unopened_secrets())
            return Restored(header, *held, mended, who_has_access(), unopened)
    except BaseException:
        ContentType.objects.clear_cache()
        _take_back(loader.added_files)
        raise


def _check_unused() -> None:
    existing = connection.introspection.table_names()
    if applied_migrations() - known_migrations() or any(
        model._meta.db_table in existing and has_rows(model._meta.db_table) for model in _SIGNS_OF_USE
    ):
        raise Refused(
            "This install already holds data, which a restore never replaces. "
            "Point SWITCHBOARD_HOME at a new folder, or DATABASE_URL at an empty database."
        )


def _take_back(names: list[str]) -> None:
    if storage := bucket_storage():
        with suppress(StorageDown):
            for name in names:
                storage.delete_from_bucket(name)


def _unopened_secrets() -> Iterator[str]:
    for field in secret_fields():
        for row in field.model._base_manager.all():
            try:
                decrypt(getattr(row, field.attname))
            except InvalidToken:
                yield f"{row._meta.verbose_name} “{row}”"
