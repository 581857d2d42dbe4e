"""This process's index of articles, which catches up with the database before each search."""

from array import array
from collections import defaultdict
from functools import partial

from django.db.models import Sum

from .models import Article
from .terms import weighted

BATCH = 500
_WEIGHT_BITS = 8
_MAX_WEIGHT = 2**_WEIGHT_BITS - 1


class Shelf:
    """The articles of one team, or with None those of every team. It is not safe for threads."""

    def __init__(self, team_id: int | None) -> None:
        self._articles = Article.objects.filter(team=team_id, is_hidden__in=[False])  # NOT skips the index.
        self._clear()

    def _clear(self) -> None:
        self.lengths: dict[int, int] = {}
        """By primary key."""
        self._held: dict[int, tuple[int, int]] = {}
        """Each article's stamp and slot."""
        self._slots: list[int | None] = []
        """Primary keys. An edit empties its article's slot and takes a new one, so no posting has to move."""
        self._postings: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))
        """For each term, four bytes an article: its slot and the term's weight there."""
        self._stamps: int | None = None

    def weights(self, term: str) -> dict[int, int]:
        """The term's weight in each article that has it, by primary key."""
        slots = self._slots
        return {
            pk: posting & _MAX_WEIGHT
            for posting in self._postings.get(term, ())
            if (pk := slots[posting >> _WEIGHT_BITS]) is not None
        }

    def catch_up(self) -> None:
        if self._articles.aggregate(stamps=Sum("stamp", default=0))["stamps"] == self._stamps:
            return
        self._stamps = None  # Should a query fail halfway, the next search carries on.
        current = dict(self._articles.values_list("pk", "stamp"))
        for pk in [pk for pk, (stamp, _) in self._held.items() if current.get(pk) != stamp]:
            self._slots[self._held.pop(pk)[1]] = None
            del self.lengths[pk]
        if len(self._slots) > 2 * len(self._held):
            self._clear()  # Most postings are of empty slots.
        missing = [pk for pk in current if pk not in self._held]
        for start in range(0, len(missing), BATCH):
            batch = self._articles.filter(pk__in=missing[start : start + BATCH])
            for pk, stamp, terms in batch.values_list("pk", "stamp", "terms"):
                self._add(pk, stamp, terms)
        self._stamps = sum(stamp for stamp, _ in self._held.values())

    def _add(self, pk: int, stamp: int, stored: str) -> None:
        slot, length, postings = len(self._slots), 0, self._postings
        for weight, terms in weighted(stored):
            length += weight * len(terms)
            posting = slot << _WEIGHT_BITS | min(weight, _MAX_WEIGHT)
            for term in terms:
                postings[term].append(posting)
        self._slots.append(pk)
        self._held[pk], self.lengths[pk] = (stamp, slot), length
