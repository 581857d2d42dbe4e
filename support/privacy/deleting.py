"""What erasure and retention both do, within their transaction. The ledger keeps every row and amount."""

import secrets
from collections.abc import Collection
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from support.approvals.models import Approval
from support.conversations.models import Conversation, Customer
from support.conversations.revisions import ERASED
from support.evals.models import Case, Result
from support.evals.redaction import erase_results
from support.orders.models import Order
from support.refunds.erasure_marks import erasure_marks
from support.refunds.models import Refund
from support.refunds.policy import CUSTOMER_WINDOW, automatic_refunds
from support.review.summaries import writing_summaries

from .holdings import IS_STAND_IN

BLANK_ORDER = dict.fromkeys(("email", "items", "payment_ref", "carrier", "tracking_number"), "")


def delete_conversations(ids: Collection[UUID]) -> None:
    """The caller has locked them. A turn that is still running then has no row to write to."""
    with writing_summaries():
        # The full lock also keeps out a stopped turn's trace, which takes none.
        going = list(Conversation.objects.filter(pk__in=ids).exclude(IS_STAND_IN).select_for_update())
        list(Case.objects.filter(conversation__in=going).select_for_update().order_by("pk").values("pk"))
        erase_results(results := Result.objects.filter(conversation__in=going))
        results.update(conversation=None, case=None)
        with_refunds = set(
            Refund.objects.filter(conversation__in=going).values_list("conversation", flat=True)
        )
        for conversation in going:
            if conversation.pk in with_refunds:
                _move_refunds(conversation)
        Approval.objects.filter(conversation__in=going).delete()
        Conversation.objects.filter(pk__in=[each.pk for each in going]).delete()


def _move_refunds(conversation: Conversation) -> None:
    """To a blank conversation with a new ID, which no cookie or token opens."""
    kept = {
        name: getattr(conversation, name) for name in ("customer_id", "team_id", "created_at", "updated_at")
    }
    stand_in = Conversation.objects.create(is_resolved=True, **kept)
    conversation.approvals.exclude(refund=None).update(conversation=stand_in, note="", first_message="")
    conversation.refunds.update(conversation=stand_in, reason=ERASED, problem="", request_seq=None)


def forget_customers(customers: QuerySet[Customer]) -> None:
    """Their conversations must have gone."""
    has_orders = Exists(Order.objects.filter(customer=OuterRef("pk")))
    has_refunds = Exists(Conversation.objects.filter(customer=OuterRef("pk")))
    rows = Customer.objects.filter(pk__in=list(customers.values_list("pk", flat=True)))
    rows.exclude(has_orders | has_refunds).delete()
    for customer in rows:
        if marks := erasure_marks(customer.external_id):
            recent = automatic_refunds(
                order__customer=customer, created_at__gte=timezone.now() - CUSTOMER_WINDOW
            )
            recent.filter(erasure_mark=None).update(erasure_mark=marks[0])
        rows.filter(pk=customer.pk).update(
            external_id=f"erased-{secrets.token_hex(8)}",
            **dict.fromkeys(("name", "email", "network"), ""),
            context={},
            network_blocked_until=None,
            is_blocked=True,  # So that nobody chats as it.
        )
