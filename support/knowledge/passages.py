"""Choose the part of a long article that an agent gets."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection

from .ranking import rarity
from .terms import terms

MAX_PASSAGE_CHARACTERS = 1500
_CUT = "…"
_HEADING = re.compile(r"^#{1,6} .{1,200}$", re.MULTILINE)
# A paragraph, or of a long one as much as ends at a line, else at a sentence, else at a word.
_PIECE = re.compile(
    r"\S(?:.{0,499}?(?=\n\s*\n|\n#|\Z)|.{0,499}(?=\n)|.{0,498}(?:[.!?](?=\s)|[。！？；])|.{0,499}(?=\s)|.{499})",
    re.DOTALL,
)


def best_passage(body: str, wanted: Collection[str]) -> str:
    if len(body) <= MAX_PASSAGE_CHARACTERS:
        return body
    pieces = list(_PIECE.finditer(body))
    start = _best_start(pieces, set(wanted))
    lead = ""
    if start:
        headings = [heading for heading in _HEADING.finditer(body) if heading.start() <= start]
        if headings and start - headings[-1].start() <= MAX_PASSAGE_CHARACTERS / 3:
            start = headings[-1].start()
        elif headings:
            lead = f"{headings[-1][0]}\n\n{_CUT} "  # It may say which product or country this is about.
        else:
            lead = f"{_CUT} "
    tail = f" {_CUT}"
    limit = start + MAX_PASSAGE_CHARACTERS - len(lead) - len(tail)
    end = max((piece.end() for piece in pieces if piece.end() <= limit), default=limit)
    return lead + body[start:end].rstrip() + (tail if body[end:].strip() else "")


def _best_start(pieces: list[re.Match[str]], wanted: set[str]) -> int:
    """Where the rarest of the wanted terms come soonest, since an answer follows its question's words."""
    places = defaultdict(list)
    for piece in pieces:
        for term in sorted(wanted.intersection(terms(piece[0]))):
            places[term].append(piece.start())

    def worth(start: int) -> float:
        total = 0.0
        for found in places.values():
            if (after := bisect_left(found, start)) < len(found):
                nearness = max(0, 1 - (found[after] - start) / MAX_PASSAGE_CHARACTERS)
                total += nearness * rarity(len(found), len(pieces))
        return total

    return max(sorted({start for found in places.values() for start in found}), key=worth, default=0)
