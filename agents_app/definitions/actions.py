from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from agents_app.runtime.tools import TOOLS
from agents_app.spec.team import RuleSpec, TeamSpec
from agents_app.spec.validation import InvalidTeam, check_references

from .models import Agent, Handoff, Provider, Release, Rule, Team
from .specs import draft_spec


def publish_team(team: Team, *, by: User | None) -> Release:
    """Freeze the draft and make it live. An unchanged draft leaves the live release in place."""
    team = Team.objects.select_related("live_release").get(pk=team.pk)
    spec = draft_spec(team)
    _check(spec)
    if team.live_release and team.live_release.digest == spec.digest:
        return team.live_release
    with transaction.atomic():
        if Team.objects.select_for_update().get(pk=team.pk).live_release_id != team.live_release_id:
            raise InvalidTeam(
                "Someone else has just published this team. Look at their release, then try again."
            )
        team.live_release = Release.objects.create(
            team=team,
            number=(team.releases.aggregate(last=Max("number"))["last"] or 0) + 1,
            snapshot=spec.model_dump(mode="json"),
            digest=spec.digest,
            published_by=by,
        )
        team.save(update_fields=["live_release"])
    return team.live_release


@transaction.atomic
def import_team(spec: TeamSpec) -> Team:
    """Replace the draft of the team with this slug, or make the team. Its releases stay."""
    _check(spec)
    team, _ = Team.objects.update_or_create(
        slug=spec.slug, defaults={"name": spec.name, "instructions": spec.instructions}
    )
    team.rules.all().delete()
    Handoff.objects.filter(source__team=team).delete()
    team.agents.exclude(slug__in=[agent.slug for agent in spec.agents]).delete()
    providers = {provider.name: provider for provider in Provider.objects.all()}
    rows: dict[str, Agent] = {}
    for agent in spec.agents:
        fields = agent.model_dump(mode="json", include={"name", "instructions", "model", "tools"})
        rows[agent.slug], _ = team.agents.update_or_create(
            slug=agent.slug, defaults=fields | {"provider": providers.get(agent.provider)}
        )
        _add_rules(team, rows[agent.slug], agent.rules)
    _add_rules(team, None, spec.rules)
    Handoff.objects.bulk_create(
        Handoff(source=rows[agent.slug], target=rows[handoff.to], description=handoff.description)
        for agent in spec.agents
        for handoff in agent.handoffs
    )
    team.entry_agent = rows[spec.entry]
    team.save(update_fields=["entry_agent"])
    return team


def add_environment_provider() -> None:
    """Give the provider that the environment describes a row, for its prices, timeout and fallback."""
    if settings.ENVIRONMENT_PROVIDER:
        is_default = not Provider.objects.filter(is_default=True).exists()
        Provider.objects.get_or_create(name=Provider.ENVIRONMENT, defaults={"is_default": is_default})


def _check(spec: TeamSpec) -> None:
    check_references(spec, tools=TOOLS, providers=set(Provider.objects.values_list("name", flat=True)))


def _add_rules(team: Team, agent: Agent | None, rules: Iterable[RuleSpec]) -> None:
    Rule.objects.bulk_create(
        Rule(team=team, agent=agent, **rule.model_dump() | {"terms": "\n".join(rule.terms)}) for rule in rules
    )
