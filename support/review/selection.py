"""The conversations that a filter has chosen, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from support.core.errors import Refused

from .models import NEWEST_FIRST, SUSPECT_FIRST, UNREVIEWED, Summary
from .search import Search

IDS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Selection:
    summaries: QuerySet[Summary]
    search: Search
    order: tuple[str, ...] = NEWEST_FIRST

    def as_queue(self) -> "Selection":
        return replace(self, summaries=self.summaries.filter(UNREVIEWED), order=SUSPECT_FIRST)

    def first(self, limit: int, after: UUID | None = None) -> list[UUID]:
        """Going by the last row seen, the last page costs what the first does, and none repeats a row."""
        ordered = self.summaries.order_by(*self.order)
        return self.search.first(ordered.filter(self._following(after)) if after else ordered, limit)

    def count(self) -> int:
        return self.search.narrow(self.summaries).count()

    def __iter__(self) -> Iterator[UUID]:
        ids = self.first(IDS_AT_ONCE)
        yield from ids
        while len(ids) == IDS_AT_ONCE:
            yield from (ids := self.first(IDS_AT_ONCE, ids[-1]))

    def _following(self, after: UUID) -> Q:
        names = [name.removeprefix("-") for name in self.order]
        if (last := Summary.objects.filter(pk=after).values(*names).first()) is None:
            raise Refused(_("The conversation that this page follows is gone. Start from the first page."))
        following = Q(conversation_id__lt=after)
        for name in reversed(names[:-1]):
            following = Q(**{f"{name}__lte": last[name]}) & (Q(**{f"{name}__lt": last[name]}) | following)
        return following
