"""Check that every name in a team leads somewhere. Forms check their own part with the same functions."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from agents_app.wording import gettext, listed, pgettext

from .conditions import ORDERINGS, Clause, clauses
from .context import COUNTER, HANDOFF_COUNT, ContextField
from .edges import HandoffSpec, RouteSpec
from .output import output_fields
from .placeholders import placeholder_faults
from .rules import RuleSpec
from .team import AgentSpec, TeamSpec
from .validation import InvalidTeam, Location, problem_at

SET_CONTEXT = "set_context"
SEND_REPLY = "send_reply"

Faults = Iterator[tuple[Location, str]]


class Tool(Protocol):
    @property
    def checked_at(self) -> Collection[str]: ...

    def fields_at(self, stage: str) -> Collection[str]: ...


@dataclass(frozen=True)
class Scope:
    """What a part of a team may name."""

    context: Mapping[str, ContextField]
    outputs: Mapping[str, Sequence[str]]
    """Each agent's slug, with the fields of its structured output."""
    tools: Mapping[str, Tool]
    providers: Collection[str]

    @property
    def readable(self) -> dict[str, ContextField]:
        return {**self.context, HANDOFF_COUNT: COUNTER}

    @property
    def placeholders(self) -> list[str]:
        return [f"context.{name}" for name in self.readable]


def check_references(spec: TeamSpec, *, tools: Mapping[str, Tool], providers: Collection[str]) -> None:
    outputs = {agent.slug: output_fields(agent.output_schema) for agent in spec.agents}
    if faults := list(_team_faults(spec, Scope(spec.fields, outputs, tools, providers))):
        data = spec.model_dump()
        raise InvalidTeam(*(problem_at(location, message, data) for location, message in faults))


def _team_faults(spec: TeamSpec, scope: Scope) -> Faults:
    yield from _at("entry", _unknown_agents([spec.entry], scope))
    yield from instruction_faults(spec.instructions, scope)
    yield from _at(
        "agents",
        _repeats(gettext("Two agents have the slug “%(name)s”"), (agent.slug for agent in spec.agents)),
    )
    yield from _at(
        "context",
        _repeats(gettext("Two fields have the name “%(name)s”"), (field.name for field in spec.context)),
    )
    yield from _each("context", spec.context, context_faults, scope)
    yield from _each("routes", spec.routes, route_faults, scope)
    yield from _each("rules", spec.rules, rule_faults, scope)
    yield from _each("agents", spec.agents, agent_faults, scope)
    yield from _each("agents", spec.agents, _edge_faults, scope)
    yield from _each("agents", spec.agents, _endless_handoffs, spec)


def context_faults(field: ContextField, scope: Scope) -> Faults:
    if field.name == HANDOFF_COUNT:
        yield ("name",), gettext("Every team has this field already, and the desk keeps it")


def instruction_faults(instructions: str, scope: Scope) -> Faults:
    return _at("instructions", placeholder_faults(instructions, scope.placeholders))


def agent_faults(agent: AgentSpec, scope: Scope) -> Faults:
    yield from instruction_faults(agent.instructions, scope)
    known = [*(f"output.{path}" for path in output_fields(agent.output_schema)), *scope.placeholders]
    for name in ("output_template", "output_template_zh"):
        yield from _at(name, placeholder_faults(getattr(agent, name), known))
    yield from _provider_faults(agent.provider, scope)
    yield from _at("tools", _unknown_tools(agent.tools, scope))
    if SET_CONTEXT in agent.tools and not any("model" in field.set_by for field in scope.context.values()):
        yield (
            ("tools",),
            gettext("%(tool)s needs a context field that the model may set. Add one first")
            % {"tool": SET_CONTEXT},
        )


def _edge_faults(agent: AgentSpec, scope: Scope) -> Faults:
    targets = [edge.to for edge in agent.handoffs]
    consulted = [edge.agent for edge in agent.consults]
    tool_names = [*agent.tools, *(edge.tool_name for edge in agent.consults), SEND_REPLY]
    tool_names += {edge.to: edge.tool_name for edge in agent.handoffs}.values()
    yield from _at("handoffs", _repeats(gettext("There are two handoffs to “%(name)s”"), targets))
    yield from _at("tools", _repeats(gettext("Two tools or handoffs have the name “%(name)s”"), tool_names))
    yield from _each("handoffs", agent.handoffs, handoff_faults, scope)
    yield from _at("consults", _unknown_agents(consulted, scope))
    yield from _each("rules", agent.rules, rule_faults, scope, agent.slug)
    if agent.slug in targets:
        yield ("handoffs", targets.index(agent.slug)), gettext("The agent hands off to itself")
    if agent.slug in consulted:
        yield ("consults", consulted.index(agent.slug)), gettext("The agent consults itself")


def _endless_handoffs(agent: AgentSpec, spec: TeamSpec) -> Faults:
    reached = [agent.slug]
    for slug in reached:
        if slug not in spec.by_slug or not spec.by_slug[slug].must_hand_off:
            return
        reached += [edge.to for edge in spec.by_slug[slug].handoffs if edge.to not in reached]
    yield ("must_hand_off",), gettext("No handoff leads from here to an agent that may answer")


def handoff_faults(handoff: HandoffSpec, scope: Scope) -> Faults:
    yield from _at("to", _unknown_agents([handoff.to], scope))
    yield from _switch_faults(handoff, scope)
    for name in (field.name for field in handoff.fields if field.name in scope.readable):
        if "model" not in scope.readable[name].set_by:
            yield (
                ("fields",),
                gettext("“%(name)s” is a context field that the model may not set") % {"name": name},
            )


def route_faults(route: RouteSpec, scope: Scope) -> Faults:
    yield from _at("to", _unknown_agents([route.to] if route.to else [], scope))
    yield from _at("while_with", _unknown_agents(route.while_with, scope))
    yield from _switch_faults(route, scope)


def _switch_faults(edge: HandoffSpec | RouteSpec, scope: Scope) -> Faults:
    for clause in clauses(edge.when):
        yield from _at("when", _context_clause_faults(clause, scope))
    for name, value in edge.sets.items():
        if (field := scope.context.get(name)) is None:
            yield ("sets",), _no_such_field(name, scope.context)
        elif "handoff" not in field.set_by:
            yield ("sets",), gettext("Handoffs and routing rules may not set “%(name)s”") % {"name": name}
        elif field.read_if_valid(value) is None:
            yield ("sets",), field.misfit


def rule_faults(rule: RuleSpec, scope: Scope, agent: str = "") -> Faults:
    yield from _provider_faults(rule.provider, scope)
    yield from _at("tools", _unknown_tools(rule.tools, scope))
    for name in rule.tools:
        if name in scope.tools and rule.stage not in (stages := scope.tools[name].checked_at):
            cause = gettext(
                "%(name)s has acted by the time of its result, so check what agents pass to it"
            ) % {"name": name}
            yield ("tools",), cause if stages else gettext("No rule checks %(name)s") % {"name": name}
    if rule.stage == "output":
        known = {path for slug, paths in scope.outputs.items() if agent in ("", slug) for path in paths}
        if rule.condition and not known:
            yield ("condition",), gettext("On replies, a condition needs an agent with a structured output")
            return
    else:
        tools = [tool for name, tool in scope.tools.items() if name in rule.tools or not rule.tools]
        known = {
            name for tool in tools if rule.stage in tool.checked_at for name in tool.fields_at(rule.stage)
        }
    for clause in clauses(rule.condition):
        if clause.field.startswith("context."):
            yield from _at("condition", _context_clause_faults(clause, scope))
        elif clause.field not in known:
            choices = listed(sorted(known)) or pgettext("fields", "none")
            yield (
                ("condition",),
                gettext("“%(field)s” is not a field of what the rule checks. It has %(choices)s")
                % {"field": clause.field, "choices": choices},
            )


def _context_clause_faults(clause: Clause, scope: Scope) -> Iterator[str]:
    name = clause.field.removeprefix("context.")
    if (field := scope.readable.get(name)) is None:
        yield _no_such_field(name, scope.readable)
    elif clause.test in ORDERINGS and field.type != "number":
        yield gettext("“%(name)s” is not a number, so it cannot be compared with %(test)s") % {
            "name": name,
            "test": clause.test,
        }
    elif any(field.read_if_valid(value) is None for value in clause.values):
        yield field.misfit


def _no_such_field(name: str, fields: Collection[str]) -> str:
    names = listed(fields) or gettext("none yet")
    return gettext("The team has no context field “%(name)s”. It has %(names)s") % {
        "name": name,
        "names": names,
    }


def _provider_faults(name: str, scope: Scope) -> Faults:
    if name and name not in scope.providers:
        yield (
            ("provider",),
            gettext("The provider “%(name)s” must first be added in the admin") % {"name": name},
        )


def _unknown_tools(names: Iterable[str], scope: Scope) -> Iterator[str]:
    choices = listed(sorted(scope.tools))
    return (
        gettext("There is no tool “%(name)s”. Choose from %(choices)s") % {"name": name, "choices": choices}
        for name in names
        if name not in scope.tools
    )


def _unknown_agents(slugs: Iterable[str], scope: Scope) -> Iterator[str]:
    return (
        gettext("The agent “%(slug)s” is not in the team") % {"slug": slug}
        for slug in slugs
        if slug not in scope.outputs
    )


def _repeats(words: str, names: Iterable[str]) -> Iterator[str]:
    return (words % {"name": name} for name, count in Counter(names).items() if count > 1)


def _at(key: str, messages: Iterable[str]) -> Faults:
    return (((key,), message) for message in messages)


def _each(key: str, items: Iterable[Any], faults_of: Any, *arguments: Any) -> Faults:
    for index, item in enumerate(items):
        for location, message in faults_of(item, *arguments):
            yield (key, index, *location), message
