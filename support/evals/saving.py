"""Make a case from a conversation."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, Subquery
from django.utils.text import Truncator
from django.utils.translation import gettext

from agents_app.runtime.context import fitting_updates
from agents_app.runtime.values import Entry, Kind
from agents_app.spec.context import as_text
from agents_app.spec.team import TeamSpec
from support.accounts.actions import audit
from support.conversations.log import lock_conversation
from support.conversations.models import Conversation
from support.core.errors import Refused

from .cases import check_room, parse_script
from .frozen_orders import orders_as_they_stood
from .models import Case
from .observed import Observed
from .script import MAX_MESSAGES


@transaction.atomic
def save_as_case(
    conversation: Conversation,
    through_seq: int,
    *,
    by: User,
    expected_agent: str = "",
    was_right: bool = False,
) -> Case:
    """The customer's messages up to `through_seq`, which may be any line of their last turn.

    It expects `expected_agent` or, if the turn `was_right`, what happened. With neither it is left out of
    runs until someone says what it expects. Saving the turn again gives the same case.
    """
    conversation = lock_conversation(conversation.pk)  # Or a redaction could miss the copy.
    spec, entries = conversation.spec(), _lines_through(conversation, through_seq)
    messages = [entry for entry in entries if _is_message(entry)]
    case = Case.objects.filter(conversation=conversation, through_seq=messages[-1].seq).first()
    if case is None:
        check_room(conversation.team, 1)
        case = Case(team_id=conversation.team_id, conversation=conversation, through_seq=messages[-1].seq)
        case.data = {
            "name": _free_name(conversation, messages[-1]),
            "messages": [message.text for message in messages],
            "customer": "signed_in" if conversation.customer.external_id else "guest",
            "context": _shop_context(conversation, spec, messages[-1].seq),
            "orders": orders_as_they_stood(conversation, entries),
        }
    happened = _what_happened(Observed(spec.entry, entries))
    data = _without_earlier_verdict(case.data, happened)
    if expected_agent and expected_agent != parse_script(data).destination:
        data |= {"agent": expected_agent, "path": [], "blocked": None}
    elif was_right and not parse_script(data).expects_something:
        data |= happened
    case.write(parse_script(data)).save()
    audit("case.saved", case, actor=by, conversation=str(conversation.pk), seq=case.through_seq)
    return case


def _without_earlier_verdict(data: dict[str, Any], happened: dict[str, Any]) -> dict[str, Any]:
    """What someone has added by hand stays."""
    outcome = {key: data[key] for key in ("agent", "path", "blocked", "refund") if key in data}
    is_from_a_verdict = outcome == happened or outcome.keys() == {"agent"}
    return {key: value for key, value in data.items() if not (is_from_a_verdict and key in outcome)}


def _is_message(entry: Entry) -> bool:
    return entry.kind == Kind.CUSTOMER and bool(entry.text)


def _lines_through(conversation: Conversation, seq: int) -> list[Entry]:
    """From when it was last reopened, to the end of the turn that answered the last of those messages."""
    written = conversation.events.filter(kind=Kind.CUSTOMER, seq__lte=seq).exclude(text="")
    resolved = conversation.events.filter(
        kind=Kind.RESOLUTION, seq__lt=Subquery(written.order_by("-seq").values("seq")[:1])
    )
    start = resolved.aggregate(seq=Max("seq", default=0))["seq"]
    written = written.filter(seq__gt=start)
    seqs = list(written.values_list("seq", flat=True)[: MAX_MESSAGES + 1])
    if not seqs:
        raise Refused(
            gettext("The customer had written nothing by then, or it is redacted, so there is no case.")
        )
    if len(seqs) > MAX_MESSAGES:
        raise Refused(
            gettext(
                "A case holds %(limit)s messages at most. Save an earlier turn, or write the case by hand."
            )
            % {"limit": MAX_MESSAGES}
        )
    before = [event.as_entry() for event in conversation.events.filter(seq__gt=start, seq__lte=seqs[-1])]
    after = (event.as_entry() for event in conversation.events.filter(seq__gt=seqs[-1])[:200])
    turn = takewhile(lambda entry: entry.kind != Kind.TURN_END, after)
    return [*before, *(entry for entry in turn if entry.kind != Kind.CUSTOMER)]


def _free_name(conversation: Conversation, message: Entry) -> str:
    """An imported copy of an earlier save may have the short one."""
    words, seq = Truncator(" ".join(message.text.split())).chars(50), message.seq
    short = f"{words} ({conversation.pk.hex[:8]} #{seq})"
    taken = Case.objects.filter(team=conversation.team_id, data__name=short).exists()
    return f"{words} ({conversation.pk.hex} #{seq})" if taken else short


def _shop_context(conversation: Conversation, spec: TeamSpec, seq: int) -> dict[str, str]:
    """What the shop had set by then. The agents set the rest again as the case plays."""
    changes: Sequence[Any] = list(conversation.events.filter(kind=Kind.CONTEXT))
    changed = {name for event in changes for name in event.data["values"]}
    values = {name: value for name, value in conversation.customer.context.items() if name in changed}
    values |= {name: value for name, value in conversation.context.items() if name not in changed}
    for event in changes:
        if event.data["by"] == "shop" and event.seq < seq:
            values |= event.data["values"]
    return {
        name: " ".join(as_text(value).split())
        for name, value in fitting_updates(spec, values, "shop").items()
    }


def _what_happened(seen: Observed) -> dict[str, Any]:
    if seen.blocked_by:
        return {"blocked": True}
    if any(entry.kind == Kind.HANDBACK for entry in seen.entries):
        return {}  # An operator chose the agent, which a case cannot repeat.
    outcomes = set(seen.refunds) or {"none"}
    return {"agent": seen.destination(), "refund": outcomes.pop() if len(outcomes) == 1 else "requested"}
