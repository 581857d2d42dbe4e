"""Write one moment of the whole install to a file, while the desk carries on."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import FileField, Model
from django.utils import timezone

from support.accounts.models import AuditEntry
from support.core.errors import Refused
from support.photos.models import Photo, StoredFile

from .archive import FORMAT, Header, writing
from .columns import for_archive, kind_of, selected
from .engines import engine, quoted, run
from .progress import Counter, Report
from .schema import Tables, applied_migrations, known_migrations, tables_at

ROWS_IN_A_LINE = 200
BLOBS_IN_A_LINE = 4


@dataclass
class Made:
    rows: int = 0
    files: int = 0
    """Those from outside the database."""
    missing: list[str] = field(default_factory=list)
    """Attachments that the storage should have, and has not."""


def make_backup(path: Path, report: Report = str) -> Made:
    """Of the database as it is, so that it can come before an upgrade's migrations."""
    known, made = known_migrations(), Made()
    with writing(path) as write, engine().snapshot():
        if not (applied := applied_migrations()):
            raise Refused("There is no install here to back up. Check SWITCHBOARD_HOME or DATABASE_URL.")
        if applied - known:
            raise Refused("The database is of a newer release of Switchboard. Back it up with that one.")
        made_at, tables = timezone.now(), tables_at(applied)
        made.rows = sum(run(f"SELECT count(*) FROM {quoted(table)}")[0][0] for table in tables)
        header = Header(
            switchboard_backup=FORMAT,
            release=version("switchboard"),
            made_at=made_at,
            database=connection.vendor,
            migrations=sorted(applied),
            rows=made.rows,
        )
        write(header.model_dump(mode="json"))
        rows, files = Counter(report, "rows", made.rows), Counter(report, "attachments")
        for model in tables.values():
            write(_heading(model))
            for batch in _batches(model):
                write(batch)
                rows.add(len(batch))
        for name in _files_elsewhere(tables):
            try:
                with default_storage.open(name) as file:
                    content = file.read()
            except FileNotFoundError:
                made.missing.append(name)
            else:
                write({"file": name, "content": b64encode(content).decode()})
                files.add()
    made.files = files.done
    if applied == known:
        # Not one that has been redacted since the snapshot, or that was still on its way in.
        made.missing = [
            name for name in made.missing if Photo.objects.filter(pk=Path(name).stem, is_sent=True)
        ]
        if not made.missing:
            audit_backup("backup.made", header)
    return made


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
