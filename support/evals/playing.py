"""Play one case through the engine, and score it."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.utils.translation import gettext_noop

from agents_app.guardrails.language import detect_language
from agents_app.guardrails.masking import mask
from agents_app.runtime.arrival import masked_on_arrival
from agents_app.runtime.failover import ProvidersFailed
from agents_app.runtime.values import REHEARSAL, Context, Endpoint, Entry, Kind, ModelInput, Step
from agents_app.spec.team import TeamSpec
from support.conversations.models import Conversation
from support.core.database import in_database
from support.turns.dry_run import DryRun

from .checks import Check, check_all, scores_of
from .fit import tools_for
from .judge import judge
from .models import Result
from .observed import Observed
from .script import Script
from .tools import CaseTools

BETWEEN_MESSAGES = timedelta(seconds=15)
_STEP_KEYS = (
    "kind",
    "agent",
    "name",
    "detail",
    "result",
    "ok",
    "error",
    "duration_ms",
    "input_tokens",
    "output_tokens",
)
_NO_MODEL = gettext_noop("No language model is connected. Add a provider in the admin.")
_NO_JUDGE = gettext_noop("A rubric needs a language model to judge it, and the rehearsal model is none.")
_JUDGE_FAILED = gettext_noop("The rubric's judge gave no verdict: %(cause)s")
_NO_ANSWER = gettext_noop("The model gave no answer: %(cause)s")
_UNCHECKED = gettext_noop("The guardrail rule “%(rule)s” could not check this conversation.")
_TOOL_FAILED = gettext_noop("The tool %(tool)s failed. The server's log has the details.")


class CouldNotRun(Exception):
    def __init__(self, reason: str, *, is_outage: bool = False) -> None:
        super().__init__(reason)
        self.is_outage = is_outage


class Play(DryRun):
    def __init__(
        self, script: Script, spec: TeamSpec, team_id: int, endpoints: Mapping[str, Endpoint]
    ) -> None:
        conversation = Conversation(team_id=team_id, context=dict(script.context))
        super().__init__(spec, conversation, CaseTools(script, team_id))
        self.script, self.endpoints = script, endpoints
        self.seen: list[Entry | Step | dict[str, Any]] = []
        self.turn_ms: list[int] = []

    async def outcome(self) -> dict[str, Any]:
        """The values of its result."""
        try:
            verdict = self._verdict(await self._play())
        except CouldNotRun as error:
            verdict = {"state": Result.State.ERROR, "error": mask(str(error)), "is_outage": error.is_outage}
        steps = [step for step in self.seen if isinstance(step, Step)]
        return verdict | {
            "timeline": self._timeline(),
            "turn_ms": self.turn_ms,
            "tokens": sum(step.input_tokens + step.output_tokens for step in steps),
            "cost": sum(step.cost for step in steps),
        }

    @property
    def _observed(self) -> Observed:
        return Observed(self.spec.entry, [entry for entry in self.seen if isinstance(entry, Entry)])

    def _verdict(self, checks: list[Check]) -> dict[str, Any]:
        return {
            "state": Result.State.PASSED if all(check.ok for check in checks) else Result.State.FAILED,
            "scores": scores_of(checks),
            "checks": [check._asdict() for check in checks],
            "destination": self._observed.destination(may_be_blocked=bool(self.script.blocked)),
        }

    async def _play(self) -> list[Check]:
        if any(agent.provider not in self.endpoints for agent in self.spec.agents):
            raise CouldNotRun(_NO_MODEL)
        if self.script.rubric and self.endpoints.get("", REHEARSAL) is REHEARSAL:
            raise CouldNotRun(_NO_JUDGE)
        for text in self.script.messages:
            await self._turn(text)
        tools = await in_database(tools_for, self.script)
        # It may load a language model.
        checks = await asyncio.to_thread(check_all, self.script, self._observed, tools)
        return [*checks, await self._judge()] if self.script.rubric else checks

    async def _turn(self, text: str) -> None:
        conversation, transcript, first = self.conversation, self.tools.transcript, len(self.seen)
        # As a person would write, or a long case would be taken for a flood.
        transcript[:] = [replace(entry, at=entry.at - BETWEEN_MESSAGES) for entry in transcript]
        conversation.language = detect_language(text) or conversation.language
        lines = masked_on_arrival(self.spec, text, conversation.last_seq + 1, self.script.own_numbers)
        self.seen += map(self._append, lines)
        started = time.monotonic()
        async with aclosing(self.answer()) as outputs:
            async for output in outputs:
                if isinstance(output, Entry | Step):
                    self.seen.append(output)
                elif isinstance(output, ModelInput):
                    self._note_handoffs(output)
        self.seen += [{"note": note} for note in self.tools.notes]
        self.tools.notes.clear()
        _check_it_ran(self.seen[first:])
        self.turn_ms.append(round((time.monotonic() - started) * 1000))

    def _note_handoffs(self, given: ModelInput) -> None:
        """By name only, since the run's spec has their descriptions."""
        agent, names = self.spec.agent(self.conversation.agent), {tool["name"] for tool in given.tools}
        if offered := [edge.to for edge in agent.handoffs if edge.tool_name in names]:
            self.seen.append({"offered": offered, "to_agent": agent.slug})

    def _context(self) -> Context:
        return replace(super()._context(), endpoints=self.endpoints, identifiers=self.script.own_numbers)

    async def _judge(self) -> Check:
        steps: list[Step] = []
        try:
            check = await judge(self.script.rubric, self._observed, self.spec, Context(self.endpoints), steps)
        except (ProvidersFailed, TimeoutError) as error:
            raise CouldNotRun(_JUDGE_FAILED % {"cause": str(error) or "it took too long"}) from None
        finally:
            self.seen += steps
        return check._replace(got=mask(check.got))

    def _timeline(self) -> list[dict[str, Any]]:
        moments: list[dict[str, Any]] = []
        for item in self.seen:
            if isinstance(item, Entry):
                moments.append(
                    {"event": {key: getattr(item, key) for key in ("kind", "text", "author", "data")}}
                )
            elif isinstance(item, Step):
                moments.append({"step": {key: getattr(item, key) for key in _STEP_KEYS}})
            else:
                moments.append(item)
        return moments


def _check_it_ran(turn: list[Any]) -> None:
    """A live turn carries on past some faults. What it does then proves nothing."""
    last_calls = {step.agent: step for step in turn if isinstance(step, Step) and step.kind == "model"}
    unanswered = [step.result for step in last_calls.values() if not step.ok]
    for entry in (item for item in turn if isinstance(item, Entry)):
        if entry.kind == Kind.ESCALATION and entry.data["is_failure"]:
            raise CouldNotRun(entry.data["reason"], is_outage=bool(unanswered))
        if entry.rule_action == "failed":
            raise CouldNotRun(_UNCHECKED % {"rule": entry.data["rule"]})
        if entry.kind == Kind.TOOL and entry.data["result"].get("error") == "tool_failed":
            raise CouldNotRun(_TOOL_FAILED % {"tool": entry.data["tool"]})
    if unanswered:  # A consulted agent's.
        raise CouldNotRun(_NO_ANSWER % {"cause": unanswered[0]}, is_outage=True)
