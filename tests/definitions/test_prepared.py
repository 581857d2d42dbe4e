from datetime import UTC, datetime
from uuid import UUID

from agents_app.definitions.prepared import insert, prepared, update
from support.conversations.actions import open_conversation
from support.conversations.models import Event

AWKWARD = "100%s of ' \" \\ %(x)s 退款"


@prepared
def lines(conversation: UUID, after: int, text: str, since: datetime):
    return Event.objects.filter(conversation=conversation, seq__gt=after, text=text, at__gte=since)


def test_prepared_statements_do_what_the_orms_own_do(desk):
    chats, at = [open_conversation(desk.cleo, desk.team) for _ in range(2)], datetime(2026, 1, 1, tzinfo=UTC)
    rows = [
        Event(conversation=chat, seq=seq, kind="customer", text=AWKWARD, data={"n": [seq, None]}, at=at)
        for chat in chats
        for seq in (1, 2, 3)
    ]
    insert(*rows)
    rows[2].text, rows[2].data, rows[2].author = "Changed", {"é": AWKWARD}, "Not saved"
    update(rows[2], ("text", "data"))
    assert Event.objects.values_list("seq", "text", "data", "author").get(pk=rows[2].pk) == (
        *(3, "Changed"),
        *({"é": AWKWARD}, ""),
    )
    assert lines(chats[0].pk, 1, AWKWARD, at) == [rows[1]]
    assert lines(str(chats[1].pk), 0, AWKWARD, at) == rows[3:]
    assert lines(chats[1].pk, 0, AWKWARD, at.replace(microsecond=1)) == []
    [found] = lines(chats[1].pk, 2, AWKWARD, at)
    assert (found.conversation_id, found.data, found.at) == (chats[1].pk, {"n": [3, None]}, at)
