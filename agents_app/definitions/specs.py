"""Read a team's draft, or one of its releases, as a spec."""

from functools import lru_cache
from typing import Any

from agents_app.spec.team import TeamSpec
from agents_app.spec.validation import InvalidTeam, parse_team

from .models import Handoff, Release, Team


def draft_spec(team: Team) -> TeamSpec:
    agents = list(team.agents.select_related("provider"))
    slugs = {agent.pk: agent.slug for agent in agents}
    if team.entry_agent_id not in slugs:
        raise InvalidTeam("Choose the team's entry agent." if agents else "Add an agent to the team first.")
    handoffs = list(Handoff.objects.filter(source__team=team).select_related("target"))
    rules = list(team.rules.all())

    def rules_of(agent_id: int | None) -> list[dict[str, Any]]:
        return [rule.as_data() for rule in rules if rule.agent_id == agent_id]

    return parse_team(
        {
            "slug": team.slug,
            "name": team.name,
            "entry": slugs[team.entry_agent_id],
            "instructions": team.instructions,
            "rules": rules_of(None),
            "agents": [
                {
                    "slug": agent.slug,
                    "name": agent.name,
                    "instructions": agent.instructions,
                    "provider": agent.provider.name if agent.provider else "",
                    "model": agent.model,
                    "tools": agent.tools,
                    "handoffs": [
                        {"to": handoff.target.slug, "description": handoff.description}
                        for handoff in handoffs
                        if handoff.source_id == agent.pk
                    ],
                    "rules": rules_of(agent.pk),
                }
                for agent in agents
            ],
        }
    )


@lru_cache(maxsize=32)
def release_spec(digest: str) -> TeamSpec:
    """Releases never change, so each is read once."""
    return TeamSpec.model_validate(
        Release.objects.filter(digest=digest).values_list("snapshot", flat=True)[0]
    )


def has_unpublished_changes(team: Team) -> bool:
    try:
        return team.live_release is None or draft_spec(team).digest != team.live_release.digest
    except InvalidTeam:
        return True


def live_team(slug: str = "") -> Team | None:
    """The published team with this slug or, given none, the oldest published team."""
    teams = Team.objects.filter(live_release__isnull=False)
    return (teams.filter(slug=slug) if slug else teams).first()
