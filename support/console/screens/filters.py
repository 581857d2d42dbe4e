from typing import Any

from django import forms
from django.db.models import Q
from django.http import QueryDict
from django.utils.functional import cached_property
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Team
from support.conversations.models import Conversation, Customer, Priority, Tag
from support.identity.claims import orders_numbered

MAX_PAGE = 200
TAGS_OFFERED = 200


class Filters(forms.Form):
    """What narrows the inbox, as its address holds it. A value that makes no sense narrows nothing."""

    q = forms.CharField(required=False)
    priority = forms.TypedChoiceField(
        choices=[("", _("Any priority")), *Priority.choices],
        coerce=int,
        empty_value=None,
        required=False,
        widget=forms.Select({"aria-label": _("By priority")}),
    )
    tag = forms.IntegerField(min_value=1, max_value=2**31, required=False)
    team = forms.IntegerField(min_value=1, max_value=2**31, required=False)
    page = forms.IntegerField(min_value=1, max_value=MAX_PAGE, required=False)

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query)
        self.is_valid()
        self.chosen = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        self.page_number: int = self.chosen.pop("page", 1)

    @property
    def condition(self) -> Q:
        condition = Q(**{name: self.chosen[name] for name in ("priority", "team") if name in self.chosen})
        if tag := self.chosen.get("tag"):
            condition &= Q(pk__in=Conversation.tags.through.objects.filter(tag=tag).values("conversation"))
        if words := self.chosen.get("q", "")[:200]:
            named = Q(name__icontains=words) | Q(email__icontains=words) | Q(external_id=words)
            named |= Q(pk__in=orders_numbered(words).values("customer"))
            condition &= Q(customer__in=Customer.objects.filter(named))
        return condition

    def _query(self, page: int) -> str:
        return "?" + urlencode(self.chosen | ({"page": page} if page > 1 else {}))

    def links(self) -> dict[str, str]:
        pages = {
            "first": 1,
            "here": self.page_number,
            "previous": self.page_number - 1,
            "next": self.page_number + 1,
        }
        return {name: self._query(page).rstrip("?") for name, page in pages.items()}

    def is_at_the_last_page(self) -> bool:
        return self.page_number == MAX_PAGE

    @cached_property
    def tags(self) -> Any:
        return Tag.objects.all()[:TAGS_OFFERED]

    def teams(self) -> Any:
        return Team.objects.filter(live_release__isnull=False).order_by("pk")
