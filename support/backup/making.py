"""Write one moment of the whole install to a file, while the desk carries on."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.db.models import FileField, Model
from django.utils import timezone

from support.accounts.models import AuditEntry
from support.core.errors import Refused
from support.photos.models import Photo, StoredFile

from .archive import FORMAT, Header, Write, writing
from .columns import for_archive, kind_of, selected
from .engines import engine, quoted, run
from .progress import Counter, Report
from .schema import Tables, applied_migrations, known_migrations, tables_at

ROWS_IN_A_LINE = 200
BLOBS_IN_A_LINE = 4


@dataclass
class Made:
    rows: int
    files: int
    """Those from outside the database."""
    missing: list[str]
    """Attachments that the storage should have, and has not."""


def make_backup(path: Path, report: Report = str) -> Made:
    """Of the database as it is, so that it can come before an upgrade's migrations."""
    with writing(path) as write:
        with engine().snapshot():
            header, tables = _describe()
            write(header.model_dump(mode="json"))
            _write_rows(write, tables, Counter(report, "rows", header.rows))
            files = Counter(report, "attachments")
            missing = _write_files(write, tables, files)
        if is_current := set(header.migrations) == known_migrations():
            # Not one that has been redacted since the snapshot, or that was still on its way in.
            missing = [name for name in missing if Photo.objects.filter(pk=Path(name).stem, is_sent=True)]
        if missing:
            _keep_earlier(path, report)
    if is_current and not missing:
        try:
            audit_backup("backup.made", header)
        except DatabaseError:  # As on a replica. The file is whole all the same.
            report("The backup could not be entered in the audit log.")
    return Made(header.rows, files.done, missing)


def _describe() -> tuple[Header, Tables]:
    if not (applied := applied_migrations()):
        raise Refused("There is no install here to back up. Check SWITCHBOARD_HOME or DATABASE_URL.")
    if applied - known_migrations():
        raise Refused("The database is of a newer release of Switchboard. Back it up with that one.")
    made_at, tables = timezone.now(), tables_at(applied)
    return Header(
        switchboard_backup=FORMAT,
        release=version("switchboard"),
        made_at=made_at,
        database=connection.vendor,
        migrations=sorted(applied),
        rows=sum(run(f"SELECT count(*) FROM {quoted(table)}")[0][0] for table in tables),
    ), tables


def _write_rows(write: Write, tables: Tables, counter: Counter) -> None:
    for model in tables.values():
        write(_heading(model))
        for batch in _batches(model):
            write(batch)
            counter.add(len(batch))


def _write_files(write: Write, tables: Tables, counter: Counter) -> list[str]:
    """Return the names of those that cannot be found."""
    missing = []
    for name in _files_elsewhere(tables):
        try:
            with default_storage.open(name) as file:
                content = file.read()
        except FileNotFoundError:
            missing.append(name)
        else:
            write({"file": name, "content": b64encode(content).decode()})
            counter.add()
    return missing


def _keep_earlier(path: Path, report: Report) -> None:
    """It may hold the last copy of what is missing. One that has been kept already is the likelier to."""
    kept = path.with_name(f"{path.name}.earlier")
    if path.exists() and not kept.exists():
        path.rename(kept)
        report(f"The earlier backup is kept as {kept}. Delete it once a backup is whole again.")


def audit_backup(action: str, header: Header) -> None:
    details = {"made_at": header.made_at.isoformat(timespec="seconds"), "rows": header.rows}
    AuditEntry.objects.create(action=action, subject="install", details=details)


def _heading(model: type[Model]) -> dict[str, Any]:
    table, counted = model._meta.db_table, model._meta.auto_field
    last_id = engine().last_id(table, str(counted.column)) if counted else 0
    return {
        "table": table,
        "columns": [each.column for each in model._meta.concrete_fields],
        "last_id": last_id,
    }


def _batches(model: type[Model]) -> Iterator[list[Any]]:
    fields = model._meta.concrete_fields
    size = BLOBS_IN_A_LINE if "BinaryField" in map(kind_of, fields) else ROWS_IN_A_LINE
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(map(selected, fields))} FROM {quoted(model._meta.db_table)}")
        while rows := cursor.fetchmany(size):
            yield for_archive(fields, rows)


def _files_elsewhere(tables: Tables) -> Iterator[str]:
    for model in tables.values():
        for name in (each.name for each in model._meta.concrete_fields if isinstance(each, FileField)):
            stored = tables[StoredFile._meta.db_table]._base_manager.values("name")
            rows = model._base_manager.exclude(**{f"{name}__in": stored})
            yield from rows.values_list(name, flat=True).iterator()
