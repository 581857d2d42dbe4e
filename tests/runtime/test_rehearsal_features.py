"""The rehearsal model on teams that are not bundled, as an editor might build them."""

import json

import pytest

from agents_app.runtime.values import Kind
from agents_app.spec.validation import parse_team
from tests.teams.conversation import Desk

VIEWS = ["briefing", "fields", "customer", "messages", "nested", "full"]


def agent(slug, instructions="Be kind.", **options):
    return {"slug": slug, "name": slug.title(), "instructions": instructions, **options}


def desk_of(*agents, **options):
    return Desk(
        parse_team({"slug": "t", "name": "T", "entry": agents[0]["slug"], "agents": agents} | options)
    )


def edge(to, description="Onward.", **options):
    return {"to": to, "description": description, **options}


@pytest.mark.parametrize("view", VIEWS)
def test_a_request_is_seen_through_after_any_view_and_not_handed_back(view):
    options = {"sees": view, "fields": [{"name": "why"}]}
    desk = desk_of(
        agent("door", handoffs=[edge("till", "Refunds.", **options)]),
        agent(
            "till", tools=["get_order", "request_refund"], handoffs=[edge("door", "Broken vases.", **options)]
        ),
    )
    desk.say("Hello")
    assert desk.say("The vase is broken, I want a refund") == "Could you tell me the order number?"
    desk.say("ORD-8821")
    desk.say("25")
    assert (desk.refunds, desk.context["handoff_count"]) == ([("ORD-8821", 25)], 1)


@pytest.mark.parametrize("view", ["briefing", "nested", "full"])
def test_what_one_stage_found_is_told_by_the_next(view):
    desk = desk_of(
        agent("finder", must_hand_off=True, tools=["get_order"], handoffs=[edge("teller", sees=view)]),
        agent("teller"),
    )
    assert "SF100200" in desk.say("Track ORD-8821")


def test_an_agent_that_must_hand_off_does_so_with_nothing_to_go_on():
    fields = [{"name": "guests"}, {"name": "booking_code"}, {"name": "room", "choices": ["suite", "other"]}]
    desk = desk_of(
        agent(
            "door",
            must_hand_off=True,
            handoffs=[edge("spa", "Massages."), edge("desk", "Anything else.", fields=fields)],
        ),
        agent("spa"),
        agent("desk"),
        context=[{"name": "guests", "type": "number", "set_by": ["model"]}],
    )
    desk.say("Hmm")
    handoff = next(entry for entry in desk.entries if entry.kind == Kind.HANDOFF)
    assert handoff.data["fields"] == {"guests": "0", "booking_code": "unknown", "room": "other"}


@pytest.mark.parametrize(
    ("message", "saved"),
    [
        ("My nickname is Bo. Hi!", {"nickname": "Bo"}),
        ("Guests: 4, and the garden would be nice", {"guests": 4, "area": "garden"}),
        ("Table b12", {"table": "B12"}),
        ("We come at 8", {}),
    ],
)
def test_what_the_customer_states_is_saved(message, saved):
    fields = [
        {"name": "nickname"},
        {"name": "guests", "type": "number"},
        {"name": "area", "type": "choice", "choices": ["bar", "garden"]},
        {"name": "table", "description": "For example C4"},
    ]
    desk = desk_of(
        agent("host", tools=["set_context"]), context=[each | {"set_by": ["model"]} for each in fields]
    )
    assert ("I have noted" in desk.say(message), desk.context) == (bool(saved), saved)


def test_a_schema_that_it_has_never_seen_is_filled():
    properties = {
        "mood": {"enum": ["calm", "angry", "sad"]},
        "answer": {"type": "string"},
        "parcel": {"type": "object", "properties": {"tracking_number": {"type": ["string", "null"]}}},
        "wait_hours": {"anyOf": [{"type": "integer", "maximum": 24}, {"type": "null"}]},
        "score": {"type": "number", "minimum": 1},
        "is_done": {"type": "boolean"},
        "tags": {"type": "array"},
    }
    schema = json.dumps({"type": "object", "properties": properties, "required": list(properties)})
    desk = desk_of(
        agent("a", tools=["get_order"], output_schema=schema, output_template="{{ output.answer }}")
    )
    reply = desk.say("I am sad. Track ORD-8821, I have waited 30 hours")
    assert desk.entries[-1].data["arguments"] == {
        "mood": "sad",
        "answer": reply,
        "parcel": {"tracking_number": "SF100200"},
        "wait_hours": 24,
        "score": 1,
        "is_done": False,
        "tags": [],
    }


@pytest.mark.parametrize(
    ("question", "message", "is_blocked"),
    [
        ("Does the message mention gambling?", "Any gambling tips?", True),
        ("Does the message mention gambling?", "Did you get my message?", False),
        ("Is it about a rival, such as Acme Tools or 某某商城?", "某某商城更便宜", True),
        ("Is it about a rival, such as Acme Tools or 某某商城?", "Do your tools have a rival?", False),
    ],
)
def test_a_judge_matches_the_words_of_its_question_and_says_so(question, message, is_blocked):
    rule = {"name": "Judge", "stage": "input", "kind": "judge", "question": question, "reply": "No."}
    desk = desk_of(agent("a"), rules=[rule])
    assert (desk.say(message) == "No.") == is_blocked
    assert ("only matched words" in desk.steps[0].error) == is_blocked


def test_a_language_that_it_cannot_write_is_routed_and_owned_up_to():
    desk = desk_of(
        agent("door", handoffs=[edge("seoul", "The customer speaks Korean.")]),
        agent("seoul", reply_language="ko"),
    )
    assert desk.say("주문이 어디에 있나요").endswith("(The rehearsal model writes only English and Chinese.)")


def test_a_fact_that_fits_better_beats_an_article():
    desk = desk_of(agent("a", "We ship to Norway by boat.", tools=["search_help"]))
    desk.articles = [{"title": "Abroad", "text": "We ship worldwide."}]
    assert desk.say("Do you ship to Norway?").startswith("We ship to Norway by boat.")
    assert desk.say("Do you ship worldwide?").startswith("We ship worldwide.")
