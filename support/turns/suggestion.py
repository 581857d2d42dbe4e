"""A reply that the agents draft for an operator. They can look things up, and do nothing else."""

import re
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from agents_app.definitions.rewording import reworded
from agents_app.definitions.specs import release_spec
from agents_app.runtime.tools import TOOLS
from agents_app.runtime.values import Entry, Escalation, Kind, Outcome, Step, Transcript, now
from agents_app.spec.team import TeamSpec
from support.budgets.spending import spent_day
from support.conversations.log import lock_with_release
from support.conversations.pausing import PAUSED
from support.core.database import on_database_thread
from support.core.errors import Refused
from support.core.log_context import logged_with
from support.core.loop import wait_for

from .dry_tools import StoredChatTools
from .lease import Claim, claim_of
from .models import Turn
from .trace import store_trace

_DRAFTING = (
    "# For this reply\n"
    "A human colleague has taken over, and you are drafting their next reply, in their voice and in plain "
    "text. The customer is already talking to a person. Only the colleague can refund, escalate or open a "
    "ticket, so never say that any such thing has been done unless the conversation shows it."
)


@dataclass
class _Draft:
    texts: list[str]
    steps: list[Step]
    escalation: Escalation | None = None


def suggest_reply(conversation_id: UUID) -> str:
    """Only its trace is stored, since its model calls cost what any others do."""
    if reason := spent_day():
        raise Refused(reworded(reason))
    started_at, claim = now(), on_database_thread(_read, conversation_id).result()
    if claim is None:
        raise Refused(_("The customer has not written lately, so there is nothing to answer."))
    with logged_with({"conversation_id": conversation_id, "turn_id": claim.key.hex}):
        draft = wait_for(_run(claim))
        store_trace(claim, Turn.Outcome.SUGGESTED, draft.steps, started_at)
    if draft.escalation or not draft.texts:
        cause = reworded(draft.escalation.reason) if draft.escalation else ""
        refusal = _("The agents have no reply to suggest. Please write your own.")
        raise Refused(f"{refusal} {cause}".strip())
    return _plain("\n\n".join(draft.texts))


@transaction.atomic
def _read(conversation_id: UUID) -> Claim | None:
    conversation = lock_with_release(conversation_id)
    if conversation.are_agents_paused:
        raise Refused(PAUSED)
    claim = claim_of(conversation, _reading_team(conversation.digest))
    transcript = _as_if_unanswered(claim.transcript)
    return replace(claim, transcript=transcript) if transcript else None


def _as_if_unanswered(transcript: Transcript) -> Transcript | None:
    written = [entry.seq for entry in transcript.entries if entry.kind == Kind.CUSTOMER]
    if not written:
        return None
    return replace(transcript, answered_through=min(transcript.answered_through, written[-1] - 1))


@lru_cache(maxsize=32)
def _reading_team(digest: str) -> TeamSpec:
    """Without the tools that act: a draft must not report a refund that was only pretended."""
    team = release_spec(digest).model_dump()
    for agent in team["agents"]:
        agent["tools"] = [name for name in agent["tools"] if name not in TOOLS or not TOOLS[name].has_effect]
    team["routes"] = [route for route in team["routes"] if not route["to_person"]]
    # Added unchecked, since the team's own may be at the limit.
    instructions = f"{team['instructions']}\n\n{_DRAFTING}"
    return TeamSpec.model_validate(team).model_copy(update={"instructions": instructions})


async def _run(claim: Claim) -> _Draft:
    from agents_app.runtime.turn import run_turn  # A production web process loads the engine only for this.

    tools = StoredChatTools(claim.customer_id, claim.team_id, list(claim.transcript.entries))
    tools.conversation_id, draft = claim.conversation_id, _Draft([], [])
    reading = {name: tool for name, tool in claim.context.tools.items() if not tool.has_effect}
    context = replace(claim.context, tools=reading)
    turn = run_turn(claim.spec, claim.owner, claim.transcript, context, tools.handlers(reading))
    async with aclosing(turn):
        async for output in turn:
            match output:
                case Step():
                    draft.steps.append(output)
                case Entry(kind=Kind.AGENT):
                    draft.texts.append(output.text)
                case Outcome():
                    draft.escalation = output.escalation
    return draft


def _plain(markdown: str) -> str:
    """An operator's words are shown as they are typed."""
    return re.sub(r"\[([^\[\]]+)\]\(<?([^()\s<>]+)>?\)", r"\1 (\2)", markdown).replace("**", "")
