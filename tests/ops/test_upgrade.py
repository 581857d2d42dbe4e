"""What earlier database formats stored opens, whole, in this one."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from agents_app.definitions.actions import import_team, publish_team, roll_back
from agents_app.definitions.models import Release, Team
from agents_app.definitions.specs import has_unpublished_changes, release_spec
from support.approvals.actions import decide
from support.conversations.actions import open_conversation
from support.conversations.models import Conversation
from support.orders.models import Order
from support.refunds.balance import refundable
from support.refunds.gateways.sandbox import SandboxGateway
from support.refunds.models import Refund, RefundPolicy, SandboxPayout
from support.turns.models import Turn
from tests.helpers.desk import add_order, browser_of
from tests.helpers.engine import team
from tests.refunds.ledger import APPROVE, ago, reasons, request, status, sweep_after_the_lease

FIRST_FORMAT = [(app, "0001_initial") for app in ("definitions", "conversations", "turns")]
BEFORE_FINANCE = [
    *((app, "0001_initial") for app in ("refunds", "approvals", "orders", "accounts")),
    ("conversations", "0002_studio"),
]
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
    targets = targets or executor.loader.graph.leaf_nodes()
    executor.migrate(targets)
    return executor.loader.project_state(targets).apps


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
        if seq == 3:
            figures = dict.fromkeys(("duration_ms", "input_tokens", "output_tokens", "cost"), 1)
            turn = {"outcome": "answered", "started_at": timezone.now(), "steps": [], **figures}
            create("turns.Turn", conversation=conversation, release=row.live_release, **turn)
    return conversation.pk


def assert_the_team_and_its_conversation_carry_on(desk, model, conversation_id):
    assert release_spec(DIGEST).digest == DIGEST
    assert not has_unpublished_changes(Team.objects.get(slug="old"))
    first = Release.objects.get(digest=DIGEST)
    publish_team(import_team(team(slug="old")), by=None)
    assert roll_back(first, by=None).digest == DIGEST
    assert Turn.objects.values_list("answered_before", "read_through").get() == (0, 3)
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


def store_waiting(apps, chats, operator):
    states = [
        {"owner": "queue", "updated_at": ago(hours=1)},
        {"owner": "queue", "updated_at": ago(hours=2)},
        {"owner": "operator", "operator_id": operator.pk, "answered_through": 0},
        {"owner": "operator", "operator_id": operator.pk, "answered_through": 1},
    ]
    rows = apps.get_model("conversations.Conversation").objects
    for chat, state in zip(chats, states, strict=True):
        rows.filter(pk=chat.pk).update(last_seq=1, last_customer_seq=1, **state)


def assert_they_keep_their_order(chats, operator):
    page = browser_of(operator).get(f"/console/inbox/waiting/{chats[0].pk}/").text
    assert page.index(f"row-{chats[1].pk}") < page.index(f"row-{chats[0].pk}")
    assert "Waiting for a person · 1 h" in page
    assert [bool(Conversation.objects.get(pk=chat.pk).waiting_since) for chat in chats[2:]] == [True, False]


def store_before_finance(apps, conversation, order, approver):
    def create(model, /, **fields):
        return apps.get_model(model).objects.create(**fields)

    def refund(seq, amount, status, approval=None, **fields):
        shared = {"conversation_id": conversation.pk, "amount": amount, "currency": "USD"}
        approval = approval and create(
            "approvals.Approval", kind="refund", title="Refund", **shared, **approval
        )
        row = create(
            "refunds.Refund",
            order_id=order.pk,
            request_seq=seq,
            status=status,
            approval=approval,
            **shared,
            **fields,
        )
        return row.pk

    lowered = refund(
        1, 300_00, "paid", {"status": "approved", "decided_by_id": approver.pk}, gateway="manual"
    )
    create(
        "accounts.AuditEntry",
        action="refund.flagged",
        subject=f"refund {lowered}",
        details={"amount": "800.00 USD"},
    )
    waiting = refund(2, 100_00, "flagged", {"status": "waiting"})
    in_flight = refund(3, 50_00, "paying", gateway="sandbox", due_at=timezone.now())
    create("refunds.SandboxPayout", key=in_flight, amount=50_00, currency="USD")
    to_pay = refund(4, 5_00, "paying", gateway="manual", due_at=timezone.now())
    apps.get_model("approvals.Approval").objects.update(created_at=ago(days=90))
    return lowered, waiting, in_flight, to_pay


def assert_the_ledger_carries_on(desk, monkeypatch, ids):
    lowered, waiting, in_flight, to_pay = (Refund.objects.get(pk=pk) for pk in ids)
    with monkeypatch.context() as patched:
        patched.delattr(SandboxGateway, "pay")  # It must be found, not sent again.
        sweep_after_the_lease()
    assert [status(row) for row in (waiting, in_flight)] == ["flagged", "paid"]
    assert (status(to_pay), to_pay.problem, lowered.approval.asked) == ("paying", "", 800_00)
    desk.order.refresh_from_db()
    assert refundable(desk.order, desk.order.refunds.all()) == 245_00
    decide(waiting.approval, APPROVE, by=desk.olga)
    assert (status(waiting), SandboxPayout.objects.count()) == ("paid", 2)
    assert RefundPolicy.objects.values_list("order_limit", "customer_limit").get() == (500_00, 500_00)
    assert reasons(request(desk, 400, "ORD-3")) == []


def test_a_team_a_conversation_a_queue_and_a_ledger_of_earlier_formats_carry_on(desk, model, monkeypatch):
    """In one test, since going back and forth takes long."""
    conversation, *chats = (open_conversation(desk.cleo, desk.team) for _ in range(5))
    # The shop's own figure: it had to leave ours out.
    Order.objects.filter(pk=desk.order.pk).update(refunded=300_00)
    add_order(desk.cleo, "ORD-3", placed_at=ago(days=400))
    try:
        oldest = store_in_first_format(migrate([*FIRST_FORMAT, *BEFORE_FINANCE[:-1]]), desk.cleo.pk)
        ids = store_before_finance(apps := migrate(BEFORE_FINANCE), conversation, desk.order, desk.olga)
        store_waiting(apps, chats, desk.olga)
    finally:
        migrate()
    assert_they_keep_their_order(chats, desk.olga)
    assert_the_ledger_carries_on(desk, monkeypatch, ids)
    assert_the_team_and_its_conversation_carry_on(desk, model, oldest)
