import pytest
from django.contrib.auth.models import User
from django.db.models import F

from support.approvals.actions import decide
from support.approvals.models import Approval
from support.conversations import revisions, wishes
from support.conversations.mailing import MAIL_DELAY
from support.conversations.models import Conversation, Customer, Event
from support.desk.models import Presence
from support.desk.presence import note_presence
from support.dispatch.models import StaffAlert
from support.identity.models import OrderClaim
from tests.helpers.queue import act, configure, queued, row, swept
from tests.refunds.ledger import APPROVE, ago, request


def later(delay=MAIL_DELAY):
    Event.objects.update(at=F("at") - delay)
    Conversation.objects.update(mail_due_at=F("mail_due_at") - delay)
    swept()
    swept()


def left_with_olga(desk, text="Hello?", customer=None):
    chat = queued(desk, text, customer)
    chat.close()
    act(desk.olga, chat, "take-over")
    return chat


def test_replies_that_a_customer_has_missed_come_in_one_e_mail(desk, mailbox):
    chat = left_with_olga(desk)
    act(desk.olga, chat, "reply", text="You saw this.")
    wishes.mark_seen(chat.id, 10**6)
    for text in ("It ships <today> & soon.", "Wrong chat", "Sorry for the wait."):
        act(desk.olga, chat, "reply", text=text)
    act(desk.olga, chat, "note", text="A note")
    revisions.redact_message(chat.id, Event.objects.get(text="Wrong chat").seq, by=desk.remy)
    swept()
    assert mailbox.letters == {}
    later()
    (letter,) = mailbox.letters["cleo@example.com"]
    assert letter.strip().splitlines() == [
        *("Customer support has replied to you", "Olga wrote:", "It ships <today> & soon.", ""),
        *("Olga wrote:", "Sorry for the wait.", ""),
        "To answer, please go back to the chat. A reply to this e-mail does not reach it.",
        "https://desk.example.com/chat/?team=shop",
    ]
    assert row(chat).mail_due_at is None


def test_a_refunds_outcome_is_sent_in_the_customers_language_and_tried_again(desk, mailbox):
    configure(chat_url="https://shop.example.com/help")
    chat, refund = desk.request_refund(800)
    chat.close()
    later()
    Conversation.objects.update(language="zh")
    decide(refund.approval, APPROVE, by=desk.olga)
    swept()
    mailbox.is_down = True
    later()
    assert mailbox.letters == {}
    mailbox.is_down = False
    later(MAIL_DELAY * 5)
    (letter,) = mailbox.letters["cleo@example.com"]
    for part in ("退款有新进展", "退款已支付", "https://shop.example.com/help"):
        assert part in letter
    assert "waiting for approval" not in letter


@pytest.mark.parametrize("known", ["left", "claimed", "missed", "none"])
def test_a_guest_is_written_to_only_at_an_address_that_they_gave(desk, mailbox, known):
    chat = left_with_olga(desk, customer=Customer.objects.create())
    if known == "left":
        wishes.leave_address(chat.id, " guest@example.com ")
    elif known != "none":
        OrderClaim.objects.create(conversation=row(chat), order=desk.order if known == "claimed" else None)
    act(desk.olga, chat, "reply", text="Hello.")
    later()
    assert list(mailbox.letters) == {"left": ["guest@example.com"], "claimed": ["cleo@example.com"]}.get(
        known, []
    )
    assert row(chat).mail_due_at is None


def test_the_shop_can_turn_these_e_mails_off(desk, mailbox):
    configure(emails_customers=False)
    act(desk.olga, left_with_olga(desk), "reply", text="Hello.")
    later()
    assert mailbox.letters == {}


def test_staff_are_e_mailed_once_about_new_work_when_nobody_is_online(desk, mailbox):
    for user in User.objects.all():
        User.objects.filter(pk=user.pk).update(email=f"{user.username}@example.com")
    queued(desk, "My secret"), request(desk, 800)
    swept()
    (
        Conversation.objects.update(owner_since=ago(minutes=1)),
        Approval.objects.update(created_at=ago(minutes=1)),
    )
    note_presence(desk.olga), note_presence(desk.edda)
    swept()
    assert mailbox.letters == {}
    Presence.objects.filter(user=desk.olga).update(is_away=True, language="zh-hans")
    swept()
    StaffAlert.objects.update(not_before=ago(minutes=1))
    swept()
    assert sorted(mailbox.letters) == ["olga@example.com", "omar@example.com"]
    refunds, customers = sorted(mailbox.letters["omar@example.com"], reverse=True)
    assert refunds.startswith("1 request needs a decision")
    assert customers.startswith("1 customer is waiting for a person")
    assert "https://desk.example.com/console/inbox/waiting/" in customers
    assert "有 1 位顾客正在等待人工客服" in str(mailbox.letters["olga@example.com"])
    assert "secret" not in str(mailbox.letters)
