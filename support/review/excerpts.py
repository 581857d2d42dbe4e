"""The lines in which a search has matched, with the matches marked."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from uuid import UUID

from django.db.models import Q

from agents_app.guardrails.folding import Span, fold, unfolded_spans
from support.conversations.models import Event

from .models import SearchText
from .search import Search
from .tokens import LETTER

MAX_LINES = 2
BEFORE, LENGTH = 40, 180

Pieces = list[tuple[str, bool]]
"""Text in order, and whether each piece is a match."""


@dataclass(frozen=True)
class Excerpt:
    seq: int
    kind: str
    author: str
    pieces: Pieces


def excerpts(search: Search, ids: Collection[UUID]) -> dict[UUID, list[Excerpt]]:
    found: dict[UUID, list[Excerpt]] = {}
    if not search.terms:
        return found
    texts = SearchText.objects.filter(pk__in=ids).values_list("pk", "folded")
    wanted = [Q(conversation=pk, seq=seq) for pk, folded in texts for seq in _best_lines(search, folded)]
    for event in Event.objects.filter(reduce(or_, wanted)).defer("data") if wanted else ():
        excerpt = Excerpt(event.seq, event.kind, event.author, marked(search, event.text.replace("**", "")))
        found.setdefault(event.conversation_id, []).append(excerpt)
    return found


def _best_lines(search: Search, folded: str) -> Iterator[int]:
    """The first line with the most terms, then one for the terms that it lacks."""
    lines, missing = folded.split("\n")[1:], set(search.terms)
    for _ in range(MAX_LINES):
        best_seq, best = 0, set[str]()
        for seq, line in enumerate(lines, 1):
            if best == missing:
                break
            if len(held := {term for term in missing if term in line and any(_spans(term, line))}) > len(
                best
            ):
                best_seq, best = seq, held
        if not best:
            return
        yield best_seq
        missing -= best


def _spans(term: str, folded: str) -> Iterator[Span]:
    """Letters match at the start of a word, or anywhere in a code."""
    pattern = re.escape(term)
    if re.fullmatch(rf"(?:(?!\d){LETTER})+", term):
        pattern = rf"(?<!{LETTER}){pattern}|(?<=\d){pattern}|{pattern}(?=[a-z_/-]*\d)"
    return (match.span() for match in re.finditer(pattern, folded))


def marked(search: Search, text: str) -> Pieces:
    """The part of the text around its first match."""

    def find(folded: str) -> list[Span]:
        return sorted(span for term in search.terms for span in _spans(term, folded))

    text = " ".join(text.split())
    folded = fold(text)
    spans = find(folded) if len(folded) == len(text) else unfolded_spans(text, find)
    at = max(0, min(spans[0][0] - BEFORE, len(text) - LENGTH)) if spans else 0
    stop = max(at + LENGTH, spans[0][1]) if spans else LENGTH
    pieces = [("…", False)] if at else []
    for start, end in spans:
        if start < stop and end > at:
            pieces += [(text[at:start], False), (text[max(at, start) : end], True)]
            at = end
    pieces.append((text[at:stop] + "…" * (len(text) > max(at, stop)), False))
    return [piece for piece in pieces if piece[0]]
