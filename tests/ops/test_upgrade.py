"""What the first database format stored opens, whole, in this one."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from agents_app.definitions.actions import import_team, publish_team, roll_back
from agents_app.definitions.models import Release, Team
from agents_app.definitions.specs import has_unpublished_changes, release_spec
from tests.helpers.desk import browser_of
from tests.helpers.engine import team

FIRST_FORMAT = [(app, "0001_initial") for app in ("definitions", "conversations", "turns")]
# Both as that version wrote them.
DIGEST = "a447668c2b3196025668bf048c14e154cb33f7aa50dd46053d070176d4e971be"
RULE = {"name": "R", "stage": "input", "kind": "keywords", "action": "block", "reply": "No.", "reply_zh": ""}
AGENTS = [
    {"slug": "a", "name": "A", "instructions": "Route.", "model": "", "tools": []},
    {"slug": "b", "name": "B", "instructions": "Say {{ hi }}.", "model": "", "tools": ["get_order"]},
]
SNAPSHOT = {
    **{"format": 1, "slug": "old", "name": "Old", "entry": "a", "instructions": ""},
    "rules": [RULE | {"terms": ["spam"]}],
    "agents": [
        AGENTS[0] | {"provider": "", "handoffs": [{"to": "b", "description": "For b."}], "rules": []},
        AGENTS[1] | {"provider": "", "handoffs": [], "rules": []},
    ],
}
LINES = [
    ("customer", "spam", {}),
    ("guardrail", "", {"agent": "a", "rule": "R", "stage": "input", "message": 1}),
    ("customer", "About ORD-1", {}),
    ("agent", "A promise", {"agent": "a"}),
    ("handoff", "", {"agent": "a", "to": "b", "to_name": "B", "briefing": {"intent": "An order"}}),
]


def migrate(targets=None):
    executor = MigrationExecutor(connection)
    return executor.migrate(targets or executor.loader.graph.leaf_nodes()).apps


def store_in_first_format(apps, customer_id):
    def create(model, /, **fields):
        return apps.get_model(model).objects.create(**fields)

    row = create("definitions.Team", slug="old", name="Old")
    row.entry_agent, second = (create("definitions.Agent", team=row, **agent) for agent in AGENTS)
    create("definitions.Handoff", source=row.entry_agent, target=second, description="For b.")
    create("definitions.Rule", team=row, terms="spam", **RULE)
    row.live_release = create("definitions.Release", team=row, number=1, snapshot=SNAPSHOT, digest=DIGEST)
    row.save()
    state = {
        "agent": "b",
        "facts": {"order_id": "ORD-1"},
        "last_seq": 5,
        "answered_through": 3,
        "screened_through": 3,
    }
    conversation = create("conversations.Conversation", team=row, customer_id=customer_id, **state)
    for seq, (kind, text, data) in enumerate(LINES, 1):
        create("conversations.Event", conversation=conversation, seq=seq, kind=kind, text=text, data=data)
    return conversation.pk


def test_a_team_and_a_conversation_of_the_first_format_carry_on(desk, model):
    try:
        conversation_id = store_in_first_format(migrate(FIRST_FORMAT), desk.cleo.pk)
    finally:
        migrate()
    assert release_spec(DIGEST).digest == DIGEST
    assert not has_unpublished_changes(Team.objects.get(slug="old"))
    first = Release.objects.get(digest=DIGEST)
    publish_team(import_team(team(slug="old")), by=None)
    assert roll_back(first, by=None).digest == DIGEST
    model.will("Welcome back.")
    chat = desk.connect(conversation_id)
    chat.send("Any news?")
    chat.until("message", text="Welcome back.")
    assert model.said_by("user") == ["About ORD-1", "Any news?"]
    assert len(model.said_by("assistant")) == 1
    assert "An order" in model.said_by("assistant")[0]
    assert "Say {{ hi }}." in model.sent()
    assert "Latest order_id in this conversation: ORD-1" in model.sent()
    transcript = browser_of(desk.remy).get(f"/admin/conversations/conversation/{conversation_id}/change/")
    assert "<strong>R</strong> blocked the customer's message" in " ".join(transcript.text.split())
