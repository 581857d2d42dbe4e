"""A search as it was typed, and the SQL that finds it."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from agents_app.guardrails.folding import fold

from .models import Summary
from .tokens import ANYTHING, UNSPACED, query_tokens

PROBED = 4000

_PHRASE_OR_WORD = re.compile(r'["“”「」]([^"“”「」]+)["“”「」]|([^\s"“”「」、。]+)')
# Chinese is typed with no space before a number or after a comma, and may be stored with one.
_SCRIPTS = re.compile(rf"[{UNSPACED}]+|[^{UNSPACED}]+")


@dataclass(frozen=True)
class Search:
    terms: tuple[str, ...] = ()
    """Folded. A conversation must hold them all, in any of its lines."""

    @classmethod
    def of(cls, typed: str) -> "Search":
        terms: list[str] = []
        for phrase, word in _PHRASE_OR_WORD.findall(folded := fold(typed).strip()):
            terms += [phrase.strip()] if phrase else map(_bare, _SCRIPTS.findall(word))
        # Punctuation is searched for only when there is nothing else.
        return cls(tuple(dict.fromkeys(filter(None, terms))) or tuple(folded.split()))

    def narrow(self, summaries: QuerySet[Summary]) -> QuerySet[Summary]:
        if not self.terms:
            return summaries
        condition, params = self._condition()
        if connection.vendor == "postgresql":  # As an array, so that the plan always starts at the index.
            sql = f"conversation_id = ANY(ARRAY(SELECT summary_id FROM review_searchtext WHERE {condition}))"
        else:
            sql = f"(SELECT {condition} FROM review_searchtext WHERE summary_id = conversation_id)"
        return summaries.filter(RawSQL(sql, params, BooleanField()))

    def first(self, ordered: QuerySet[Summary], limit: int) -> list[UUID]:
        """A common term fills a page within the first rows, and the index finds a rare one.

        The planner cannot tell which it has, so this tries the one and then the other.
        """
        if self.terms and connection.vendor == "postgresql" and limit < PROBED:
            rows, row_params = ordered.values("pk")[:PROBED].query.sql_with_params()
            condition, params = self._condition()
            with connection.cursor() as cursor:
                cursor.execute(
                    f"SELECT id, place FROM unnest(ARRAY({rows})) WITH ORDINALITY AS probed (id, place) "
                    f"WHERE (SELECT {condition} FROM review_searchtext WHERE summary_id = id) "
                    "ORDER BY place LIMIT %s",
                    [*row_params, *params, limit],
                )
                found = [pk for pk, _ in cursor.fetchall()]
            if len(found) == limit or not ordered[PROBED : PROBED + 1].exists():
                return found
        return list(self.narrow(ordered).values_list("pk", flat=True)[:limit])

    def _condition(self) -> tuple[str, list[Any]]:
        """Tokens find candidates, and the text confirms them."""
        tokens = list(dict.fromkeys(token for term in self.terms for token in query_tokens(term)))
        if connection.vendor == "postgresql":
            holds = "strpos(folded, %s) > 0"
            wanted = " & ".join(f"'{token}':*" for token in tokens)
            candidate, params = "tokens @@ %s::tsquery", [f"{wanted} | '{ANYTHING}'"]
        else:
            holds = "instr(folded, %s) > 0"
            wanted = " AND ".join(["instr(tokens, %s) > 0"] * len(tokens))
            candidate, params = f"({wanted} OR tokens = %s)", [f"'{token}" for token in tokens]
            params.append(f"'{ANYTHING}'")
        confirmed = " AND ".join([holds] * len(self.terms))
        if not tokens:
            return confirmed, list(self.terms)
        if tokens == list(self.terms) and connection.vendor == "postgresql":
            confirmed = f"(length(tokens) > 1 OR {confirmed})"  # They are enough, unless they are ANYTHING.
        return f"{candidate} AND {confirmed}", [*params, *self.terms]


def _bare(word: str) -> str:
    """Without the punctuation around it."""
    marks = "".join(mark for mark in word if unicodedata.category(mark).startswith("P"))
    return word.strip(marks)
