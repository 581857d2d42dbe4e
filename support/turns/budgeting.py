"""Keep the agents from a conversation whose budget, or the day's, is spent."""

from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Now
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from agents_app.definitions.prepared import update
from agents_app.runtime.values import Kind
from support.budgets.models import Budget
from support.budgets.spending import spent_day
from support.conversations.models import Conversation
from support.core.errors import Conflict

from .models import Turn

_EVER_USED = (
    Turn.objects.filter(conversation=OuterRef(OuterRef("pk")))
    .values("conversation")
    .annotate(tokens=Sum("charged_tokens"))
    .values("tokens")
)


def _surely_within_budget() -> QuerySet[Conversation]:
    """It rides on the write that takes the lease, so a turn gains no query, and it locks no shared row."""
    is_spent = Q(spent_until__gt=Now()) | Q(tokens_per_conversation__lte=_EVER_USED)
    return Conversation.objects.filter(~Exists(Budget.objects.filter(is_spent)))


def lease_within_budget(conversation: Conversation, until: datetime) -> str:
    """Lease the locked conversation's turn, or return why it may not have one."""
    conversation.lease_until = until
    if update(conversation, ("lease_until",), among=_surely_within_budget):
        return ""
    if not (reason := spent_day() or _spent_conversation(conversation)):
        conversation.save(update_fields=["lease_until"])
    return reason


def refuse_return_past_budget(conversation: Conversation, kind: Kind, **_signal: Any) -> None:
    """Or the customer would be told of the agents, and be queued again at once."""
    if kind == Kind.HANDBACK:
        if spent_day():
            raise Conflict(_("Today's budget is spent. Have it raised first, or resolve the conversation."))
    elif spent_day() or _spent_conversation(conversation):
        raise Conflict(_("Our AI agents are not available right now. A person will reply here."))


def _spent_conversation(conversation: Conversation) -> str:
    limit = Budget.current().tokens_per_conversation
    if limit is None:
        return ""
    turns = conversation.turns.filter(read_through__gte=_fresh_start(conversation))
    if (used := turns.aggregate(sum=Sum("charged_tokens", default=0))["sum"]) < limit:
        return ""
    return gettext_noop(
        "This conversation has used %(used)s tokens, and its budget is %(limit)s. A hand-back renews it."
    ) % {"used": f"{used:,}", "limit": f"{limit:,}"}


def _fresh_start(conversation: Conversation) -> int:
    """Nothing that the customer can do renews the budget."""
    starts = conversation.events.filter(kind__in=[Kind.HANDBACK, Kind.RESOLUTION]).order_by("-seq")
    return next(
        (seq for seq, data in starts.values_list("seq", "data") if data.get("cause") != "customer"), 0
    )
