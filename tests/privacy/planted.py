"""A customer who has been everywhere, and whose every word and detail has the marker in it."""

from uuid import uuid4

from django.core.files.uploadedfile import SimpleUploadedFile

from support.approvals.actions import Decision, decide
from support.approvals.models import Approval
from support.connectors.models import Change
from support.conversations.actions import post_note
from support.conversations.models import Conversation, Customer
from support.conversations.wishes import leave_address
from support.evals.saving import save_as_case
from support.orders.uploads import start_import
from support.refunds.models import Refund
from support.review.sweeping import catch_up
from support.turns.models import Turn
from support.turns.verdicts import judge_turn
from support.webhooks.models import Delivery, Endpoint
from tests.evals.helpers import played
from tests.helpers.desk import add_order, settle
from tests.helpers.provider import call, hand_off, refund
from tests.photos.pictures import send, upload
from tests.tickets.opening import leave_task

MARKER = "quokka"


def plant(desk):
    """They have had $400 refunded by the policy and $700 by Olga, and have also come as a guest."""
    details = {"name": "Ms Quokka", "email": "quokka@example.com", "context": {"tier": "quokka"}}
    customer = Customer.objects.create(external_id="quokka-7", **details)
    personal = {"items": "A quokka mug", "carrier": "Quokka post", "tracking_number": "QUOKKA1"}
    for number in ("Q-1", "Q-2"):
        add_order(customer, number, email="quokka@example.org", **personal)

    chat = desk.chat(customer=customer)
    desk.model.will(
        hand_off("refunds", "The quokka is broken"), refund("Q-1", 400, "A quokka"), "Sorry, Quokka."
    )
    send(chat, upload(chat).json()["id"], text="My quokka is broken")
    chat.until("turn.finished")
    desk.model.will(refund("Q-2", 700, "Another quokka"), "I have asked.")
    chat.ask("So is the other quokka")
    decide(
        Approval.objects.get(conversation=chat.id),
        Decision(True, note="Quokka!", message="Dear Quokka"),
        by=desk.olga,
    )
    settle()
    assert set(Refund.objects.filter(conversation=chat.id).values_list("status", flat=True)) == {"paid"}

    conversation, turn = (
        Conversation.objects.get(pk=chat.id),
        Turn.objects.filter(conversation=chat.id).first(),
    )
    leave_address(chat.id, "quokka@example.net")
    post_note(chat.id, "Quokka again", author=desk.olga)
    leave_task(chat.id, "Send a new quokka")
    judge_turn(turn, is_good=False, reason="Rude to Quokka", right_agent=None, by=desk.remy)
    save_as_case(conversation, turn.read_through, by=desk.remy, expected_agent="refunds")
    desk.model.will(hand_off("refunds", "A quokka"), "About your quokka…")
    played(desk.team)
    _add_a_change_and_deliveries(conversation)

    guest = desk.anonymous_chat("orders")
    desk.model.will(call("get_order", order_id="Q-1"), "Your quokka has arrived.")
    guest.ask("Where is Q-1? I am quokka@example.org")
    leave_address(desk.anonymous_chat().id, "Quokka@example.com")
    start_import(SimpleUploadedFile("quokka.csv", b"order_id,email\nQ-3,quokka@example.com\n"), by=desk.olga)
    settle()
    catch_up()
    return customer, chat


def _add_a_change_and_deliveries(conversation):
    terms = {
        "asked": 0,
        "amount": 0,
        "remind_at": conversation.created_at,
        "expires_at": conversation.created_at,
    }
    approval = conversation.approvals.create(kind="change", title="Move Quokka", status="approved", **terms)
    sent = dict.fromkeys(("arguments", "request", "result"), {"street": "Quokka Road"})  # noqa: RUF024
    Change.objects.create(
        id=uuid4(),
        conversation=conversation,
        approval=approval,
        request_seq=1,
        epoch=0,
        status="done",
        **sent,
    )
    endpoint = Endpoint.objects.create(name="crm", url="http://127.0.0.1:9/", is_paused=True)
    Delivery.objects.create(endpoint=endpoint, event=conversation.events.first())
    Delivery.objects.create(endpoint=endpoint, approval=approval)
