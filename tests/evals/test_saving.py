import pytest

from support.accounts.models import AuditEntry
from support.conversations.models import Conversation, Event
from support.conversations.revisions import correct_message, redact_message
from support.conversations.wishes import end_chat
from support.core.errors import Refused
from support.evals.models import Case, Result
from support.evals.runs import start_run
from support.evals.saving import save_as_case
from support.orders.models import Order
from tests.helpers.desk import SHOP, add_order, everything_stored, settle
from tests.helpers.provider import call, hand_off, refund

from .helpers import played


def seqs_of(chat):
    return list(Event.objects.filter(conversation=chat.id, kind="customer").values_list("seq", flat=True))


def test_a_saved_turn_keeps_its_orders_as_they_stood(desk):
    desk.request_refund(30, "ORD-2")
    desk.request_refund(7, add_order(desk.cleo, "ORD-33").number)
    desk.cleo.context = {"tier": "premium"}
    desk.cleo.save()
    desk.team.refresh_from_db()
    Order.objects.filter(number="ORD-1").update(status="shipped", tracking_number="1Z777", carrier="UPS")
    chat = desk.chat()
    script = [
        hand_off("refunds"),
        call("get_order", order_id="ORD-1"),
        "How much?",
        refund("ORD-1", 99),
        "Done.",
    ]
    desk.model.will(*script, "Bye.")
    for text in ("About ORD-1, not ord-2 or ORD-9", "Refund 99", "Thanks"):
        chat.ask(text)
    settle()
    Order.objects.filter(number="ORD-1").update(status="cancelled", total=5)
    conversation, (_, second, third) = Conversation.objects.get(pk=chat.id), seqs_of(chat)

    case = save_as_case(conversation, second, by=desk.remy)
    assert not desk.team.cases.runnable().exists()
    assert save_as_case(conversation, third - 1, by=desk.remy, was_right=True) == case
    saved = Case.objects.get().script
    assert (len(saved.messages), saved.context) == (2, {"tier": "premium"})
    assert (saved.agent, saved.refund) == ("refunds", "automatic")
    first, other, rest = saved.orders
    assert (first.status, first.total, first.refunds) == ("shipped", 1000, ())
    assert [(row.amount, row.status) for row in other.refunds] == [(30, "paid")]
    assert (rest.number, rest.refunds[0].amount) == ("OTHER-USD", 7)
    assert not any(word in str(case.data).lower() for word in ("cleo", "1z777", "ord-33", "pi_"))
    desk.model.will(*script)
    assert played(desk.team).passed == 1
    for verdict, expected in (
        ({"expected_agent": "orders"}, ("orders", "")),
        ({"was_right": True}, ("refunds", "automatic")),
        ({}, ("", "")),
    ):
        saved = save_as_case(conversation, second, by=desk.remy, **verdict).script
        assert (saved.agent, saved.refund) == expected

    end_chat(chat.id)
    desk.model.will("At nine.")
    chat.ask("When do you open?")
    saved = save_as_case(conversation, seqs_of(chat)[-1], by=desk.remy, was_right=True).script
    assert (saved.messages, saved.agent) == (("When do you open?",), "triage")
    with pytest.raises(Refused, match="had written nothing"):
        save_as_case(conversation, 0, by=desk.remy)


@pytest.mark.parametrize("is_corrected", [False, True])
def test_a_redacted_message_leaves_cases_and_results(rehearsal, is_corrected):
    desk, chat = rehearsal, rehearsal.chat()
    chat.ask("Where is my package? I live at 7 Quince Lane")
    chat.ask("ORD-1")
    first, second = seqs_of(chat)
    case = save_as_case(Conversation.objects.get(), second, by=desk.remy, expected_agent="orders")
    case.write(case.script.model_copy(update={"name": "Quince", "never_says": ("Quince Lane",)})).save()
    report = played(desk.team)
    waiting = start_run(desk.team, SHOP, by=None, in_background=False)
    assert "Quince" in str(Result.objects.get(run=report.run).timeline)
    if is_corrected:
        correct_message(chat.id, first, "Where is my package?", by=desk.remy)
    redact_message(chat.id, first, by=desk.remy)
    assert "Quince" not in everything_stored()
    case.refresh_from_db()
    assert case.script.messages == ("[redacted]", "[redacted]" if is_corrected else "ORD-1")
    assert AuditEntry.objects.filter(action="case.redacted").count() == 1
    assert not case.is_active
    assert (report.run.results.get().state, waiting.results.get().state) == ("passed", "error")
