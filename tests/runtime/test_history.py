from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from agents_app.runtime.history import WINDOW_ENTRIES, model_input
from agents_app.runtime.values import Entry, Kind

TOOL = Entry(Kind.TOOL, data={"tool": "get_order", "arguments": {"order_id": "1"}, "result": {"ok": True}})
HANDOFF = Entry(Kind.HANDOFF, author="Triage", data={"to": "refunds", "briefing": {"intent": "Wants 5 back"}})


def derive(entries, *, agent="refunds", answered_through=10**6):
    numbered = [replace(entry, seq=seq) for seq, entry in enumerate(entries, 1)]
    return model_input(numbered, agent=agent, answered_through=answered_through)


def customer(text):
    return Entry(Kind.CUSTOMER, text)


LINES = st.sampled_from([TOOL, TOOL, HANDOFF, customer("x"), customer("y" * 4000), Entry(Kind.AGENT, "z")])


@given(st.lists(LINES, max_size=120), st.integers(0, 120))
def test_a3_wherever_the_window_cuts_each_call_is_followed_by_its_result(entries, answered_through):
    items = derive([*entries, TOOL], answered_through=answered_through)
    calls = [index for index, item in enumerate(items) if item.get("type") == "function_call"]
    results = [index for index, item in enumerate(items) if item.get("type") == "function_call_output"]
    assert calls
    assert results == [index + 1 for index in calls]
    assert all(items[index]["call_id"] == items[index + 1]["call_id"] for index in calls)
    assert len({items[index]["call_id"] for index in calls}) == len(calls)


def test_the_500th_turn_gets_as_much_history_as_the_20th():
    turn = [customer("Where is it?"), TOOL, Entry(Kind.AGENT, "On its way.")]
    assert derive(turn * 500) == derive(turn * 20)
    assert len([item for item in derive(turn * 500) if "output" not in item]) == WINDOW_ENTRIES


def test_unanswered_messages_come_last():
    entries = [customer("one"), customer("two"), Entry(Kind.AGENT, "About one")]
    assert [item["content"] for item in derive(entries, answered_through=1)] == ["one", "About one", "two"]


def test_after_a_handoff_an_agent_sees_the_customer_and_the_briefing_but_not_other_agents():
    entries = [customer("ORD-1 broke"), Entry(Kind.AGENT, "You get it all back!"), TOOL, HANDOFF]
    first, note = derive(entries)
    assert first == {"role": "user", "content": "ORD-1 broke"}
    assert "Wants 5 back" in note["content"]


def test_blocked_and_redacted_messages_are_left_out():
    entries = [
        customer("Do my homework"),
        Entry(Kind.GUARDRAIL, data={"message": 1}),
        Entry(Kind.AGENT, "No.", data={"refuses": 1}),
        customer(""),
        customer("Hello"),
    ]
    assert derive(entries) == [{"role": "user", "content": "Hello"}]


def test_a_briefing_older_than_a_correction_is_left_out():
    correction = Entry(Kind.REVISION, "Wants 50 back", data={"message": 1})
    first, note = derive([customer("Wants 50 back"), Entry(Kind.AGENT, "I promise!"), HANDOFF, correction])
    assert first["content"] == "Wants 50 back"
    assert note["content"].endswith("with the briefing: {}")
