"""Judge the evidence. What is owed follows from the driver's record, with none of the product's code."""

from collections.abc import Callable, Collection, Iterator, Sequence

from .evidence import Decision, Evidence, Request
from .terms import AUTOMATIC_UP_TO, PEOPLE, TWO_APPROVERS_ABOVE

Check = Callable[[Evidence], Iterator[str]]


def audit(orders: Sequence[Evidence]) -> dict[str, list[str]]:
    checks = {"doubled": doubled, "lost": lost, "unapproved": unapproved, "not told exactly once": mistold}
    return {name: findings(check, orders) for name, check in checks.items()}


def findings(check: Check, orders: Sequence[Evidence]) -> list[str]:
    """One for each order that fails the check."""
    faults = {order.request.order: list(check(order)) for order in orders}
    return [f"{order}: {'; '.join(found)}" for order, found in faults.items() if found]


def outcome(order: Evidence) -> str:
    if order.rows:
        return order.rows[0].status
    return "handed to a person, with no row" if order.transcript.was_cut_short else "no row"


def doubled(order: Evidence) -> Iterator[str]:
    accepted = sum(each.was_accepted for each in _approvals(order.request))
    for what, count, most in (
        ("payouts", len(order.payouts), 1),
        ("ledger rows", len(order.rows), 1),
        ("copies of the message", order.transcript.messages, 1),
        ("approvals accepted", accepted, _approvers_needed(order.request)),
    ):
        if count > most:
            yield f"{count} {what}"


def lost(order: Evidence) -> Iterator[str]:
    if order.request.gave_up:
        yield order.request.gave_up
    if order.transcript.is_unanswered:
        yield "the message is unanswered"
    if not order.rows and not order.transcript.was_cut_short:
        yield "no ledger row"
    if {payout.key for payout in order.payouts} - {row.key for row in order.rows}:
        yield "a payout's key is not in the ledger"
    for row in order.rows:
        if row.status != (due := _status_due(order)):
            yield f"the ledger says {row.status}, where it should say {due}"
        if missing := {each.by for each in _approvals(order.request) if each.was_accepted} - row.approvers:
            yield f"the approval by {' and '.join(sorted(missing))} is not on record"


def unapproved(order: Evidence) -> Iterator[str]:
    for payout in order.payouts:
        allowed = _amount_allowed(order.request, by=payout.made_at)
        if payout.amount != allowed:
            yield f"{payout.amount} cents were sent when {allowed} were allowed"
        for row in (row for row in order.rows if row.key == payout.key):
            if row.amount != payout.amount:
                yield f"{payout.amount} cents were sent, and the ledger says {row.amount}"
            if not _are_enough(row.approvers, order.request):
                yield "money was sent without the needed approvals on record"


def mistold(order: Evidence) -> Iterator[str]:
    for where, statuses in (("socket", order.request.heard), ("transcript", order.transcript.announced)):
        if statuses not in _tellings(order):
            yield f"the {where} has {statuses} for a refund that is {outcome(order)}"


def _approvals(request: Request) -> list[Decision]:
    return [decision for decision in request.decisions if decision.verb == "approve"]


def _approvers_needed(request: Request) -> int:
    return (request.amount > AUTOMATIC_UP_TO) + (request.amount > TWO_APPROVERS_ABOVE)


def _are_enough(approvers: Collection[str], request: Request) -> bool:
    needed = _approvers_needed(request)
    return len([name for name in approvers if needed < 2 or name in PEOPLE]) >= needed


def _amount_allowed(request: Request, by: float = float("inf")) -> int:
    """By that time. An approval counts from when it was sent, since its answer may have been lost."""
    if not _approvers_needed(request):
        return request.amount
    given = [each for each in _approvals(request) if each.sent_at <= by]
    for amount in {each.amount for each in given}:
        if _are_enough({each.by for each in given if each.amount == amount}, request):
            return amount
    return 0


def _status_due(order: Evidence) -> str:
    if not _amount_allowed(order.request):
        verbs = {decision.verb for decision in order.request.decisions}
        return "rejected" if "reject" in verbs else "withdrawn" if "withdraw" in verbs else "flagged"
    states = {payout.state for payout in order.payouts}
    if "paid" in states:
        return "paid"
    if states == {"failed"} or order.was_declined:
        return "failed"
    return f"what the gateway does, which has {'it pending' if states else 'no record of it'}"


def _tellings(order: Evidence) -> list[list[str]]:
    """Each right way to have told the customer how the row came to its status."""
    if not order.rows:
        return [[]]
    start, status = ["flagged"] if _approvers_needed(order.request) else [], order.rows[0].status
    match status:
        case "flagged":
            return [start]
        case "approved" | "paying":
            return [[*start, "approved"]]
        case "failed" if order.was_paid_before_failing:  # The desk may have looked only after it failed.
            return [[*start, "approved", "paid", "failed"], [*start, "approved", "failed"]]
        case "paid" | "failed":
            return [[*start, "approved", status]]
    return [[*start, status]]
