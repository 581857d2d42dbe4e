"""The one definition of a filter: for the list, the queue, exports, the command and the API."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, time
from functools import reduce
from operator import or_
from typing import Any

from django import forms
from django.db.models import Q
from django.http import QueryDict
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Agent, Release, Team
from support.conversations.models import Conversation, Tag
from support.core.errors import Refused
from support.refunds.models import Status
from support.turns.models import Verdict

from .models import PERSON, UNREVIEWED, Outcome, Reason, Summary
from .search import Search
from .selection import Selection
from .suspicion import LOW_RATING

MAX_LENGTH = 200
MAX_TERMS = 20
_YES, _NO = pgettext_lazy("filter", "Yes"), pgettext_lazy("filter", "No")


class OneOf(forms.ChoiceField):
    """Each choice comes with the condition that it stands for, which is its cleaned value."""

    def __init__(self, label: Any, choices: Iterable[tuple[str, Any, Q]]) -> None:
        self.conditions = {value: condition for value, _label, condition in choices}
        labels = [("", pgettext_lazy("filter", "All")), *((value, text) for value, text, _q in choices)]
        super().__init__(label=label, choices=labels, required=False, help_text=", ".join(self.conditions))

    def clean(self, value: Any) -> Q | None:
        if value and value not in self.conditions:
            message = gettext("“%(value)s” is not one of %(choices)s.")
            raise forms.ValidationError(message % {"value": value[:MAX_LENGTH], "choices": self.help_text})
        return self.conditions.get(value)


def _text(label: Any, help_text: str) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False, max_length=MAX_LENGTH)


def _day(label: Any, which: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        help_text=f"the {which} day on which it may have started, as YYYY-MM-DD in UTC",
        required=False,
        input_formats=["%Y-%m-%d"],
        error_messages={"invalid": _("Write the day as in 2026-12-31.")},
        widget=forms.DateInput({"type": "date"}),
    )


def _judged(*, is_good: bool) -> Any:
    return Verdict.objects.filter(is_good=is_good).values("turn__conversation")


def _fields() -> dict[str, forms.Field]:
    """Help texts are for the command and the API."""
    statuses = [status for status in Status if status != Status.PAYING]
    return {
        "q": _text(pgettext_lazy("filter", "Search"), "words that it must all hold; quote a phrase"),
        "from": _day(pgettext_lazy("filter", "From"), "first"),
        "to": _day(pgettext_lazy("filter", "To"), "last"),
        "team": _text(_("Team"), "a team's slug"),
        "agent": _text(_("Agent"), "the slug of an agent that took part"),
        "route": _text(pgettext_lazy("filter", "Route"), f"consecutive steps, as in triage>orders>{PERSON}"),
        "release": forms.IntegerField(
            label=_("Release"), help_text="a release's number", required=False, min_value=1, max_value=10**9
        ),
        "outcome": OneOf(_("Outcome"), [(each.value, each.label, Q(outcome=each)) for each in Outcome]),
        "guardrail": OneOf(
            pgettext_lazy("suspect", "Guardrail hit"),
            [("yes", _YES, Q(guardrail_hits__gt=0)), ("no", _NO, Q(guardrail_hits=0))],
        ),
        "refund": OneOf(
            pgettext_lazy("filter", "Refund"),
            [
                ("any", _("Any refund"), ~Q(refunds=[])),
                ("none", _("No refund"), Q(refunds=[])),
                *((each.value, each.label, Q(refunds__has=[each])) for each in statuses),
            ],
        ),
        "rating": OneOf(
            pgettext_lazy("filter", "Rating"),
            [
                ("low", _("Low (1 or 2)"), Q(rating__lte=LOW_RATING)),
                *((str(score), "★" * score, Q(rating=score)) for score in range(1, 6)),
                ("any", _("Rated"), Q(rating__isnull=False)),
                ("none", _("Not rated"), Q(rating=None)),
            ],
        ),
        "tag": _text(pgettext_lazy("filter", "Tag"), "a tag's name"),
        "reason": OneOf(
            _("Suspect for"),
            [
                ("any", _("Any reason"), Q(suspicion__gt=0)),
                *((each.value, each.label, Q(reasons__has=[each])) for each in Reason),
            ],
        ),
        "marked": OneOf(
            _("A turn marked"),
            [
                ("good", pgettext_lazy("a turn", "Good"), Q(pk__in=_judged(is_good=True))),
                ("bad", pgettext_lazy("a turn", "Bad"), Q(pk__in=_judged(is_good=False))),
            ],
        ),
        "reviewed": OneOf(
            pgettext_lazy("filter", "Reviewed"), [("yes", _YES, ~UNREVIEWED), ("no", _NO, UNREVIEWED)]
        ),
    }


class Filter(forms.Form):
    """Whatever it does not understand is an error: a misspelt name must not select everything."""

    def __init__(self, data: QueryDict, *, beside: Collection[str] = ()) -> None:
        """`beside` names the parameters that are the caller's own."""
        super().__init__(data, label_suffix="")
        self.fields, self._lists = _fields(), {k: v for k, v in data.lists() if k not in beside}

    @property
    def given(self) -> dict[str, str]:
        return {name: values[-1] for name, values in self._lists.items() if values[-1].strip()}

    def selection(self) -> Selection:
        if not self.is_valid():
            faults = ((name, " ".join(map(str, errors))) for name, errors in self.errors.items())
            raise Refused(" ".join(text if name == "__all__" else f"{name}: {text}" for name, text in faults))
        conditions = [value for value in self.cleaned_data.values() if isinstance(value, Q)]
        if first := self.cleaned_data["from"]:
            conditions.append(Q(started_at__gte=datetime.combine(first, time.min, UTC)))
        if last := self.cleaned_data["to"]:
            conditions.append(Q(started_at__lte=datetime.combine(last, time.max, UTC)))
        return Selection(Summary.objects.filter(*conditions), self.cleaned_data["q"])

    def clean(self) -> None:
        for name, values in self._lists.items():
            if name not in self.fields:
                message = gettext("There is no filter “%(name)s”. The filters are %(names)s.")
                self.add_error(None, message % {"name": name[:MAX_LENGTH], "names": ", ".join(self.fields)})
            elif len(values) > 1:
                self.add_error(name, gettext("Give it only once."))
        first, last = self.cleaned_data.get("from"), self.cleaned_data.get("to")
        if first and last and first > last:
            self.add_error("to", gettext("The first day is after the last."))

    def clean_q(self) -> Search:
        search = Search.of(self.cleaned_data["q"])
        if len(search.terms) > MAX_TERMS:
            raise forms.ValidationError(gettext("Search for %(limit)s words at most.") % {"limit": MAX_TERMS})
        return search

    def clean_team(self) -> Q | None:
        if not (slug := self.cleaned_data["team"]):
            return None
        return Q(team=_existing(Team.objects.filter(slug=slug), gettext("There is no such team."))[0])

    def clean_agent(self) -> Q | None:
        return Q(agents__has=[_agent(slug)]) if (slug := self.cleaned_data["agent"]) else None

    def clean_route(self) -> Q | None:
        if not (typed := unicodedata.normalize("NFKC", self.cleaned_data["route"]).lower()):
            return None
        steps = re.findall(r"[^\s,>→]+", typed.replace("->", ">")) or [typed]
        return Q(route__has=[step if step == PERSON else _agent(step) for step in steps])

    def clean_release(self) -> Q | None:
        if (number := self.cleaned_data["release"]) is None:
            return None
        releases = Release.objects.filter(self.cleaned_data.get("team") or Q(), number=number)
        ids = _existing(releases, gettext("There is no such release."))
        return reduce(or_, (Q(releases__has=[pk]) for pk in ids))

    def clean_tag(self) -> Q | None:
        if not (name := unicodedata.normalize("NFKC", self.cleaned_data["tag"])):
            return None
        tags = Tag.objects.filter(name__in=[self.cleaned_data["tag"], name.lstrip("# ").lower()])
        tagged = Conversation.tags.through.objects.filter(
            tag__in=_existing(tags, gettext("There is no such tag."))
        )
        return Q(pk__in=tagged.values("conversation"))


def _existing(rows: Any, otherwise: str) -> list[int]:
    if not (ids := list(rows.values_list("pk", flat=True))):
        raise forms.ValidationError(otherwise)
    return ids


def _agent(slug: str) -> str:
    """One that has left its team can still be looked for."""
    if Agent.objects.filter(slug=slug).exists() or Summary.objects.filter(agents__has=[slug]).exists():
        return slug
    raise forms.ValidationError(gettext("There is no agent “%(slug)s”.") % {"slug": slug})
