"""A stored turn as one trace, in OpenTelemetry's GenAI conventions and with what Langfuse adds to them.

Only names that staff chose, numbers and fixed words are written here. All else comes from `content`.
"""

import hashlib
import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from agents_app.runtime.values import Kind, ModelInput, Step
from support.conversations.models import Event
from support.turns.models import Turn
from support.turns.raw_calls import raw_calls_of

from ..model_calls import result_of, steps_in
from . import content
from .content import Attributes
from .reading import StoredTurn

_VALUE_FIELDS = {int: "int_value", float: "double_value", str: "string_value"}


def key_values(attributes: Mapping[str, Any]) -> list[KeyValue]:
    return [
        KeyValue(key=key, value=AnyValue(**{_VALUE_FIELDS[type(value)]: _encodable(value)}))
        for key, value in attributes.items()
        if value not in (None, "")
    ]


def _encodable(value: Any) -> Any:
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


class Trace:
    """Its ids follow from the turn's, so a receiver can tell one that is sent twice."""

    def __init__(self, stored: StoredTurn, *, has_content: bool) -> None:
        turn = stored.turn
        assert turn.key
        self.spans: list[Span] = []
        self._id, self._has_content = turn.key.bytes, has_content
        # Langfuse filters single spans, so each carries what is true of the whole trace.
        self._shared: Attributes = {
            "session.id": str(turn.conversation_id),
            "gen_ai.conversation.id": str(turn.conversation_id),
            "langfuse.trace.name": turn.release.team.slug,
            "langfuse.version": str(turn.release.number),
            "langfuse.trace.metadata.outcome": turn.outcome,
        } | (content.of_customer(turn) if has_content else {})
        self._add_root(stored)
        calls = iter(raw_calls_of(turn) if has_content else ())
        for step in steps_in(turn.steps):
            self._add_step(step, next(calls, None) if step.kind == "model" else None)
        for line in stored.lines:
            if line.kind in (Kind.TOOL, Kind.HANDOFF):
                self._add_line(line)

    def _add_root(self, stored: StoredTurn) -> None:
        turn, team = stored.turn, stored.turn.release.team.slug
        attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": team}
        if self._has_content:
            attributes |= content.of_turn(stored.asked, stored.lines)
        error = "the turn failed" if turn.outcome == Turn.Outcome.FAILED else ""
        self._add(f"invoke_agent {team}", "agent", turn.started_at, turn.duration_ms, attributes, error)

    def _add_step(self, step: Step, call: ModelInput | None) -> None:
        result = result_of(step)
        attributes: Attributes = {"gen_ai.agent.name": step.agent, "switchboard.result": result}
        if self._has_content:
            attributes |= content.of_step(step, call)
        if step.kind != "model":
            error = "the rule could not check" if result == "error" else ""
            self._add(f"guardrail {step.name}", "guardrail", step.at, step.duration_ms, attributes, error)
            return
        attributes |= {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": step.detail,
            "gen_ai.request.model": step.name,
            "gen_ai.usage.input_tokens": int(step.input_tokens) or None,
            "gen_ai.usage.output_tokens": int(step.output_tokens) or None,
            # With none, Langfuse takes the price from its own list of models.
            "langfuse.observation.cost_details": json.dumps({"total": step.cost}) if step.cost else None,
        }
        error = step.result if result == "error" else ""  # In our words. The provider's are `step.error`.
        span = self._add(f"chat {step.name}", "generation", step.at, step.duration_ms, attributes, error)
        span.kind = Span.SPAN_KIND_CLIENT

    def _add_line(self, line: Event) -> None:
        attributes = {"gen_ai.agent.name": line.author} | (content.of_line(line) if self._has_content else {})
        if line.kind == Kind.HANDOFF:
            self._add(f"handoff {line.data['to']}", "event", line.at, 0, attributes)
            return
        # A model may have made up the name in a malformed call, from anything that it has read.
        tool = "invalid_call" if line.data.get("malformed") and not self._has_content else line.data["tool"]
        attributes |= {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool}
        error = "the tool returned an error" if "error" in line.data.get("result", ()) else ""
        self._add(f"execute_tool {tool}", "tool", line.at, line.data.get("duration_ms", 0), attributes, error)

    def _add(
        self, name: str, kind: str, at: datetime, milliseconds: float, attributes: Attributes, error: str = ""
    ) -> Span:
        start = round(at.timestamp() * 10**6) * 1000
        own = {"langfuse.observation.type": kind, "error.type": error}
        span = Span(
            trace_id=self._id,
            span_id=hashlib.sha256(b"%b%d" % (self._id, len(self.spans))).digest()[:8],
            parent_span_id=self.spans[0].span_id if self.spans else b"",
            name=name,
            kind=Span.SPAN_KIND_INTERNAL,
            start_time_unix_nano=start,
            end_time_unix_nano=start + round(max(0, milliseconds) * 10**6),
            attributes=key_values(self._shared | own | attributes),
            status=Status(code=Status.STATUS_CODE_ERROR, message=error) if error else None,
        )
        self.spans.append(span)
        return span
