"""Put a backup's rows and files in place. Every name in it is checked before it is used."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError
from django.db.models import Model

from support.core.errors import Refused

from .archive import damaged
from .columns import ForDatabase, Row
from .engines import engine, quoted, run
from .progress import Counter, Report
from .schema import Tables

_FILE_NAME = re.compile(r"([\w-]{1,60}/){1,3}[\w-]{1,60}\.\w{1,8}", re.ASCII)


class Loader:
    def __init__(self, records: Iterator[Any], report: Report) -> None:
        self._records, self._report = records, report
        self._next = next(records, None)
        self.converting = ForDatabase()
        self.added_files: list[str] = []

    def load_tables(self, tables: Tables, total: int) -> None:
        due, counter = dict(tables), Counter(self._report, "rows", total)
        with _explained(), engine().unindexed(tables):
            while isinstance(self._next, dict) and "table" in self._next:
                heading = self._take()
                if (model := due.pop(heading["table"], None)) is None:
                    raise damaged("it has a table that its migrations do not make")
                with _explained(model._meta.db_table):
                    self._load_table(model, heading, counter)
            if due or counter.done != total:
                raise damaged("it lacks rows or tables")
            self._report("Building indexes…")

    def _load_table(self, model: type[Model], heading: dict[str, Any], counter: Counter) -> None:
        table, known = model._meta.db_table, {str(each.column): each for each in model._meta.concrete_fields}
        if sorted(columns := heading["columns"]) != sorted(known):
            raise damaged(f"the columns of {table} are not those that its migrations make")
        fields = [known[column] for column in columns]

        def batches() -> Iterator[list[Row]]:
            while isinstance(self._next, list):
                counter.add(len(self._next))
                yield self.converting(fields, self._take())

        if has_rows(table):  # Such as roles, which a new install makes for itself.
            run(f"DELETE FROM {quoted(table)}")
        engine().insert(table, columns, batches())
        if counted := model._meta.auto_field:
            highest = run(f"SELECT max({quoted(column := str(counted.column))}) FROM {quoted(table)}")[0][0]
            engine().set_last_id(table, column, max(highest or 0, int(heading["last_id"])))

    def load_files(self) -> None:
        counter = Counter(self._report, "attachments")
        with _explained():
            while (record := self._take()) is not None:
                if not _FILE_NAME.fullmatch(name := record["file"]):
                    raise damaged("an attachment has a name that Switchboard never gives")
                if not default_storage.exists(name):  # The bucket may be the one that it came from.
                    self.added_files.append(name)
                    default_storage.save(name, ContentFile(b64decode(record["content"])))
                counter.add()

    def _take(self) -> Any:
        record, self._next = self._next, next(self._records, None)
        return record


def has_rows(table: str) -> bool:
    return bool(run(f"SELECT 1 FROM {quoted(table)} LIMIT 1"))


@contextmanager
def _explained(what: str = "the backup") -> Iterator[None]:
    try:
        yield
    except (DataError, IntegrityError) as error:
        cause = str(error).splitlines()[0]  # The next lines quote the row.
        raise Refused(f"This database does not take {what}: {cause}") from None
    except (LookupError, TypeError, ValueError):
        raise damaged("a line is not in the right form") from None
