"""A shop bridges e-mail with one `shop` key and one endpoint, as docs/api.md describes."""

import json
from uuid import UUID, uuid5

from support.conversations.mailing import address_of
from support.conversations.models import Conversation
from support.conversations.revisions import redact_message
from support.webhooks.topics import Topic
from tests.helpers.desk import settle
from tests.helpers.provider import hand_off, refund

from .receiver import deliver

THREAD = {"channel": "email", "thread": "<first@mail.example>"}


def test_e_mail_is_bridged_from_the_first_message_to_the_rating(desk, model, receive):
    bridge, everything = receive("message.sent"), receive(*Topic.values)
    shop, staff = desk.api("shop"), desk.api("operator")
    deliver()

    def mail_in(message_id, text):
        customer = {"external_id": "cleo", "email": "cleo@mail.example"}
        opened, conversation = shop.post("/conversations", {"customer": customer, **THREAD})
        path = f"/conversations/{conversation['id']}"
        status, message = shop.post(f"{path}/messages", {"id": message_id, "text": text})
        assert status == 201
        return opened, path, message["seq"]

    def mail_out():
        settle()  # With no sweep: a reply wakes its own delivery.
        hooks = [hook["data"] for hook in bridge.verified()]
        assert all(THREAD.items() <= hook["conversation"].items() for hook in hooks)
        assert {hook["customer"]["external_id"] for hook in hooks} == {"cleo"}
        return [(hook["event"]["role"], hook["event"]["text"]) for hook in hooks]

    model.will(hand_off("refunds", "STAFF-ONLY briefing"), refund("ORD-1", 800, "STAFF-ONLY"), "我已申请。")
    opened, path, seq = mail_in("<1@mail.example>", "Please refund ORD-1")
    assert mail_out() == [
        ("system", "Your refund of $800.00 for order ORD-1 is waiting for approval."),
        ("agent", "我已申请。"),
    ]
    assert (opened, mail_in("<1@mail.example>", "Please refund ORD-1")) == (201, (200, path, seq))

    assert shop.post(f"{path}/escalate", {"note": "Hurry"})[0] == 403
    assert shop.post(f"{path}/escalate")[1]["owner"] == "queue"
    assert staff.post(f"{path}/replies", {"text": "Too soon"})[0] == 409
    operator = staff.post(f"{path}/takeover")[1]["staff"]["operator"]
    assert shop.post(f"{path}/handback")[0] == 409
    for _ in range(2):
        assert staff.post(f"{path}/notes", {"id": "1", "text": "STAFF-ONLY note"})[1]["kind"] == "note"
        staff.post(f"{path}/replies", {"id": "1", "text": "I am on it."})
    assert [text for role, text in mail_out() if role == "operator"] == ["I am on it."]
    taken = uuid5(UUID(path.rpartition("/")[2]), "operator 2")  # A customer chooses their messages' IDs.
    assert shop.post(f"{path}/messages", {"id": str(taken), "text": "Mine"})[0] == 201
    assert staff.post(f"{path}/replies", {"id": "2", "text": "Not lost in silence"})[0] == 409
    staff.post(f"{path}/replies", {"text": "Noted."})
    assert staff.post(f"{path}/escalate", {"note": "STAFF-ONLY again"})[1]["owner"] == "queue"
    staff.post(f"{path}/takeover")
    staff.post(f"{path}/handback", {"instruction": "STAFF-ONLY instruction"})
    assert staff.post(f"{path}/resolve", {"seen_through": 0})[0] == 409

    approver = desk.api("approver")
    waiting = approver.get("/approvals?status=waiting")[1]["results"][0]
    approver.post(f"/approvals/{waiting['id']}/reject", {"note": "STAFF-ONLY doubt"})
    assert mail_out()[-1] == ("system", "Your refund of $800.00 for order ORD-1 was not approved.")
    assert shop.post(f"{path}/resolve")[1]["is_resolved"]
    assert shop.post(f"{path}/rating", {"score": 2})[1]["rating"] == 2

    note = staff.post(f"{path}/notes", {"text": "Not even its redaction is announced"})[1]
    redact_message(Conversation.objects.get().pk, note["seq"], by=desk.remy)
    deliver()
    hooks = everything.verified()
    assert {hook["type"] for hook in hooks} == set(Topic.values) - {"message.revised", "change.updated"}
    assert [hook["type"] for hook in hooks].count("message.received") == 2
    assert [hook["data"]["approval"]["amount"] for hook in hooks if "approval" in hook["data"]] == [
        "800.00"
    ] * 2
    read = [shop.get(each) for each in (path, f"{path}/events", f"{path}/messages", "/conversations")]
    assert {status for status, _ in read} == {200}
    for hidden in ("STAFF-ONLY", operator, "limit"):
        assert hidden not in json.dumps([read, hooks])
    assert json.dumps(staff.get(f"{path}/events")).count("STAFF-ONLY") == 5
    sent = [hook["data"]["event"]["text"] for hook in hooks if hook["type"].startswith("message.")]
    assert [row["text"] for row in staff.get(f"{path}/messages")[1]["results"]] == sent
    assert address_of(Conversation.objects.get()) == ""  # The desk's own mail would repeat the bridge's.
