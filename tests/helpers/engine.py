"""Run the engine alone, on plain values."""

import asyncio
from dataclasses import dataclass

from agents_app.runtime.context import advance
from agents_app.runtime.turn import run_turn
from agents_app.runtime.values import Context, Delta, Discard, Endpoint, Entry, Kind, Step, Transcript
from agents_app.spec.validation import parse_team


def team(*, rules=(), refund_rules=()):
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
                    "handoffs": [{"to": "refunds", "description": "For refunds."}],
                },
                {
                    "slug": "refunds",
                    "name": "Refunds",
                    "instructions": "Handle refunds.",
                    "tools": ["get_order", "request_refund", "escalate"],
                    "handoffs": [{"to": "triage", "description": "For anything else."}],
                    "rules": refund_rules,
                },
            ],
        }
    )


def rule(stage, *terms, kind="keywords", action="block"):
    return {"name": "Rule", "stage": stage, "kind": kind, "terms": terms, "action": action, "reply": "No."}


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
    def context(self):
        return advance("", {}, self.entries)[1]

    @property
    def escalation(self):
        return self.outputs[-1].escalation


def run(main, *messages, spec=None, owner="", fallback=None, tool_result=None):
    tool_calls = []

    async def tool(arguments):
        tool_calls.append(arguments.model_dump())
        if isinstance(tool_result, Exception):
            raise tool_result
        return tool_result or {"order_id": arguments.order_id, "status": "shipped"}

    entries = tuple(Entry(Kind.CUSTOMER, text, seq=seq) for seq, text in enumerate(messages or ["Hello"], 1))
    endpoints = {"": main} | {each.name: each for each in (main, fallback) if each}
    tools = {"get_order": tool, "request_refund": tool}

    async def collect():
        turn = run_turn(spec or team(), owner, Transcript(entries), Context(endpoints), tools)
        return [output async for output in turn]

    return Result(asyncio.run(collect()), tool_calls)
