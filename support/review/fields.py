"""Columns that hold several values, and that both databases can search."""

from collections.abc import Iterable
from typing import Any

from django.db import models


def _joined(values: Iterable[object]) -> str:
    return f" {' '.join(map(str, values))} "


class WordsField(models.Field):
    """A list of strings without spaces. `field__has=[…]` finds those that have these, one after another."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return self.to_python(value)

    def to_python(self, value: Any) -> Any:
        return value.split() if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else _joined(value)

    def value_to_string(self, obj: models.Model) -> str:
        return _joined(getattr(obj, self.attname))


@WordsField.register_lookup
class Has(models.Lookup):
    lookup_name = "has"

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        column, params = self.process_lhs(compiler, connection)
        find = "strpos" if connection.vendor == "postgresql" else "instr"
        return f"{find}({column}, %s) > 0", [*params, self.rhs]


class TokensField(models.TextField):
    """Tokens, each in single quotes. PostgreSQL reads that as a tsvector, which it can index."""

    def db_type(self, connection: Any) -> str:
        return "tsvector" if connection.vendor == "postgresql" else "text"
