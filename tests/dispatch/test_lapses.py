import pytest

from support.console.viewing import note_leaving, note_viewing
from support.desk.models import Presence
from support.desk.presence import note_presence
from support.dispatch import lapses
from support.refunds.models import Refund
from tests.helpers.queue import act, change, configure, queued, row, swept
from tests.refunds.ledger import ago


@pytest.fixture(autouse=True)
def _long_since_started(monkeypatch):
    monkeypatch.setattr(lapses, "RECONNECT_SECONDS", 0)


def test_a_chat_whose_operator_has_gone_goes_back_to_its_place_in_the_queue(desk, monkeypatch):
    left, kept, just_taken, a_programs = chats = [queued(desk) for _ in range(4)]
    act(desk.olga, left, "take-over"), act(desk.omar, kept, "take-over")
    desk.api("operator").post(f"/conversations/{a_programs.id}/takeover")
    for chat in chats:
        change(chat, owner_since=ago(minutes=6))
    act(desk.olga, just_taken, "take-over")
    note_presence(desk.olga), note_presence(desk.omar, is_away=True)
    Presence.objects.filter(user=desk.olga).update(seen_at=ago(minutes=6))
    waiting_since = row(left).waiting_since
    with monkeypatch.context() as just_started:
        just_started.setattr(lapses, "RECONNECT_SECONDS", 10**9)
        swept()
        assert row(left).owner == "operator"
    swept()
    assert [row(chat).owner for chat in chats] == ["queue", "operator", "operator", "operator"]
    assert row(left).waiting_since == waiting_since
    left.until("status", owner="operator"), left.until("status", owner="queue")


def test_an_idle_chat_resolves_itself_unless_someone_waits(desk, model):
    in_queue, owed, answered, empty, recent = (
        queued(desk),
        queued(desk),
        queued(desk),
        desk.chat(),
        desk.chat(),
    )
    act(desk.olga, owed, "take-over"), act(desk.olga, answered, "take-over")
    act(desk.olga, answered, "reply", text="There you are.")
    (flagged, _), (paid, _) = desk.request_refund(800), desk.request_refund(5, "ORD-2")
    paying, refund = desk.request_refund(6, "ORD-2")
    Refund.objects.filter(pk=refund.pk).update(status="paying", gateway="manual", due_at=None)
    model.will("Hello.")
    recent.ask("Hello")
    chats = [answered, paid, in_queue, owed, empty, flagged, paying]
    for chat in chats:
        change(chat, updated_at=ago(hours=3))
    configure(idle_minutes=None)
    swept()
    assert not row(paid).is_resolved
    configure(idle_minutes=120)
    note_viewing(row(answered), desk.olga)
    swept()
    assert not row(answered).is_resolved
    note_leaving(answered.id, desk.olga)
    swept()
    assert [chat for chat in (*chats, recent) if row(chat).is_resolved] == [answered, paid]
    paid.until("status", resolved=True)


def test_a_message_that_comes_as_the_chat_is_about_to_be_resolved_keeps_it_open(desk, model):
    chat = desk.chat()
    model.will("Hello.")
    chat.ask("Hello")
    lapses.resolve_idle(str(chat.id))  # As a wake-up from before that message would.
    assert not row(chat).is_resolved
