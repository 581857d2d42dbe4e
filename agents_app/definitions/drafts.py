"""Write a team's draft: one editor at a time, and with a record of what they changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from agents_app.spec.diff import changes_between, changes_in_data
from agents_app.spec.team import TeamSpec
from agents_app.spec.validation import InvalidTeam

from .models import Consultation, DraftEdit, Handoff, Provider, Team
from .specs import draft_data, draft_spec, live_spec

Row = dict[str, Any]


def lock_team(pk: int) -> Team:
    # Not a lock on its key, which would hold up every new conversation.
    return Team.objects.select_for_update(no_key=True).get(pk=pk)


@contextmanager
def editing(team: Team, *, by: User | None, how: str) -> Iterator[None]:
    with transaction.atomic():
        before = draft_data(lock_team(team.pk))
        yield
        record_edit(team, before, by=by, how=how)


def record_edit(team: Team, before: dict[str, Any], *, by: User | None, how: str) -> None:
    saved = Team.objects.filter(pk=team.pk).first()
    if saved and (changes := changes_in_data(before, draft_data(saved))):
        author = by.get_username() if by else ""
        DraftEdit.objects.create(team=saved, changes=list(map(asdict, changes)), how=how, author=author)


def reason_to_review(team: Team, user: User) -> str:
    """Why publishing the whole draft might surprise this editor. Blank if it holds only their fresh edits."""

    def subject(part: str, place: str) -> tuple[str, str]:
        return part, place.partition(" > ")[0]

    pending = {subject(each.part, each.place) for each in changes_between(live_spec(team), draft_spec(team))}
    latest = team.releases.defer("snapshot").order_by("number").last()
    for edit in team.edits.order_by("-pk").iterator(chunk_size=20):
        if touched := pending & {subject(each["part"], each["place"]) for each in edit.changes}:
            if team.live_release and edit.at < team.live_release.published_at:
                return gettext(
                    "Not published yet: the draft also has changes that were rolled back, or left out of "
                    "the last release."
                )
            if latest and latest.is_canary and edit.at < latest.published_at:
                return gettext("Not published yet: the draft also has changes from before the last canary.")
            if edit.author != user.get_username():
                return gettext("Not published yet: the draft also has changes by %(author)s.") % {
                    "author": edit.shown_author
                }
        if not (pending := pending - touched):
            break
    return ""


def write_draft(team: Team, spec: TeamSpec) -> None:
    """Make the rows say what the spec says. Those that stay keep their ids, and so their links."""
    named = {spec.entry, *(route.to for route in spec.routes if route.to)}
    named |= {edge.to for agent in spec.agents for edge in agent.handoffs}
    named |= {edge.agent for agent in spec.agents for edge in agent.consults}
    if missing := named - spec.by_slug.keys():
        raise InvalidTeam(gettext("The agent “%(slug)s” is not in the team") % {"slug": min(missing)})
    data = spec.model_dump(mode="json")
    providers = dict(Provider.objects.values_list("name", "pk"))

    def row(part: Row, *without: str, **columns: Any) -> Row:
        if "provider" in part:
            columns["provider_id"] = providers.get(part["provider"])
        return {name: value for name, value in part.items() if name not in (*without, "provider")} | columns

    owned = {"team_id": team.pk}
    agents = [
        row(agent, "settings", "handoffs", "consults", "rules", **agent["settings"], **owned)
        for agent in data["agents"]
    ]
    _write(team.agents.all(), ["slug"], agents)
    ids = dict(team.agents.values_list("slug", "pk"))
    _write(team.context_fields.all(), ["name"], [row(field, **owned) for field in data["context"]])
    routes = [row(route, "to", target_id=ids.get(route["to"]), **owned) for route in data["routes"]]
    _write(team.routes.all(), ["name"], routes)
    for model, key, target in (Handoff, "handoffs", "to"), (Consultation, "consults", "agent"):
        edges = [
            row(edge, target, source_id=ids[agent["slug"]], target_id=ids[edge[target]])
            for agent in data["agents"]
            for edge in agent[key]
        ]
        _write(model.objects.filter(source__team=team), ["source_id", "target_id"], edges)
    holders = [(None, data), *((ids[agent["slug"]], agent) for agent in data["agents"])]
    rules = [
        row(rule, terms="\n".join(rule["terms"]), agent_id=agent_id, **owned)
        for agent_id, holder in holders
        for rule in holder["rules"]
    ]
    _write(team.rules.all(), ["agent_id", "name"], rules)
    team.name, team.instructions, team.entry_agent_id = spec.name, spec.instructions, ids[spec.entry]
    team.save(update_fields=["name", "instructions", "entry_agent"])


def _write(stored: QuerySet[Any], key: Sequence[str], wanted: Iterable[Row]) -> None:
    unclaimed = defaultdict(list)
    for instance in stored:
        unclaimed[tuple(getattr(instance, name) for name in key)].append(instance)
    new = []
    for position, columns in enumerate(wanted, 1):
        columns["position"] = position * 10  # Leaves room to put a routing rule in between.
        if not (same := unclaimed[tuple(columns[name] for name in key)]):
            new.append(stored.model(**columns))
        elif (instance := same.pop(0)).values_of(columns) != columns:
            stored.model.objects.filter(pk=instance.pk).update(**columns)
    stored.filter(pk__in=[instance.pk for left in unclaimed.values() for instance in left]).delete()
    stored.model.objects.bulk_create(new)
