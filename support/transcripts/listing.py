"""What a page of the list shows: its rows, and the choices that its filter offers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Max, OuterRef, Subquery
from django.db.models.functions import Left
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from agents_app.definitions.models import Agent, Release, Team
from agents_app.runtime.values import Kind
from support.conversations.models import Event, Tag
from support.refunds.models import Status
from support.review.excerpts import LENGTH, Excerpt, Pieces, excerpts, marked
from support.review.filters import Filter
from support.review.models import PERSON, Summary
from support.review.search import Search

from .common import transcript_url

MAX_STEPS = 5
MAX_CHOICES = 500
RECENT_ROUTES = 300

Names = dict[tuple[int, str], str]
"""Agents' names, by team and slug."""


@dataclass(frozen=True)
class Row:
    summary: Any
    url: str
    name: Pieces
    contacts: Pieces
    lines: list[tuple[str, Excerpt]]
    """Each with its address."""
    route: list[str]
    refunds: list[str]


def agent_names() -> Names:
    return {(team, slug): name for team, slug, name in Agent.objects.values_list("team", "slug", "name")}


def rows_of(ids: Sequence[UUID], search: Search, names: Names) -> list[Row]:
    asked = Event.objects.filter(conversation=OuterRef("pk"), kind=Kind.CUSTOMER).exclude(text="")
    summaries = (
        Summary.objects.select_related("conversation__customer", "team")
        .prefetch_related("conversation__tags")
        .annotate(opening=Subquery(asked.values(start=Left("text", LENGTH))[:1]))
        .in_bulk(ids)
    )
    found = excerpts(search, ids)
    return [_row(summaries[pk], search, found.get(pk, []), names) for pk in ids if pk in summaries]


def _row(summary: Summary, search: Search, found: list[Excerpt], names: Names) -> Row:
    customer = summary.conversation.customer
    contacts = dict.fromkeys((customer.external_id, customer.email, summary.conversation.contact_email))
    route = [
        pgettext("route", "Person") if step == PERSON else names.get((summary.team_id, step), step)
        for step in summary.route
    ]
    return Row(
        summary=summary,
        url=transcript_url(summary.pk),
        name=marked(search, str(customer)),
        contacts=marked(search, " · ".join(each for each in contacts if each and each != str(customer))),
        lines=[(transcript_url(summary.pk, each.seq), each) for each in found],
        route=route if len(route) <= MAX_STEPS else [*route[:2], "…", *route[-2:]],
        refunds=[str(Status(status).label) for status in summary.refunds],
    )


def offer_choices(chosen: Filter, names: Names) -> None:
    """Turn the fields that name a row into menus. What the URL holds is always among their choices."""
    teams = list(Team.objects.order_by("name").values_list("pk", "slug", "name"))
    team = next((pk for pk, slug, _name in teams if slug == chosen.given.get("team")), None)
    agents = _shared_names({key: name for key, name in names.items() if team in (None, key[0])})
    newest = Release.objects.aggregate(number=Max("number"))["number"] or 0
    menus = {
        "team": {slug: name for _pk, slug, name in teams},
        "agent": dict(sorted(agents.items(), key=lambda agent: agent[1])),
        "route": _routes(agents | {PERSON: pgettext("route", "Person")}, team),
        "release": {
            str(number): _("Release %(number)s") % {"number": number}
            for number in range(newest, 0, -1)[:MAX_CHOICES]
        },
        "tag": dict(Tag.objects.values_list("name", "name")[:MAX_CHOICES]),
    }
    for name, choices in menus.items():
        if value := chosen.given.get(name):
            choices.setdefault(value, value)
        everything = ("", pgettext("filter", "All"))
        chosen.fields[name].widget = forms.Select(choices=[everything, *choices.items()])


def _shared_names(names: Names) -> dict[str, str]:
    """The filter goes by slug, which several teams may use for agents of different names."""
    named: dict[str, dict[str, None]] = defaultdict(dict)
    for (_team, slug), name in sorted(names.items()):
        named[slug][name] = None
    return {slug: " / ".join(each) for slug, each in named.items()}


def _routes(names: dict[str, str], team: int | None) -> dict[str, str]:
    """The short routes, and the single handoffs, of the latest conversations."""
    summaries = Summary.objects.filter(team=team) if team else Summary.objects.all()
    latest = summaries.order_by("-started_at").values_list("route", flat=True)[:RECENT_ROUTES]
    routes = {tuple(route) for route in latest}
    routes = {route for route in routes if 1 < len(route) < MAX_STEPS}.union(*map(pairwise, routes))
    return {">".join(route): " → ".join(names.get(step, step) for step in route) for route in sorted(routes)}
