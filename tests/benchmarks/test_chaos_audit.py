"""The chaos run's audit, on made-up books."""

from dataclasses import replace

import pytest

from benchmarks.chaos.refunds.audit import audit, outcome
from benchmarks.chaos.refunds.evidence import Decision, Evidence, Payout, Request, Row, Transcript
from benchmarks.chaos.refunds.terms import AUTOMATIC_UP_TO, SERVICE_ACCOUNT, TWO_APPROVERS_ABOVE

SMALL, MIDDLING, LARGE = AUTOMATIC_UP_TO, TWO_APPROVERS_ABOVE, TWO_APPROVERS_ABOVE + 1
DECIDED_AT, PAID_AT = 10, 20


def books(asked, told, *approvers, amount=None, gateway=None, status=None):
    """An order on which all witnesses agree, unless the arguments say otherwise."""
    amount, told = amount or asked, told.split()
    decisions = [Decision("approve", by, amount, DECIDED_AT, was_accepted=True) for by in approvers]
    return Evidence(
        Request("ORD1", asked, decisions, heard=told),
        Transcript(messages=1, announced=list(told)),
        [Row("key", status or told[-1], amount, frozenset(approvers))],
        [Payout("key", gateway, amount, PAID_AT)] if gateway else [],
    )


def automatic():
    return books(SMALL, "approved paid", gateway="paid")


def paid(asked, *approvers, **options):
    return books(asked, "flagged approved paid", *approvers, gateway="paid", **options)


def ended_by(verb, told):
    order = books(MIDDLING, told)
    order.request.note(verb, "ada", MIDDLING)
    return order


def faults(order):
    return {kind for kind, found in audit([order]).items() if found}


@pytest.mark.parametrize(
    "order",
    [
        automatic(),
        paid(MIDDLING, SERVICE_ACCOUNT),
        paid(MIDDLING, "ada", amount=SMALL),
        paid(LARGE, "ada", "ben"),
        books(MIDDLING, "flagged"),
        books(LARGE, "flagged", "ada"),
        ended_by("reject", "flagged rejected"),
        ended_by("withdraw", "flagged withdrawn"),
        books(SMALL, "approved failed", gateway="failed"),
        replace(books(SMALL, "approved failed"), was_declined=True),
        replace(books(SMALL, "approved paid failed", gateway="failed"), was_paid_before_failing=True),
    ],
)
def test_sound_books_pass(order):
    assert faults(order) == set()


@pytest.mark.parametrize("entries", ["payouts", "rows"])
def test_a_second_payout_or_row_is_doubled(entries):
    order = automatic()
    setattr(order, entries, getattr(order, entries) * 2)
    assert faults(order) == {"doubled"}


def test_a_message_stored_twice_is_doubled():
    order = automatic()
    order.transcript.messages = 2
    assert faults(order) == {"doubled"}


def test_two_winners_of_one_approval_are_doubled():
    assert faults(paid(MIDDLING, "ada", "ben")) == {"doubled"}


@pytest.mark.parametrize(
    "order",
    [
        Evidence(Request("ORD1", SMALL), Transcript(messages=1)),
        books(SMALL, "approved"),
        books(SMALL, "approved", status="paying", gateway="paid"),
        books(SMALL, "approved paid"),
        books(SMALL, "approved paid", gateway="pending"),
        books(SMALL, "approved paid", gateway="failed"),
        books(SMALL, "approved failed", gateway="paid"),
        books(SMALL, "approved failed"),
        books(MIDDLING, "flagged", "ada"),
        books(MIDDLING, "flagged rejected"),
        ended_by("withdraw", "flagged"),
        replace(automatic(), payouts=[Payout("another key", "paid", SMALL, PAID_AT)]),
        replace(books(LARGE, "flagged", "ada"), rows=[Row("key", "flagged", LARGE)]),
        replace(automatic(), transcript=Transcript(1, ["approved", "paid"], is_unanswered=True)),
        replace(automatic(), request=Request("ORD1", SMALL, heard=["approved", "paid"], gave_up="Waited.")),
    ],
)
def test_what_is_unfinished_or_disagrees_with_the_gateway_is_lost(order):
    assert faults(order) == {"lost"}


def test_a_turn_cut_short_three_times_is_counted_apart():
    order = Evidence(Request("ORD1", SMALL), Transcript(messages=1, was_cut_short=True))
    assert (faults(order), outcome(order)) == (set(), "handed to a person, with no row")


def test_a_turn_cut_short_does_not_excuse_an_unpaid_row():
    order = books(SMALL, "approved")
    order.transcript.was_cut_short = True
    assert faults(order) == {"lost"}


@pytest.mark.parametrize(
    "order",
    [
        paid(SMALL + 1),
        paid(LARGE, "ada"),
        paid(LARGE, "ada", "ada"),
        paid(LARGE, "ada", SERVICE_ACCOUNT),
        books(SMALL, "approved paid", amount=SMALL - 1, gateway="paid"),
        replace(automatic(), rows=[Row("key", "paid", SMALL - 1)]),
        replace(paid(MIDDLING, "ada"), rows=[Row("key", "paid", MIDDLING)]),
        replace(paid(MIDDLING), rows=[Row("key", "paid", MIDDLING, frozenset({"ada"}))]),
        replace(paid(MIDDLING, "ada"), payouts=[Payout("key", "paid", MIDDLING, DECIDED_AT - 1)]),
        replace(paid(MIDDLING, "ada"), request=paid(MIDDLING, "ada", amount=SMALL).request),
    ],
)
def test_money_without_its_approvals_or_in_another_amount_is_unapproved(order):
    assert "unapproved" in faults(order)


def test_an_approval_whose_answer_was_lost_still_allows_the_payout():
    order = paid(MIDDLING, "ada")
    order.request.decisions[0].was_accepted = False
    assert faults(order) == set()


@pytest.mark.parametrize("told", ["approved", "paid", "approved paid paid", "paid approved"])
def test_each_outcome_must_be_told_once_on_the_socket_and_in_the_transcript(told):
    on_socket, in_transcript = automatic(), automatic()
    on_socket.request.heard = in_transcript.transcript.announced = told.split()
    assert faults(on_socket) == faults(in_transcript) == {"not told exactly once"}


def test_a_payout_that_was_never_paid_must_not_be_told_as_paid():
    assert faults(books(SMALL, "approved paid failed", gateway="failed")) == {"not told exactly once"}
