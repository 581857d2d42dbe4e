"""The engine, on the SDK's real Runner and client, against a scripted provider."""

import json

import pytest
from agents.tracing import get_trace_provider

from agents_app.runtime.handoffs import MAX_ARRIVALS
from agents_app.runtime.tools import StopTurn
from agents_app.runtime.turn import MAX_MODEL_CALLS
from agents_app.runtime.values import Endpoint, Kind
from tests.helpers.engine import endpoint, rule, run, team
from tests.helpers.provider import Call, answer, call, hand_off, refund

CARD = "4111111111111111"


def test_a_turn_hands_off_calls_a_tool_and_streams_its_reply(model, main):
    model.will(
        hand_off("refunds", "Wants money back"),
        call("get_order", order_id="ORD-1"),
        answer("It ", "is ", "on"),
    )
    result = run(main, "Refund ORD-1")
    assert result.of(Kind.HANDOFF)[0].data["briefing"]["intent"] == "Wants money back"
    assert result.of(Kind.TOOL)[0].data["result"] == {"order_id": "ORD-1", "status": "shipped"}
    assert result.replies == [result.on_screen] == ["It is on"]
    assert [
        (step.agent, step.result, step.input_tokens, step.output_tokens) for step in result.model_calls
    ] == [
        ("Triage", "called transfer_to_refunds", 100, 20),
        ("Refunds", "called get_order", 100, 20),
        ("Refunds", "replied", 100, 20),
    ]
    assert result.context == {"order_id": "ORD-1", "handoff_count": 1}
    assert "For refunds." in model.sent(0)
    assert all(
        text in model.sent(2) for text in ("Handle refunds.", "Wants money back", "Refund ORD-1", "shipped")
    )


def test_openai_is_asked_to_keep_nothing_and_is_sent_no_id_that_it_has_not_kept(model):
    model.will(answer("Looking.", Call("get_order", {"order_id": "1"})), "Done.")
    run(endpoint(model, style="responses"), owner="refunds")
    assert model.requests[1]["store"] is False
    assert [item.get("id") for item in model.requests[1]["input"]] == [None] * 4


def test_deepseek_gets_its_reasoning_back_and_a_blank_where_none_was_kept(model):
    function = {"name": "get_order", "arguments": '{"order_id": "1"}'}
    delta = {
        "reasoning_content": "Look first.",
        "tool_calls": [{"index": 0, "id": "a", "function": function}],
    }
    chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls"}]}
    model.will(hand_off("refunds"), answer(raw=[f"data: {json.dumps(chunk)}\n\n".encode()]), "Done.")
    run(endpoint(model, model="deepseek-v4-flash"))
    said = [message for message in model.requests[-1]["messages"] if message["role"] == "assistant"]
    assert [message["reasoning_content"] for message in said] == ["", "Look first."]


def test_the_sdk_exports_no_traces():
    assert get_trace_provider()._multi_processor._processors == ()


def test_the_environments_key_is_never_sent_to_another_provider(model, main, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    monkeypatch.setenv("OPENAI_ORG_ID", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: private")
    model.will("Hi")
    run(main)
    assert model.authorizations == ["Bearer none"]
    assert "private" not in str(model.headers[0])


def test_repeated_call_ids_do_not_confuse_a_run(model, main):
    both = answer(Call("get_order", {"order_id": "A"}), Call("get_order", {"order_id": "B"}))
    model.will(both, call("get_order", order_id="C"), "Done.")
    result = run(main, owner="refunds")
    assert [each["order_id"] for each in result.tool_calls] == ["A", "B", "C"]
    assert result.replies == ["Done."]


def test_escalating_ends_the_run_before_any_other_call(model, main):
    model.will(answer(Call("escalate", {"reason": "Upset"}), Call("get_order", {"order_id": "1"}, "call_2")))
    result = run(main, owner="refunds")
    assert (result.escalation.reason, result.escalation.is_failure) == ("Upset", False)
    assert (result.tool_calls, len(model.requests)) == ([], 1)


def test_a1_a_loop_of_handoffs_ends_with_a_person(model):
    model.will(*[hand_off("refunds"), hand_off("triage")] * 10)
    result = run(endpoint(model))
    assert len(result.of(Kind.HANDOFF)) == 2 * MAX_ARRIVALS
    assert result.escalation.is_failure


def test_a1_a_loop_of_tool_calls_ends_with_a_person(model):
    model.will(*[call("get_order", order_id="1")] * 20)
    result = run(endpoint(model), owner="refunds")
    assert len(model.requests) == MAX_MODEL_CALLS
    assert "12 model calls" in result.escalation.reason


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        (Call("pay me now!", {}), "no such tool"),
        (Call("get_order", '{"order_id": '), "must be a JSON object"),
        (Call("get_order", "[1]"), "must be a JSON object"),
        (Call("get_order", {"order": "1"}), "order_id: Field required"),
        (Call("request_refund", {"order_id": "1", "amount": True, "reason": ""}), "must be a number"),
        (Call("transfer_to_triage", "{oops"), "keys. intent"),
        (Call("transfer_to_triage", {"todo": "Refund it"}), "keys. intent"),
    ],
)
def test_a9_a_wrong_call_is_explained_and_may_be_tried_again(model, main, mistake, told):
    model.will(answer(mistake), call("get_order", order_id="1"), "Done.")
    result = run(main, owner="refunds")
    assert told in model.sent(1)
    assert (result.tool_calls, result.replies) == ([{"order_id": "1"}], ["Done."])


def test_a_tool_that_crashes_tells_the_model_no_secrets(model):
    model.will(call("get_order", order_id="1"), "Sorry.")
    result = run(endpoint(model), owner="refunds", tool_result=RuntimeError("password=hunter2"))
    assert "tool_failed" in model.sent()
    assert "hunter2" not in model.sent()
    assert result.replies == ["Sorry."]


def test_a_tool_can_stop_the_turn(model):
    model.will(refund("1", 5), "I will talk on regardless.")
    with pytest.raises(StopTurn):
        run(endpoint(model), owner="refunds", tool_result=StopTurn())
    assert len(model.requests) == 1


def test_a7_a_card_number_from_a_model_or_a_tool_goes_nowhere(model, main):
    arguments = {"order_id": "1", "amount": 5, "reason": f"卡{CARD}"}
    model.will(
        answer("卡号4111 11", "11 1111 1", "111。", Call("request_refund", arguments)), answer(*f"Is {CARD}")
    )
    result = run(main, owner="refunds", tool_result={"note": f"Paid with {CARD}"})
    assert result.replies == ["卡号[card ••••1111]。", "Is [card ••••1111]"]
    assert result.streamed == "".join(result.replies)
    assert "41111111" not in f"{result.outputs} {result.tool_calls} {model.sent()}".replace(" ", "")


def test_a7_a_tracking_number_that_looks_like_a_card_passes(model):
    model.will(call("get_order", order_id="1"), answer(*f"Track {CARD}."))
    result = run(endpoint(model), owner="refunds", tool_result={"order_id": "1", "tracking_number": CARD})
    assert result.replies == [result.on_screen] == [f"Track {CARD}."]


def test_a_blocked_reply_is_replaced_and_its_tool_call_dropped(model, main):
    words = [
        "Well, let me see what we have here. ",
        "Use the staff ",
        "code now.",
        Call("get_order", {"order_id": "1"}),
    ]
    model.will(answer(*words))
    result = run(main, owner="refunds", spec=team(rules=[rule("output", "staff code")]))
    assert result.streamed.startswith("Well")
    assert "staff" not in result.streamed
    assert (result.on_screen, result.replies, result.tool_calls) == ("", ["No."], [])


def test_a_models_thoughts_are_not_its_reply(model):
    model.will(answer("<thi", "nk>They seem cross", "</think>\n", "Hello!"))
    result = run(endpoint(model))
    assert result.replies == [result.streamed] == ["Hello!"]


def test_only_the_blocked_one_of_two_messages_is_kept_from_the_model(model):
    model.will("Hi!")
    result = run(endpoint(model), "Do my homework", "Hello", spec=team(rules=[rule("input", "homework")]))
    assert result.replies == ["No.", "Hi!"]
    assert model.said_by("user") == ["Hello"]


def test_an_agents_own_rule_runs_on_the_handoff_to_it(model):
    model.will(hand_off("refunds"), hand_off("refunds"), "Hi!")
    spec = team(refund_rules=[rule("input", "bitcoin")])
    result = run(endpoint(model), "Refund me in bitcoin", "Or to my card", spec=spec)
    assert result.replies == ["No.", "Hi!"]
    assert len(result.of(Kind.HANDOFF)) == 1
    assert "Handle refunds." in model.sent()
    assert "bitcoin" not in model.sent()


def test_a_rule_can_send_a_message_to_a_person(model):
    result = run(
        endpoint(model), "My lawyer will call", spec=team(rules=[rule("input", "lawyer", action="escalate")])
    )
    assert result.escalation.reason == "The guardrail rule “Rule” matched."
    assert model.requests == []


def test_a_stream_without_a_last_newline_or_token_counts_is_still_an_answer(model):
    chunk = {"choices": [{"index": 0, "delta": {"content": "Hi"}, "finish_reason": "stop"}]}
    content = [{"type": "output_text", "text": "Hi", "annotations": []}]
    response = {
        "output": [{"type": "message", "role": "assistant", "content": content}],
        "usage": {"total_tokens": 1},
    }
    completed = {"type": "response.completed", "response": response}
    model.will(
        answer(raw=[f"data: {json.dumps(chunk)}".encode()]),
        answer(raw=[f"data: {json.dumps(completed)}\n\n".encode()]),
    )
    for style in ("chat_completions", "responses"):
        result = run(endpoint(model, style=style))
        assert (result.replies, result.model_calls[0].input_tokens) == (["Hi"], 0)


def test_gemini_gets_back_the_signatures_of_calls_that_it_sent_at_one_index(model):
    def fragment(order_id):
        function = {"name": "get_order", "arguments": json.dumps({"order_id": order_id})}
        extra = {"google": {"thought_signature": f"signed-{order_id}"}}
        return {"index": 0, "id": order_id, "function": function, "extra_content": extra}

    chunk = {"choices": [{"delta": {"tool_calls": [fragment("A"), fragment("B")]}, "finish_reason": "stop"}]}
    model.will(answer(raw=[f"data: {json.dumps(chunk)}\n\n".encode()]), "Done.")
    result = run(endpoint(model, model="gemini-3-flash"), owner="refunds")
    assert result.tool_calls == [{"order_id": "A"}, {"order_id": "B"}]
    sent_back = model.requests[1]["messages"][2]["tool_calls"]
    assert [each["extra_content"]["google"]["thought_signature"] for each in sent_back] == [
        "signed-A",
        "signed-B",
    ]


def test_only_openai_is_asked_not_to_store_a_chat_completion(model, monkeypatch):
    monkeypatch.setattr("agents_app.runtime.providers.base.OPENAI_URL", model.url)
    model.will("Hi", "Hi")
    run(Endpoint(name="main", style="chat_completions", model="m"))
    run(endpoint(model))
    assert [request.get("store") for request in model.requests] == [False, None]
