"""What a search asks for, and whether an article has enough of it to be worth showing."""

from collections.abc import Mapping
from dataclasses import dataclass

from agents_app.guardrails.folding import fold

from .filler import CHINESE_FILLER, CHINESE_PARTICLES
from .terms import TITLE_WEIGHT, chinese_runs, pairs, stems

MAX_QUERY_CHARACTERS = 500
WORDS_PER_CHARACTER = 0.5
PROMINENT = 1.5
"""What a word counts for if it is in the title or the keywords, or often in the body."""
ENOUGH_SHARE = 0.5
ENOUGH_WORDS = 3.0
"""An article needs that share of a query's words or this many, whichever is less."""


@dataclass(frozen=True)
class Part:
    """An English word or a Chinese character of the query."""

    size: float
    """In words."""
    terms: tuple[str, ...]
    """Any of these finds it."""


class Query:
    def __init__(self, text: str) -> None:
        folded = fold(text[:MAX_QUERY_CHARACTERS])
        self._parts = [Part(1, (stem,)) for stem in dict.fromkeys(stems(folded))]
        for run in dict.fromkeys(chinese_runs(CHINESE_FILLER.sub(" ", folded))):
            self._parts += _characters(run)
        self.terms = sorted({term for part in self._parts for term in part.terms})
        self._enough = min(ENOUGH_WORDS, ENOUGH_SHARE * sum(part.size for part in self._parts))

    def is_met_by(self, weights: Mapping[str, int]) -> bool:
        """`weights` says how often an article has each term.

        Scores cannot tell this: they depend on the other articles, and mean little when those are few.
        """
        found = 0.0
        for part in self._parts:
            if weight := max(weights[term] for term in part.terms):
                found += part.size * (PROMINENT if weight >= TITLE_WEIGHT else 1)
        return found >= self._enough


def _characters(run: str) -> list[Part]:
    found = list(pairs(run))
    meant = [place for place, character in enumerate(run) if character not in CHINESE_PARTICLES]
    if len(meant) == 1:
        return [Part(WORDS_PER_CHARACTER, (run[meant[0]], *found))]
    return [Part(WORDS_PER_CHARACTER, tuple(found[max(0, place - 1) : place + 1])) for place in meant]
