import pytest
from django.contrib.auth.models import User

from support.accounts.models import AuditEntry
from support.approvals.actions import decide
from support.core.errors import Conflict, Refused
from support.orders.models import Order
from support.refunds import actions
from support.refunds.balance import refundable
from support.refunds.models import Refund, RefundPolicy, RefundSettings
from tests.helpers.admin import errors_of, form_data, page_of, submit
from tests.helpers.desk import add_order, browser_of

from .ledger import (
    APPROVE,
    REJECT,
    ago,
    raise_by_hand,
    reasons,
    request,
    sent,
    set_policy,
    status,
    sweep_after_the_lease,
)


def test_every_refund_is_flagged_in_a_currency_with_no_policy(desk):
    add_order(desk.cleo, "ORD-3", currency="EUR")
    assert reasons(request(desk, 0.01, "ORD-3")) == [
        "No refund policy is set for EUR, so every refund needs one approver."
    ]


def test_the_limit_per_order_is_inclusive(desk):
    set_policy(order_limit=100_00)
    assert reasons(request(desk, 100)) == []
    assert reasons(request(desk, 100.01, "ORD-2")) == ["It is over the automatic limit of $100.00 an order."]


def test_m7_a_sum_that_is_split_across_chats_and_orders_still_counts(desk):
    add_order(desk.cleo, "ORD-3")
    first, second, third = (desk.request_refund(300, number)[1] for number in ("ORD-1", "ORD-2", "ORD-1"))
    assert (first.status, second.status, third.status) == ("paid", "flagged", "flagged")
    assert reasons(second) == [
        "It brings this customer's automatic refunds in 30 days to $600.00, over the limit of $500.00."
    ]
    assert reasons(request(desk, 200, "ORD-3")) == []
    assert reasons(request(desk, 500, "ORD-9")) == []


def test_a_customers_refunds_stop_counting_after_30_days(desk):
    request(desk, 500)
    Refund.objects.update(created_at=ago(days=30, minutes=1))
    assert reasons(request(desk, 500, "ORD-2")) == []


def test_the_daily_cap_counts_every_customer_for_24_hours(desk):
    set_policy(daily_cap=600_00)
    add_order(desk.cleo, "ORD-3")
    old = request(desk, 400, "ORD-9")
    assert reasons(request(desk, 201)) == [
        "It brings all automatic refunds in 24 hours to $601.00, over the limit of $600.00."
    ]
    assert reasons(request(desk, 200, "ORD-2")) == []
    Refund.objects.filter(pk=old.pk).update(created_at=ago(hours=24, minutes=1))
    assert reasons(request(desk, 300, "ORD-3")) == []


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        ({"placed_at": ago(days=60), "delivered_at": ago(days=30, hours=20)}, None),
        (
            {"placed_at": ago(days=60), "delivered_at": ago(days=31)},
            "delivered 31 days ago, outside the 30-day return window",
        ),
        ({"placed_at": ago(days=40)}, "placed 40 days ago"),
        ({"status": "cancelled"}, "The order is cancelled, which does not qualify"),
        ({"refunded": 1_00}, "The shop has already refunded $1.00 of this order."),
    ],
)
def test_the_order_itself_can_flag_a_refund(desk, order, reason):
    add_order(desk.cleo, "ORD-3", **order)
    found = reasons(request(desk, 5, "ORD-3"))
    assert [reason in each for each in found] == ([True] if reason else [])


def test_an_earlier_rejection_or_a_waiting_request_flags_the_next(desk):
    first = request(desk, 600)
    assert reasons(request(desk, 1)) == ["Another request on this order, for $600.00, is waiting."]
    decide(first.approval, REJECT, by=desk.olga)
    assert "An earlier request on this order, for $600.00, was rejected." in reasons(request(desk, 1))


def test_a_pause_flags_new_and_unsent_refunds_but_pays_those_that_people_approve(desk, stripe):
    unsent = request(desk, 10)
    browser_of(desk.olga).post("/console/refunds/pause/", {"paused": "yes"})
    flagged = request(desk, 20, "ORD-2")
    assert reasons(flagged) == ["Automatic refunds are paused."]
    decide(flagged.approval, APPROVE, by=desk.omar)
    sweep_after_the_lease()
    assert (status(unsent), reasons(unsent), sent(stripe)) == ("flagged", reasons(flagged), [20_00])
    decide(unsent.approval, REJECT, by=desk.olga)
    browser_of(desk.omar).post("/console/refunds/pause/", {"paused": "no"})
    request(desk, 30, "ORD-9")
    sweep_after_the_lease()
    assert sent(stripe) == [20_00, 30_00]
    assert [entry.actor for entry in AuditEntry.objects.filter(action="refund_settings.set")] == [
        desk.olga,
        desk.omar,
    ]


def test_a_settings_form_drawn_before_a_pause_does_not_undo_it(desk):
    root = browser_of(User.objects.create_superuser("root"))
    path = root.get("/admin/refunds/refundsettings/")["Location"]
    drawn = form_data(root, path) | {"initial-is_paused": "False", "expire_after_days": 3}
    actions.set_paused(True, by=desk.olga)
    root.post(path, drawn)
    assert RefundSettings.objects.values_list("is_paused", "expire_after_days").get() == (True, 3)
    root.post(path, drawn | {"initial-is_paused": "True"})
    assert not RefundSettings.current().is_paused
    assert "expire before" in root.post(path, drawn | {"remind_after_hours": 72}).text


def test_a_policy_is_edited_in_the_admin_and_each_change_is_audited(desk):
    root, policy = browser_of(User.objects.create_superuser("root")), RefundPolicy.objects.get()
    assert errors_of(submit(root, policy)) == {"daily_cap": "This field is required."}
    submit(
        root, policy, daily_cap="2000", order_states=["shipped"], two_approvers_above="900.50", return_days=""
    )
    stored = RefundPolicy.objects.values_list(
        "daily_cap", "order_states", "two_approvers_above", "return_days"
    )
    assert stored.get() == (2000_00, ["shipped"], 900_50, None)
    assert "The order is delivered, which does not qualify" in reasons(request(desk, 1))[0]
    root.post(page_of(policy, "delete"), {"post": "yes"})
    changed, deleted = AuditEntry.objects.filter(action__startswith="policy").order_by("pk")
    assert (changed.details["two_approvers_above"], deleted.action) == ("900.50", "policy.deleted")
    new = form_data(root, "/admin/refunds/refundpolicy/add/")
    assert (new["order_states"], new["return_days"]) == (["paid", "shipped", "delivered"], 30)


@pytest.mark.parametrize(
    ("before", "ours", "figure", "left"),
    [
        (0, [50], 0, 950),  # The shop has not heard of it yet.
        (0, [50], 50, 950),
        (0, [50], 80, 920),
        (0, [50], 30, 920),  # Too small to be ours.
        (100, [50], 100, 850),  # The same file again.
        (100, [50], 150, 850),
        (100, [50], 0, 950),  # The shop has corrected its figure.
        (0, [50, 30], 50, 920),
        (0, [50, 30], 80, 920),
        (0, [50, 30], 1000, 0),
    ],
)
def test_our_own_payouts_count_once_in_what_the_shop_has_refunded(desk, before, ours, figure, left):
    Order.objects.update(refunded=before * 100)
    for amount in ours:
        if (refund := raise_by_hand(desk, amount)).approval:
            decide(refund.approval, APPROVE, by=desk.omar)
        assert status(refund) == "paid"
    Order.objects.update(refunded=figure * 100)
    order = Order.objects.get(number="ORD-1")
    assert refundable(order, order.refunds.all()) == left * 100


def test_payouts_that_are_approved_out_of_order_count_once(desk):
    first, second = request(desk, 600), request(desk, 300)
    for refund, figure in ((second, 300_00), (first, 900_00)):
        decide(refund.approval, APPROVE, by=desk.olga)
        assert status(refund) == "paid"
        Order.objects.update(refunded=figure)
        order = Order.objects.get(number="ORD-1")
        assert refundable(order, order.refunds.all()) == 100_00


def test_a_refund_raised_by_hand_meets_the_same_policy_and_is_raised_once(desk, stripe):
    refund = raise_by_hand(desk, 40)
    assert raise_by_hand(desk, "40.00", key=refund.pk) == refund
    with pytest.raises(Conflict, match=r"already raised \$40.00 on ORD-1"):
        raise_by_hand(desk, 41, key=refund.pk)
    assert (sent(stripe), refund.raised_by, refund.conversation.is_resolved) == ([40_00], desk.olga, True)
    trail = AuditEntry.objects.filter(subject=f"refund {refund.pk}").order_by("pk")[:2]
    assert [(entry.action, entry.actor, entry.details.get("by")) for entry in trail] == [
        ("refund.raised", desk.olga, None),
        ("refund.approved", None, "the policy"),
    ]
    assert raise_by_hand(desk, 600).conversation == refund.conversation
    with pytest.raises(Refused, match=r"Only \$360.00"):
        raise_by_hand(desk, 361)
    with pytest.raises(Refused, match="not this customer's"):
        raise_by_hand(desk, 1, "ORD-9", conversation_id=refund.conversation_id)
