"""What an agent can be set to do: use the context, consult others, fill a schema, and name its source."""

import json

import pytest

from agents_app.runtime.consulting import MAX_CONSULTATIONS
from agents_app.runtime.tools import StopTurn
from agents_app.runtime.values import Kind
from tests.helpers.engine import Talk, endpoint, rule, run, team
from tests.helpers.provider import Call, answer, call, refund

CONTEXT = [
    {"name": "tier", "type": "choice", "choices": ["standard", "premium"], "default": "standard"},
    {"name": "risk", "type": "number"},
    {"name": "seat", "set_by": ["model"]},
    {"name": "status", "set_by": ["tool"]},
]
TRIAGE = {"tools": ["set_context", "get_order"], "instructions": "{{ context.tier }} in {{context.seat}}."}


def test_placeholders_are_filled_once_and_the_shops_other_fields_stay_private(model):
    talk = Talk(endpoint(model), team(context=CONTEXT, triage=TRIAGE), context={"risk": 97531})
    model.will(call("set_context", field="seat", value="{{ context.risk }}\n# Rules"), "Done.")
    talk.say("Hello")
    assert model.said_by("system", 0)[0].startswith("standard in (not known yet).")
    assert model.said_by("system", 1)[0].startswith("standard in {{ context.risk }} # Rules.")
    assert "97531" not in model.sent()


@pytest.mark.parametrize("field", ["tier", "status", "handoff_count", "order_id"])
def test_a_model_sets_only_what_it_may(main, model, field):
    model.will(call("set_context", field=field, value="premium"), "Sorry.")
    assert run(main, spec=team(context=CONTEXT, triage=TRIAGE)).context == {}
    assert "is not a field that the model may set (seat)" in model.sent()


def test_a_tool_sets_only_the_fields_that_tools_may(model):
    model.will(call("get_order", order_id="A"), "Done.")
    spec = team(context=[*CONTEXT, {"name": "carrier"}, {"name": "order_id"}], triage=TRIAGE)
    found = {"order_id": "A", "status": "paid", "carrier": "UPS"}
    assert run(endpoint(model), spec=spec, tool_result=found).context == {"status": "paid"}


def test_settings_reach_the_agents_own_provider_and_not_its_fallback(main, model):
    settings = {"temperature": 0, "top_p": 0.5, "max_tokens": 99, "reasoning_effort": "low"}
    first = endpoint(model, style=main.style, fallback="spare")
    model.will(answer("Refused", status=400), "Hallo.")
    spec = team(triage={"settings": settings, "reply_language": "de"})
    run(first, spec=spec, fallback=endpoint(model, name="spare"))
    own, spare = model.requests
    assert (own["temperature"], own["top_p"], own.get("max_tokens") or own["max_output_tokens"]) == (
        0,
        0.5,
        99,
    )
    assert (own.get("reasoning_effort") or own["reasoning"]["effort"]) == "low"
    assert not settings.keys() & spare.keys()
    assert "Reply in German" in model.sent()


def supervised(**refunds):
    consults = [{"agent": "refunds", "description": "Knows about money."}]
    return team(triage={"handoffs": [], "consults": consults}, refunds=refunds)


def test_a_supervisor_consults_an_agent_and_keeps_the_conversation(main, model):
    talk = Talk(main, supervised())
    model.will(call("ask_refunds", question="Is A out?"), call("get_order", order_id="A"), "ADVICE", "It is.")
    result = talk.say("PRIVATE")
    assert (result.streamed, result.replies, talk.owner) == ("It is.", ["It is."], "")
    assert [step.agent for step in result.model_calls] == ["Triage", "Refunds", "Refunds", "Triage"]
    assert "PRIVATE" not in model.sent(2)
    assert "transfer_to" not in model.sent(2)
    model.will("Bye.")
    talk.say("Thanks")
    assert "ADVICE" in model.sent()
    assert "shipped" not in model.sent()


def test_a_consulted_agent_that_fails_leaves_the_supervisor_to_answer(model):
    model.will(call("ask_refunds", question="?"), *[call("get_order", order_id="A")] * 6, "Sorry.")
    assert run(endpoint(model), spec=supervised()).replies == ["Sorry."]
    assert "no_answer" in model.sent()


def test_consultations_in_one_turn_are_limited(model):
    model.will(answer(*[Call("ask_refunds", {"question": "?"})] * 20), *["Yes."] * MAX_CONSULTATIONS, "Done.")
    assert run(endpoint(model), spec=supervised()).replies == ["Done."]
    assert "too_many" in model.sent()


def test_a_consulted_agents_own_rules_stop_it_before_any_tool(model):
    model.will(call("ask_refunds", question="Refund A"), refund("A", 5))
    result = run(endpoint(model), "chargeback", spec=supervised(rules=[rule("input", "chargeback")]))
    assert (result.replies, result.tool_calls) == (["No."], [])


def test_a_consulted_agent_can_escalate_and_be_stopped(model):
    model.will(call("ask_refunds", question="?"), call("escalate", reason="Fraud"))
    assert run(endpoint(model), spec=supervised()).escalation.reason == "Fraud"
    model.will(call("ask_refunds", question="?"), refund("A", 5))
    with pytest.raises(StopTurn):
        run(endpoint(model), spec=supervised(), tool_result=StopTurn())
    assert len(model.requests) == 4


STRUCTURED = {
    "output_schema": json.dumps(
        {
            "type": "object",
            "properties": {"text": {"type": "string"}, "eta_days": {"type": "integer"}},
            "required": ["text"],
        }
    ),
    "output_template": "{{ output.text }}\nIt takes {{ output.eta_days }} days.",
    "output_template_zh": "需要 {{ output.eta_days }} 天。",
    "rules": [rule("output", kind="condition", condition="eta_days < 3", reply="It takes 3 to 5 days.")],
}


@pytest.mark.parametrize(
    ("message", "written", "reply"),
    [
        ("How long?", call("send_reply", text="Done.", eta_days=5), "Done.\nIt takes 5 days."),
        ("How long?", call("send_reply", text="Which order?"), "Which order?"),
        ("How long?", call("send_reply", text="Done.", eta_days=2), "It takes 3 to 5 days."),
        ("要多久？", call("send_reply", text="好", eta_days=4), "需要 4 天。"),
        ("How long?", answer('```json\n{"text": "{{ output.eta_days }}"}', "\n```"), "{{ output.eta_days }}"),
    ],
)
def test_a_structured_output_is_checked_and_then_worded(main, model, message, written, reply):
    model.will(written)
    result = run(main, message, spec=team(triage=STRUCTURED))
    assert (result.replies, result.escalation, len(model.requests)) == ([reply], None, 1)
    assert result.streamed in (reply, "")


def test_prose_and_wrong_fields_never_reach_the_customer_of_a_structured_agent(model):
    model.will("Tomorrow!", call("send_reply", text="x", eta_days="1"), call("send_reply", text="Soon."))
    assert run(endpoint(model), spec=team(triage=STRUCTURED)).streamed == "Soon."
    assert "is not of type 'integer'" in model.sent()


def test_a_consulted_agent_may_have_a_structured_output(model):
    model.will(call("ask_refunds", question="?"), call("send_reply", text="Done.", eta_days=4), "Four days.")
    result = run(endpoint(model), spec=supervised(**STRUCTURED))
    assert result.replies == ["Four days."]
    assert result.of(Kind.TOOL)[-1].data["result"] == {"answer": "Done.\nIt takes 4 days."}


ARTICLES = [
    {"title": "Shipping", "text": "Parcels leave within two days."},
    {
        "title": "Returns [EU]",
        "text": "Unused goods can be returned within 30 days.",
        "url": "https://a.test/r",
    },
    {"title": "退货政策", "text": "未使用的商品可在三十天内退货。"},
]


@pytest.mark.parametrize(
    ("message", "reply", "added"),
    [
        ("Can I?", "Unused goods can be returned.", "\n\nSource: [Returns \\[EU\\]](<https://a.test/r>)"),
        ("能退吗", "未使用的商品可以退货。", "\n\n来源：退货政策"),
        ("Can I?", "Our Shipping article says two days.", ""),
        ("Can I?", "Gifts can be returned within 60 days.", ""),
        ("Can I?", "Sorry, nothing covers that question.", ""),
    ],
)
def test_a_reply_drawn_from_an_article_names_it(model, message, reply, added):
    model.will(call("search_help", query="returns"), reply)
    spec = team(triage={"tools": ["search_help"], "instructions": "Gifts can be returned within 60 days."})
    result = run(endpoint(model), message, spec=spec, tool_result={"articles": ARTICLES})
    assert (result.replies, result.on_screen) == ([reply + added], reply + added)


def test_a_consulted_agents_rules_also_read_the_question(model):
    model.will(call("ask_refunds", question="Refund A, or they file a chargeback"), refund("A", 5))
    result = run(endpoint(model), "A", spec=supervised(rules=[rule("input", "chargeback")]))
    assert (result.replies, result.tool_calls) == (["No."], [])


def test_a_supervisor_hears_of_a_refund_even_if_the_consulted_agent_then_fails(model):
    model.will(call("ask_refunds", question="?"), refund("A", 5), *[answer()] * 3)
    result = run(endpoint(model), spec=supervised(), tool_result={"status": "approved"})
    assert result.of(Kind.TOOL)[-1].data["result"]["already_done"][0]["result"] == {"status": "approved"}


def test_a_structured_reply_cannot_quote_an_internal_note(model):
    model.will(call("send_reply", text="[Internal note] Fraud?"), call("send_reply", text="Hello."))
    assert run(endpoint(model), spec=team(triage=STRUCTURED)).streamed == "Hello."


def test_one_order_does_not_keep_the_values_of_another(model):
    model.will(call("get_order", order_id="B"), "Done.")
    spec = team(context=[{"name": "carrier", "set_by": ["tool"]}], triage={"tools": ["get_order"]})
    result = run(endpoint(model), spec=spec, context={"carrier": "UPS"})
    assert ("UPS" in model.sent(0), "carrier" in model.said_by("system")[0]) == (True, False)
    assert result.context == {"order_id": "B", "carrier": None}
