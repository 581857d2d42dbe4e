"""Who may approve what."""

from django.contrib.auth.models import User
from django.utils.translation import gettext_noop

from support.accounts.actions import is_service_account
from support.core.money import display_amount

from .handlers import Stakes
from .models import Approval

DECIDE = "approvals.decide_approval"


def objection(approval: Approval, amount: int, stakes: Stakes, user: User) -> str:
    """Why this person may not approve this amount. Empty if they may."""
    if approval.raised_by_id == user.pk:
        return gettext_noop("You raised this request, so someone else must approve it.")
    if stakes.needs_two and is_service_account(user):
        return gettext_noop("This needs two approvers, and a service account cannot be one of them.")
    limits = {limit.currency: limit.amount for limit in user.approver_limits.all()}
    if not limits or not approval.has_amount:
        return ""
    if approval.currency not in limits:
        return gettext_noop("You have no limit in %(currency)s, so a colleague must approve this.") % {
            "currency": approval.currency
        }
    granted = sum(other.amount for other in stakes.related if user in other.approvers)
    if amount + granted <= limits[approval.currency]:
        return ""
    limit, before = (display_amount(sum_, approval.currency) for sum_ in (limits[approval.currency], granted))
    message = (
        gettext_noop(
            "This is over your limit of %(limit)s, counting the %(before)s that you approved on this "
            "order. Approve less, or leave it to a colleague."
        )
        if granted
        else gettext_noop("This is over your limit of %(limit)s. Approve less, or leave it to a colleague.")
    )
    return message % {"limit": limit, "before": before}


def standing_first_approver(approval: Approval) -> User | None:
    """Someone who has since lost the role, as after a stolen password, no longer counts."""
    first = approval.first_approver
    return first if first and first.has_perm(DECIDE) else None
