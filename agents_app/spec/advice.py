"""Warn of what will run, but probably not as its author means."""

from collections.abc import Iterator
from itertools import combinations

from agents_app.guardrails.likeness import shared_wording
from agents_app.wording import gettext

from .edges import RouteSpec
from .team import AgentSpec, TeamSpec

OVERLAP = 0.6


def warnings(spec: TeamSpec) -> list[str]:
    speakers = possible_owners(spec)
    found = [
        gettext("Nothing leads to %(agent)s. Add a handoff, a routing rule or a consultation, or delete it.")
        % {"agent": agent.name}
        for agent in unreachable(spec)
    ]
    for agent in (spec.by_slug[slug] for slug in speakers):
        if _is_dead_end(agent, spec):
            found.append(
                gettext(
                    "%(agent)s is a dead end: a customer with another need is stuck there. "
                    "Give it a handoff or the escalate tool."
                )
                % {"agent": agent.name}
            )
        if agent.must_hand_off and all(edge.when for edge in agent.handoffs):
            found.append(
                gettext(
                    "%(agent)s must hand off, but each handoff has a condition. "
                    "When none is met, the conversation goes to a person."
                )
                % {"agent": agent.name}
            )
        found += _overlaps(agent, spec)
        found += _words_past_the_view(agent, spec)
    return found + list(_hidden_routes(spec.routes))


def possible_owners(spec: TeamSpec) -> list[str]:
    """The agents that a conversation can reach, nearest first."""
    reached = [spec.entry] if spec.entry in spec.by_slug else []
    for slug in reached:
        onward = [edge.to for edge in spec.by_slug[slug].handoffs]
        onward += [route.to for route in routes_from(spec, slug)]
        reached += [each for each in dict.fromkeys(onward) if each in spec.by_slug and each not in reached]
    return reached


def unreachable(spec: TeamSpec) -> list[AgentSpec]:
    owners = possible_owners(spec)
    used = {*owners, *(edge.agent for slug in owners for edge in spec.by_slug[slug].consults)}
    return [agent for agent in spec.agents if agent.slug not in used]


def routes_from(spec: TeamSpec, slug: str) -> list[RouteSpec]:
    return [route for route in spec.routes if slug in route.while_with or not route.while_with]


def _is_dead_end(agent: AgentSpec, spec: TeamSpec) -> bool:
    routes = routes_from(spec, agent.slug)
    is_routed_away = any(
        route.to_person or (_takes_all(route) and route.to != agent.slug) for route in routes
    )
    return not (agent.handoffs or "escalate" in agent.tools or is_routed_away)


def _takes_all(route: RouteSpec) -> bool:
    return not (route.reads_words or route.language or route.when)


def _overlaps(agent: AgentSpec, spec: TeamSpec) -> Iterator[str]:
    for one, other in combinations(agent.handoffs, 2):
        may_exclude_each_other = one.when and other.when and one.when != other.when
        texts = one.description, other.description
        is_alike = texts[0] == texts[1] or min(shared_wording(*texts), shared_wording(*texts[::-1])) > OVERLAP
        if is_alike and not may_exclude_each_other:
            yield (
                gettext(
                    "%(agent)s's handoffs to %(one)s and %(other)s are described in much the same words. "
                    "Say what tells them apart."
                )
                % {"agent": agent.name, "one": spec.agent(one.to).name, "other": spec.agent(other.to).name}
            )


def _words_past_the_view(agent: AgentSpec, spec: TeamSpec) -> Iterator[str]:
    for edge in agent.handoffs:
        for field in edge.fields if edge.sees == "customer" else ():
            if not field.choices and (kept := spec.fields.get(field.name)) and kept.type == "text":
                yield (
                    gettext(
                        "%(target)s is to see only the customer's messages, but reads what %(agent)s writes "
                        "into the context field “%(name)s”."
                    )
                    % {"target": spec.agent(edge.to).name, "agent": agent.name, "name": field.name}
                )


def _hidden_routes(routes: tuple[RouteSpec, ...]) -> Iterator[str]:
    for index, route in enumerate(routes[:-1]):
        if _takes_all(route) and not route.while_with:
            following = routes[index + 1].name
            yield gettext(
                "The routing rule “%(name)s” takes every message, so “%(following)s” never runs."
            ) % {"name": route.name, "following": following}
