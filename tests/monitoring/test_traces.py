import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from support.conversations.models import Customer
from support.environment.monitoring import CAPTURE_CONTENT, read_trace_receiver
from support.monitoring.counting import count_turns
from support.monitoring.models import TraceExport
from support.monitoring.sweeping import keep_watch
from support.monitoring.traces.export import export_due_traces
from support.turns.models import Turn
from tests.helpers.desk import settle
from tests.helpers.otlp_receiver import attributes_of
from tests.helpers.provider import Pause, answer, call, hand_off


def sweep():
    keep_watch()
    settle()


def test_a_turn_is_one_trace_and_holds_words_only_once_content_is_on(
    desk, model, receiver, settings, monkeypatch
):
    Customer.objects.filter(pk=desk.cleo.pk).update(external_id="private-id")
    model.will(
        answer(raw=[b'data: {"error": {"message": "private-error"}}\n\n']),
        hand_off("orders", "private-briefing"),
        call("private_name"),
        call("get_order", order_id="private-argument"),
        "private-reply",
        call("escalate_to_human", reason="private-reason"),
    )
    chat = desk.chat()
    chat.ask("Where is my private-question?")
    chat.ask("Thanks")
    assert not receiver.calls
    sweep()

    ((path, headers),) = receiver.calls
    assert (path, headers["Authorization"], headers["Content-Type"]) == (
        *("/api/public/otel/v1/traces", "Basic cGs6c2s=", "application/x-protobuf"),
    )
    assert "private" not in str(receiver.taken)
    assert attributes_of(receiver.taken[0].resource_spans[0].resource)["service.name"] == "switchboard"
    assert {attributes_of(span)["session.id"] for span in receiver.spans} == {str(chat.id)}
    first, second = (turn.key.bytes for turn in Turn.objects.order_by("pk"))
    assert {span.trace_id for span in receiver.spans} == {first, second}
    root, *children = (span for span in receiver.spans if span.trace_id == first)
    assert (root.name, {span.parent_span_id for span in children}) == ("invoke_agent shop", {root.span_id})
    of_kind = {}
    for span in children:
        assert root.start_time_unix_nano <= span.start_time_unix_nano <= root.end_time_unix_nano + 10**6
        of_kind.setdefault(attributes_of(span)["langfuse.observation.type"], []).append(span)
    assert of_kind.keys() == {"generation", "guardrail", "tool", "event"}
    assert [span.name for span in of_kind["tool"]] == ["execute_tool invalid_call", "execute_tool get_order"]
    assert [span.status.message for span in of_kind["generation"]] == ["the stream failed", "", "", "", ""]
    answered = attributes_of(of_kind["generation"][1])
    assert (answered["gen_ai.request.model"], answered["gen_ai.usage.input_tokens"]) == ("m", 100)
    assert json.loads(answered["langfuse.observation.cost_details"]) == {"total": 0.0004}
    span_ids = [span.span_id for span in receiver.spans]

    monkeypatch.setenv(CAPTURE_CONTENT, "true")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
    settings.TRACE_RECEIVER = read_trace_receiver()
    receiver.taken.clear()
    Turn.objects.update(stage=Turn.Stage.TO_EXPORT)
    sweep()
    assert [span.span_id for span in receiver.spans] == span_ids
    for part in ("id", "error", "briefing", "argument", "reply", "reason", "question"):
        assert f"private-{part}" in str(receiver.taken)
    assert json.loads(attributes_of(receiver.spans[0])["gen_ai.input.messages"]) == [
        {"role": "user", "parts": [{"type": "text", "content": "Where is my private-question?"}]}
    ]


def test_each_turn_arrives_once_despite_an_outage_a_rival_a_late_commit_and_a_refusal(
    desk, model, receiver, settings, root
):
    chat = desk.chat()
    for text in ("One", "Two", "Three"):
        model.will("Noted.")
        chat.ask(text)
    keys = [turn.key.bytes for turn in Turn.objects.order_by("pk")]
    late = Turn.objects.defer(None).earliest("pk")
    Turn.objects.filter(pk=late.pk).delete()

    receiver.statuses.append(503)
    sweep()
    sweep()  # Too soon to try again.
    assert (len(receiver.calls), receiver.taken) == (1, [])
    assert "HTTP 503. Turns not yet sent: 2" in root.get("/admin/status/").text

    TraceExport.objects.update(due_at=timezone.now())
    receiver.pause = Pause()
    receiver.statuses += [400, 400]  # The pair, and then the first of it alone.
    with ThreadPoolExecutor() as threads:
        threads.submit(export_due_traces, settings.TRACE_RECEIVER)
        receiver.pause.wait_until_reached()
        export_due_traces(settings.TRACE_RECEIVER)
        assert len(receiver.calls) == 2
        receiver.pause.release()
    assert "Turns that the receiver refused: 1." in root.get("/admin/status/").text

    late.save(force_insert=True)
    root.post("/admin/status/traces/")
    sweep()
    sweep()
    assert [span.trace_id for span in receiver.spans if not span.parent_span_id] == [keys[2], *keys[:2]]
    assert (count_turns(), set(Turn.objects.values_list("stage", flat=True))) == (0, {Turn.Stage.DONE})


def test_the_variables_are_read_as_opentelemetry_defines_them(monkeypatch):
    def read(**variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(f"OTEL_{name}", value)
            return read_trace_receiver()

    assert read() is None
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://collector:4318/")
    assert (read().url, read().has_content) == ("http://collector:4318/v1/traces", False)
    assert read(EXPORTER_OTLP_TRACES_ENDPOINT="https://example.com/in").url == "https://example.com/in"
    assert read(SDK_DISABLED="TRUE") is read(TRACES_EXPORTER="none") is None
    named = read(
        SERVICE_NAME="desk", RESOURCE_ATTRIBUTES="service.name=x, zone=a%2Cb", EXPORTER_OTLP_TIMEOUT="500"
    )
    assert (named.resource, named.timeout) == ({"service.name": "desk", "zone": "a,b"}, 0.5)
    for option, value in {
        "PROTOCOL": "grpc",
        "HEADERS": "a=hunter2%0Ab",
        "ENDPOINT": "collector:4318",
    }.items():
        with pytest.raises(ImproperlyConfigured, match=f"^OTEL_EXPORTER_OTLP_{option} ") as refusal:
            read(**{f"EXPORTER_OTLP_{option}": value})
        assert "hunter2" not in str(refusal.value)
