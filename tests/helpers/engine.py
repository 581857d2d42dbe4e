"""Run the engine alone, on plain values."""

import asyncio
from dataclasses import dataclass, replace

from agents_app.guardrails.language import detect_language
from agents_app.runtime.context import advance
from agents_app.runtime.tools import TOOLS
from agents_app.runtime.turn import run_turn
from agents_app.runtime.values import Context, Delta, Discard, Endpoint, Entry, Kind, Step, Transcript
from agents_app.spec.validation import parse_team


def team(*, rules=(), refund_rules=(), triage=None, refunds=None, edge=None, **keys):
    """Triage and Refunds, with these keys added to each, to the handoff between them, and to the team."""
    return parse_team(
        {
            "slug": "test",
            "name": "Test",
            "entry": "triage",
            "rules": rules,
            "agents": [
                {
                    "slug": "triage",
                    "name": "Triage",
                    "instructions": "Route the customer.",
                    "tools": ["escalate"],
                    "handoffs": [{"to": "refunds", "description": "For refunds.", **(edge or {})}],
                    **(triage or {}),
                },
                {
                    "slug": "refunds",
                    "name": "Refunds",
                    "instructions": "Handle refunds.",
                    "tools": ["get_order", "request_refund", "escalate"],
                    "handoffs": [{"to": "triage", "description": "For anything else."}],
                    "rules": refund_rules,
                    **(refunds or {}),
                },
            ],
            **keys,
        }
    )


def rule(stage, *terms, kind="keywords", action="block", **keys):
    usual = {"name": "Rule", "stage": stage, "kind": kind, "terms": terms, "action": action, "reply": "No."}
    return usual | keys


def endpoint(provider, **options):
    return Endpoint(
        **{"name": "main", "style": "chat_completions", "model": "m"} | options, base_url=provider.url
    )


@dataclass
class Result:
    outputs: list
    tool_calls: list

    def of(self, kind):
        return [output for output in self.outputs if isinstance(output, Entry) and output.kind == kind]

    @property
    def replies(self):
        return [entry.text for entry in self.of(Kind.AGENT)]

    @property
    def streamed(self):
        """Every delta, whether or not it was discarded later."""
        return "".join(output.text for output in self.outputs if isinstance(output, Delta))

    @property
    def on_screen(self):
        text = ""
        for output in self.outputs:
            if isinstance(output, Delta):
                text += output.text
            elif isinstance(output, Discard):
                text = ""
        return text

    @property
    def model_calls(self):
        return [output for output in self.outputs if isinstance(output, Step) and output.kind == "model"]

    @property
    def entries(self):
        return [output for output in self.outputs if isinstance(output, Entry)]

    @property
    def rule_actions(self):
        return [entry.rule_action for entry in self.of(Kind.GUARDRAIL)]

    @property
    def context(self):
        return advance("", {}, self.entries)[1]

    @property
    def escalation(self):
        return self.outputs[-1].escalation


class Talk:
    """A conversation of several turns. Its tools only note their arguments."""

    def __init__(self, main, spec=None, *, owner="", context=None, fallback=None, tool_result=None):
        self.spec, self.owner, self.context, self.entries = spec or team(), owner, context or {}, []
        self._endpoints = {"": main} | {each.name: each for each in (main, fallback) if each}
        self._tool_result = tool_result

    def add(self, entry):
        self.entries.append(replace(entry, seq=len(self.entries) + 1))
        self.owner, self.context = advance(self.owner, self.context, [entry])

    def say(self, *messages):
        done, tool_calls = len(self.entries), []
        for text in messages:
            self.add(Entry(Kind.CUSTOMER, text))

        async def tool(arguments):
            tool_calls.append(arguments.model_dump())
            if isinstance(self._tool_result, Exception):
                raise self._tool_result
            return self._tool_result or {"order_id": arguments.order_id, "status": "shipped"}

        async def collect():
            transcript = Transcript(tuple(self.entries), done, done)
            context = Context(self._endpoints, detect_language(messages[-1]) or "en", self.context)
            turn = run_turn(self.spec, self.owner, transcript, context, dict.fromkeys(TOOLS, tool))
            return [output async for output in turn]

        result = Result(asyncio.run(collect()), tool_calls)
        for entry in result.entries:
            self.add(entry)
        return result


def run(main, *messages, spec=None, **options):
    return Talk(main, spec, **options).say(*messages or ["Hello"])
