"""Pass the conversation to another agent, because a model asks to or a routing rule says so."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, create_model

from agents_app.guardrails.language import identify_language
from agents_app.spec.conditions import holds
from agents_app.spec.context import ContextField, as_text, chosen
from agents_app.spec.edges import BRIEFING, HandoffField, HandoffSpec, RouteSpec
from agents_app.spec.team import TeamSpec
from agents_app.wording import gettext_noop

from .arrival import met_before_masking
from .context import fitting_updates
from .history import FRESH_STARTS, customer_messages, messages_handed_over
from .screening import act, admits
from .state import TurnState
from .tool_calls import screen_tool
from .tools import CONTEXT_SETTER
from .values import Entry, Escalation, Kind

MAX_ARRIVALS = 2
"""How often one agent may be handed the conversation within a turn."""


async def hand_off(turn: TurnState, edge: HandoffSpec | RouteSpec, filled: Mapping[str, str]) -> None:
    target = turn.spec.agent(edge.to)
    if turn.arrivals[target.slug] == MAX_ARRIVALS:
        turn.escalate(
            Escalation(gettext_noop("The agents kept handing off without answering."), is_failure=True)
        )
        return
    fields = {name: value for name, value in filled.items() if name not in BRIEFING}
    for name in fields.keys() & turn.spec.fields.keys():  # Kept as by set_context, and so under its rules.
        checked = await screen_tool(
            turn, CONTEXT_SETTER, "tool_arguments", {"field": name, "value": fields[name]}
        )
        if checked.broken:
            act(turn, checked.broken)
            return
        fields[name] = checked.subject.data["value"]
    handoff = turn.entry(
        Kind.HANDOFF,
        to=target.slug,
        to_name=target.name,
        sees=edge.sees,
        answered_through=turn.answered_through,
        briefing={name: value for name, value in filled.items() if name in BRIEFING},
        **({"route": edge.name} if isinstance(edge, RouteSpec) else {"fields": fields}),
    )
    if not target.rules or await admits(turn, target, messages_handed_over(turn.entries, handoff)):
        turn.arrivals[target.slug] += 1
        turn.update_context(fitting_updates(turn.spec, fields, "model"), "model")
        _apply_updates(turn, edge)
        turn.add(handoff)


def _apply_updates(turn: TurnState, edge: HandoffSpec | RouteSpec) -> None:
    turn.update_context(fitting_updates(turn.spec, edge.sets, "handoff"), "handoff")


async def follow_routes(turn: TurnState) -> None:
    """The first routing rule that the new messages meet decides, even if it leaves them where they are."""
    if not turn.spec.routes:
        return
    starts = [entry for entry in turn.entries if entry.kind in FRESH_STARTS]
    is_handed_back = bool(starts) and starts[-1].kind == Kind.HANDBACK
    waiting = turn.unanswered()
    # Words from the queue count too, if the customer ended the chat before any person or rule had read them.
    dealt_with = max((entry.seq for entry in starts if entry.data.get("cause") != "customer"), default=0)
    unread_after = max(dealt_with, min(turn.answered_through, turn.screened_through))
    unread = [entry for entry in customer_messages(turn.entries) if entry.seq > unread_after]
    for route in turn.spec.routes:
        # An operator who hands back has seen what came before, and who the customer is.
        if route.to_person and is_handed_back and not route.reads_words:
            continue
        messages = unread if route.to_person else waiting
        if not messages or not _is_met(turn, route, messages):
            continue
        if route.to not in ("", turn.agent.slug):
            await hand_off(turn, route, {})
            return
        _apply_updates(turn, route)
        if route.to_person:
            turn.escalate(
                Escalation(
                    gettext_noop("The routing rule “%(rule)s” matched.") % {"rule": route.name},
                    is_demanded=True,
                )
            )
        return


def _is_met(turn: TurnState, route: RouteSpec, messages: list[Entry]) -> bool:
    if (route.while_with and turn.agent.slug not in route.while_with) or not holds(route.when, turn.values):
        return False
    text = "\n".join(message.text for message in messages)
    was_met = any(route.name in met_before_masking(message, "routes") for message in messages)
    if route.reads_words and not (was_met or route.has_words_in(text)):
        return False
    return not route.language or identify_language(text) == route.language


def arguments_of(edge: HandoffSpec, spec: TeamSpec) -> type[BaseModel]:
    """What the model fills in: plain strings, which small models do best."""
    fields: dict[str, Any] = {}
    for name, description in BRIEFING.items() if edge.sees == "briefing" else ():
        optional: dict[str, Any] = {} if name == "intent" else {"default_factory": str}
        fields[name] = Annotated[str, BeforeValidator(as_text)], Field(description=description, **optional)
    for index, field in enumerate(edge.fields):
        kept_in = spec.fields.get(field.name)
        choices = field.choices or (kept_in.choices if kept_in else ())
        # Under an alias, since staff may choose a name that pydantic uses.
        fields[f"field_{index}"] = (
            Annotated[str, BeforeValidator(partial(_filled, choices, kept_in))],
            Field(
                alias=field.name,
                description=describe(field, kept_in),
                json_schema_extra={"enum": [*choices]} if choices else None,
            ),
        )
    return create_model("Briefing", __doc__="What the next agent needs to know.", **fields)


def describe(field: HandoffField, kept_in: ContextField | None) -> str:
    expects = f"one of {', '.join(field.choices)}" if field.choices else kept_in and kept_in.expects
    description = field.description or (kept_in.description if kept_in else "") or field.name
    return f"{description} ({expects})" if expects else description


def _filled(choices: tuple[str, ...], kept_in: ContextField | None, value: Any) -> str:
    text = chosen(choices, as_text(value)) if choices else as_text(value).strip()
    if not text:
        raise ValueError("A value is needed")
    return as_text(kept_in.read(text)) if kept_in else text
