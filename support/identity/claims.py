"""An anonymous visitor reaches an order by its number and its e-mail address.

The address is read from their own messages by code, so a model can neither supply nor invent it.
No answer tells an order that exists from one that does not.
"""

import unicodedata
from datetime import timedelta
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from agents_app.runtime.values import Kind
from support.conversations.addresses import ADDRESSES, fingerprint
from support.conversations.models import Conversation
from support.core.errors import Refused
from support.orders.models import Order

from .models import OrderClaim

WINDOW = timedelta(days=1)
MAX_MISSES = {"conversation": 5, "number": 10, "address": 10}
"""Within the window. The last two hold across chats, since a new chat costs nothing."""


def orders_within_reach(customer_id: int, conversation_id: UUID | None) -> QuerySet[Order]:
    """The customer's own, and those claimed in this conversation."""
    claims = OrderClaim.objects.filter(order__isnull=False).values_list("order", flat=True)
    ids = list(claims.filter(conversation_id=conversation_id)) if conversation_id else []
    return Order.objects.filter(Q(customer=customer_id) | Q(pk__in=ids))


def orders_numbered(typed: str) -> QuerySet[Order]:
    """Anyone's, by the usual ways to write a number, which an index can find."""
    bare = _bare(typed)
    return Order.objects.filter(
        number__in={f"{sign}{text}" for sign in ("", "#") for text in (bare, bare.upper(), bare.lower())}
    )


def _bare(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().lstrip("#")


def address_needed() -> Refused:
    return Refused(
        "This visitor is not signed in. Ask for the e-mail address used on the order, then call this again.",
        code="email_needed",
    )


def claim_order(conversation: Conversation, typed: str) -> Order | None:
    """The caller has locked the conversation, and must commit a miss too, since misses are counted."""
    number = fingerprint(_bare(typed))
    claims = conversation.claims.filter(number=number).select_related("order")
    tried = {claim.address: claim.order for claim in claims}
    if earlier := next(filter(None, tried.values()), None):
        return earlier
    addresses = _latest_addresses(conversation)
    untried = [address for address in addresses if address not in tried]
    for address in untried:
        _check_rate(conversation, number, address, at_once=len(untried))
    orders = {fingerprint(order.email): order for order in orders_numbered(typed)}
    match = next((address for address in addresses if address in orders), None)
    for address in [match] if match else addresses:
        found = {"order": orders.get(address)}
        conversation.claims.update_or_create(number=number, address=address, defaults=found)
    return orders[match] if match else None


def _latest_addresses(conversation: Conversation) -> list[str]:
    message = conversation.events.filter(kind=Kind.CUSTOMER, data__has_key=ADDRESSES).last()
    if message is None:
        raise address_needed()
    return list(message.data[ADDRESSES])


def _check_rate(conversation: Conversation, number: str, address: str, *, at_once: int) -> None:
    same = {
        "conversation": Q(conversation=conversation),
        "number": Q(number=number),
        "address": Q(address=address),
    }
    misses = OrderClaim.objects.filter(Q(*same.values(), _connector=Q.OR), order=None)
    counts = misses.filter(at__gte=timezone.now() - WINDOW).aggregate(
        **{f"by_{name}": Count("pk", filter=condition) for name, condition in same.items()}
    )
    tries = {"conversation": at_once, "number": at_once, "address": 1}
    if any(counts[f"by_{name}"] + tries[name] > limit for name, limit in MAX_MISSES.items()):
        raise Refused(
            "Too many wrong tries. The visitor must sign in at the shop, or talk to a person.",
            code="too_many_tries",
        )
