"""Read the database by SQL, and the gateway from its own books."""

from collections.abc import Mapping

from ..cluster import Cluster
from .evidence import Evidence, Payout, Request, Row, Transcript
from .gateway import TroubledGateway
from .plan import Case, Fate
from .terms import PEOPLE, SERVICE_ACCOUNT

_LEDGER = """
    SELECT o.number, r.id::text, r.status, r.amount, array(
        SELECT username FROM auth_user
        WHERE id IN (a.first_approver_id, a.decided_by_id) AND a.status IN ('waiting', 'approved'))
    FROM refunds_refund r
    JOIN orders_order o ON o.id = r.order_id
    LEFT JOIN approvals_approval a ON a.id = r.approval_id
"""
# Each customer's ID is their order's number.
_TRANSCRIPTS = """
    SELECT customer.external_id,
        count(*) FILTER (WHERE e.kind = 'customer'),
        coalesce(array_agg(e.data->>'status' ORDER BY e.seq) FILTER (WHERE e.kind = 'refund'), '{}'),
        bool_or(c.turn_due),
        bool_or(e.kind = 'escalation' AND e.data->>'reason' = 'The turn was cut short 3 times.')
    FROM conversations_event e
    JOIN conversations_conversation c ON c.id = e.conversation_id
    JOIN conversations_customer customer ON customer.id = c.customer_id
    GROUP BY customer.external_id
"""


def gather(requests: Mapping[Case, Request], cluster: Cluster, gateway: TroubledGateway) -> list[Evidence]:
    by_payment = {
        case.payment_ref: Evidence(
            request,
            was_declined=case.payment_ref in gateway.declined,
            was_paid_before_failing=case.fate is Fate.FAILS_LATE,
        )
        for case, request in requests.items()
    }
    by_order = {evidence.request.order: evidence for evidence in by_payment.values()}
    for order, key, status, amount, usernames in cluster.query(_LEDGER):
        approvers = frozenset(name if name in PEOPLE else SERVICE_ACCOUNT for name in usernames)
        by_order[order].rows.append(Row(key, status, amount, approvers))
    for order, *columns in cluster.query(_TRANSCRIPTS):
        by_order[order].transcript = Transcript(*columns)
    for refund in gateway.refunds:
        payout = Payout(str(refund.key), refund.state, refund.amount, refund.created)
        by_payment[refund.payment_ref].payouts.append(payout)
    return list(by_order.values())
