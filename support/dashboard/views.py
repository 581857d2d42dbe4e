from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from agents_app.definitions.models import Team
from agents_app.definitions.specs import release_spec
from support.accounts.access import require
from support.conversations.wishes import SCORES
from support.core.money import display_amount
from support.refunds.models import Status
from support.review.models import PERSON, Outcome
from support.review.sweeping import backlog, summarize_recent

from . import charts, figures
from .charts import Bar
from .period import Period, PeriodForm

MAY_VIEW = "review.view_dashboard"
SHORTCUT_DAYS = (7, 30, 90)
ROWS_SHOWN = 15
_STACK = (Outcome.AGENTS, Outcome.PERSON, Outcome.WAITING, Outcome.ABANDONED, Outcome.ONGOING)


def dashboard(request: HttpRequest) -> HttpResponse:
    require(request, MAY_VIEW)
    form, today = PeriodForm(request.GET.dict()), timezone.now().date()
    context = admin.site.each_context(request) | {
        "title": _("Dashboard"),
        "backlog": backlog(),
        "form": form,
        "today": str(today),
        "shortcuts": {days: str(today - timedelta(days - 1)) for days in SHORTCUT_DAYS},
    }
    if form.is_valid():
        summarize_recent()
        may_read = request.user.has_perm("conversations.view_conversation")
        context |= _panels(form.period, _list_of(form.period) if may_read else "")
    return render(request, "admin/dashboard/page.html", context)


def _list_of(period: Period) -> str:
    query = {"from": str(period.first), "to": str(period.last)} | (
        {"team": period.team.slug} if period.team else {}
    )
    return f"{reverse('admin:conversations_conversation_changelist')}?{urlencode(query)}"


def _panels(period: Period, listing: str) -> dict[str, Any]:
    volume = figures.volume(period)
    days = {day: volume.by_day.get(day, Counter()) for day in period.days}
    shares = {day: figures.share_alone(outcomes) for day, outcomes in days.items()}
    total, hops, usage = volume.outcomes.total(), figures.hops(period), figures.usage(period)
    replies, decisions = figures.first_replies(period), figures.decisions(period)
    return {
        "period": period,
        "listing": listing,
        "total": total,
        "outcomes": [(outcome, volume.outcomes[outcome]) for outcome in _STACK],
        "volume": charts.columns({day: {kind: each[kind] for kind in _STACK} for day, each in days.items()}),
        "share": figures.share_alone(volume.outcomes),
        "settled": figures.settled(volume.outcomes),
        "shares": charts.columns(
            {day: {} if share is None else {Outcome.AGENTS: share} for day, share in shares.items()}, top=100
        ),
        "flow": charts.flow(_named(hops[:ROWS_SHOWN])),
        "rarer_hops": len(hops[ROWS_SHOWN:]),
        "reply": _duration(replies.median),
        "replies": _wait_bars(replies),
        "decision": _duration(decisions.median),
        "decisions": _wait_bars(decisions),
        "refunds": _refund_bars(period),
        "rating": volume.mean_rating,
        "rated": volume.ratings.total(),
        "ratings": charts.bars(
            [
                Bar("★" * score, volume.ratings[score], url=listing and f"{listing}&rating={score}")
                for score in reversed(SCORES)
            ]
        ),
        "cost": volume.cost / total if total else 0,
        "spent": volume.cost,
        "usage": _usage_bars(usage[:ROWS_SHOWN], has_prices=bool(volume.cost)),
    }


def _named(hops: Sequence[tuple[int, str, str, int]]) -> list[tuple[str, str, int]]:
    teams = Team.objects.filter(pk__in={hop[0] for hop in hops}).values_list("pk", "live_release__digest")
    specs = {pk: release_spec(digest) for pk, digest in teams}

    def name(team: int, slug: str) -> str:
        if slug == PERSON:
            return _("A person")
        own = agent.name if (agent := specs[team].by_slug.get(slug)) else slug
        return f"{own} ({specs[team].slug})" if len(specs) > 1 else own

    return [(name(team, source), name(team, target), count) for team, source, target, count in hops]


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 60:
        return _("%(count)s s") % {"count": f"{round(seconds, 1):g}"}
    if seconds < 3600:
        return _("%(count)s min") % {"count": round(seconds / 60)}
    return _("%(count)s h") % {"count": f"{round(seconds / 3600, 1):g}"}


def _wait_bars(waits: figures.Waits) -> Sequence[Bar]:
    labels = [_("Under %(time)s") % {"time": _duration(limit)} for limit in waits.limits]
    return charts.bars([Bar(*row) for row in zip([*labels, _("Longer")], waits.counts, strict=True)])


def _refund_bars(period: Period) -> Sequence[Bar]:
    found, rows = figures.refunds(period), []
    for status in (each for each in Status if each in found):
        sums = " + ".join(display_amount(amount, currency) for currency, _count, amount in found[status])
        rows.append(Bar(status.label, sum(row[1] for row in found[status]), status, sums))
    return charts.bars(rows)


def _usage_bars(usage: Sequence[dict[str, Any]], *, has_prices: bool) -> Sequence[Bar]:
    """For each conversation that the agent took part in. Without prices, tokens stand in for cost."""
    measure = "spent" if has_prices else "tokens"
    rows = []
    for row in usage:
        count = row["conversations"]
        note = ngettext(
            "%(model)s, in %(count)s conversation", "%(model)s, in %(count)s conversations", count
        )
        rows.append(
            Bar(
                row["agent"], row[measure] / count, note=note % {"model": row["model"], "count": f"{count:,}"}
            )
        )
    return charts.bars(rows)
