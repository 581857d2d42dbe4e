"""Values in one form for both databases, which is the one that SQLite stores. No model object is made."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import Field

Row = list[Any]

_FROM_POSTGRESQL = {
    "DateTimeField": "replace(to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '')",
    "DateField": "to_char({}, 'YYYY-MM-DD')",
    "TimeField": "replace(to_char({}, 'HH24:MI:SS.US'), '.000000', '')",
    "UUIDField": "replace({}::text, '-', '')",
    "GenericIPAddressField": "host({})",
    # JSON stays text, so that its null differs from SQL's. A TextField may be a tsvector.
    **dict.fromkeys(("DecimalField", "JSONField", "TextField"), "{}::text"),
}
_TEXT = ("CharField", "TextField", "SlugField", "FileField")
_NUMBERS = ("IntegerField", "AutoField", "FloatField", "BooleanField")
# A backslash and a whole surrogate pair are matched only so that they are passed over.
_BAD_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\u0000|\\ud[89a-f]..)", re.IGNORECASE)


def kind_of(field: Field) -> str:
    return kind_of(field.target_field) if field.is_relation else field.get_internal_type()  # type: ignore[attr-defined]


def is_known(field: Field) -> bool:
    kind = kind_of(field)
    return kind in (*_FROM_POSTGRESQL, *_TEXT, "BinaryField") or kind.endswith(_NUMBERS)


def selected(field: Field) -> str:
    column, kind = connection.ops.quote_name(str(field.column)), kind_of(field)
    if kind not in _FROM_POSTGRESQL:
        return column
    return (_FROM_POSTGRESQL[kind] if connection.vendor == "postgresql" else "CAST({} AS TEXT)").format(
        column
    )


def for_archive(fields: Sequence[Field], rows: list[Any]) -> list[Any]:
    for index, field in enumerate(fields):
        if kind_of(field) == "BinaryField":
            rows = _convert(list(map(list, rows)), index, lambda value: b64encode(value).decode())
    return rows


@dataclass
class ForDatabase:
    mended: int = 0
    """Values with a NUL or half a surrogate pair, which PostgreSQL cannot hold. Each becomes U+FFFD."""

    def __call__(self, fields: Sequence[Field], rows: list[Row]) -> list[Row]:
        for index, kind in enumerate(map(kind_of, fields)):
            if kind == "BinaryField":
                _convert(rows, index, b64decode)
            elif connection.vendor == "postgresql" and kind in (*_TEXT, "JSONField"):
                _convert(rows, index, self._json if kind == "JSONField" else self._text)
        return rows

    def _text(self, text: str) -> str:
        if "\0" not in text:
            return text
        self.mended += 1
        return text.replace("\0", "\ufffd")

    def _json(self, text: str) -> str:
        if "\\u" not in text:
            return text
        mended = _BAD_ESCAPE.sub(lambda match: "\ufffd" if match[1] else match[0], text)
        self.mended += mended != text
        return mended


def _convert(rows: list[Row], index: int, convert: Callable[[Any], Any]) -> list[Row]:
    for row in rows:
        if row[index] is not None:
            row[index] = convert(row[index])
    return rows
