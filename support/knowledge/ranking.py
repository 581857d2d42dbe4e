"""Order articles by BM25."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from math import log

from .query import Query
from .shelf import Shelf

SATURATION = 2.0
"""BM25's k1."""
LENGTH_PENALTY = 0.75
"""BM25's b."""
CANDIDATES = 50


def rarity(having: int, among: int) -> float:
    return log(1 + (among - having + 0.5) / (having + 0.5))


def rank(query: Query, shelves: Sequence[Shelf]) -> list[int]:
    """The primary keys of the best articles that meet the query, best first."""
    lengths: dict[int, int] = {}
    weights: dict[str, dict[int, int]] = {term: {} for term in query.terms}
    for shelf in shelves:
        lengths |= shelf.lengths
        for term in query.terms:
            weights[term] |= shelf.weights(term)
    if not any(weights.values()):
        return []
    fixed = SATURATION * (1 - LENGTH_PENALTY)
    per_term = SATURATION * LENGTH_PENALTY * len(lengths) / sum(lengths.values())
    scores: defaultdict[int, float] = defaultdict(float)
    for found in weights.values():
        worth = rarity(len(found), len(lengths))
        for pk, weight in found.items():
            scores[pk] += worth * weight / (weight + fixed + per_term * lengths[pk])
    # Ties go to the older article, so that every process gives the same answer.
    best = nlargest(CANDIDATES, sorted(scores), key=scores.__getitem__)
    return [pk for pk in best if query.is_met_by({term: found.get(pk, 0) for term, found in weights.items()})]
