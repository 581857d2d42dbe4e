"""Send an approved change, however often this runs and wherever it is killed.

The row says that the shop may have acted before anything is sent. Only a definite answer takes that back.
"""

import logging
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from support.conversations.log import lock_conversation
from support.conversations.models import Conversation
from support.conversations.notices import notify_staff
from support.core.database import on_database_thread
from support.core.errors import Refused
from support.core.loop import submit

from .base import Connector, Outcome, Verdict
from .decisions import sender_of
from .ledger import announce, move, wake_change
from .models import Change, Status

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
FIRST_WAIT = timedelta(seconds=5)
LEASE_MARGIN = timedelta(seconds=20)
_CUT_SHORT = gettext_noop("The worker stopped while it was sending this.")


@dataclass(frozen=True)
class Claim:
    change: Change
    tool: Connector
    was_in_doubt: bool
    """An earlier attempt may have gone through."""


def send_change(change_id: UUID | str) -> None:
    if (claim := on_database_thread(claim_change, change_id).result()) is None:
        return
    try:
        outcome = submit(claim.tool.send(claim.change.request, claim.change.pk)).result()
    except Exception:
        logger.exception("Sending the change %s met an error", change_id)
        outcome = Outcome(
            Verdict.UNCLEAR, gettext_noop("Sending met an unexpected error. The worker's log has it.")
        )
    on_database_thread(record_outcome, claim, outcome).result()


def _due() -> QuerySet[Change]:
    """A conversation's changes go one at a time, oldest first: a new address, and then the shipping."""
    ahead = Change.objects.filter(
        Q(status=Status.SENDING) | Q(status=Status.APPROVED, created_at__lt=OuterRef("created_at")),
        conversation=OuterRef("conversation"),
    )
    is_next = Q(status=Status.SENDING) | ~Exists(ahead)
    # Its outcome must follow the reply in which the agent says that it is under way.
    in_its_turn = Q(
        conversation__lease_until__gt=timezone.now(), conversation__answered_through__lt=F("request_seq")
    )
    return Change.objects.filter(is_next, due_at__lte=timezone.now()).exclude(in_its_turn)


def wake_due_changes() -> None:
    for change_id in _due().order_by("due_at").values_list("pk", flat=True)[:100]:
        wake_change(change_id)


def _wake_next(conversation_id: UUID) -> None:
    if change_id := _due().filter(conversation=conversation_id).values_list("pk", flat=True).first():
        wake_change(change_id)


@transaction.atomic
def claim_change(change_id: UUID | str) -> Claim | None:
    due = _due().filter(pk=change_id)
    if (conversation_id := due.values_list("conversation", flat=True).first()) is None:
        return None
    conversation = lock_conversation(conversation_id)
    if (change := due.first()) is None:
        return None
    try:
        tool = sender_of(change)
        is_repeat = change.status == Status.SENDING and change.may_have_acted
        if change.attempts >= MAX_ATTEMPTS or (is_repeat and not tool.is_idempotent):
            raise Refused(change.problem or _CUT_SHORT)
    except Refused as refusal:
        _leave_to_a_person(conversation, change, str(refusal))
        return None
    claim = Claim(change, tool, change.may_have_acted)
    lease_end = timezone.now() + timedelta(seconds=tool.timeout) + LEASE_MARGIN
    move(
        change,
        Status.SENDING,
        attempts=change.attempts + 1,
        may_have_acted=True,
        problem="",
        due_at=lease_end,
    )
    return claim


@transaction.atomic
def record_outcome(claim: Claim, outcome: Outcome) -> None:
    conversation, verdict = lock_conversation(claim.change.conversation_id), outcome.verdict
    if (change := Change.objects.filter(pk=claim.change.pk, due_at=claim.change.due_at).first()) is None:
        return  # This attempt has outlived its lease.
    change.may_have_acted = claim.was_in_doubt or verdict in (Verdict.DONE, Verdict.UNCLEAR)
    change.problem = outcome.problem
    if change.request:  # Or it has been redacted meanwhile, and the reply may repeat it.
        change.result = claim.tool.masked(outcome.result)
    is_passing = verdict in (Verdict.NOT_REACHED, Verdict.UNCLEAR)
    # What is refused after an unclear attempt may be refused because that attempt went through.
    if verdict is Verdict.DONE or (verdict is Verdict.REFUSED and not change.may_have_acted):
        move(change, Status.DONE if verdict is Verdict.DONE else Status.FAILED)
        announce(conversation, change)
    elif (
        is_passing
        and change.attempts < MAX_ATTEMPTS
        and (claim.tool.is_idempotent or not change.may_have_acted)
    ):
        change.due_at = timezone.now() + FIRST_WAIT * 3 ** (change.attempts - 1)
        change.save()
        transaction.on_commit(notify_staff)
    else:
        _leave_to_a_person(conversation, change, outcome.problem)
    transaction.on_commit(partial(_wake_next, conversation.pk))


def _leave_to_a_person(conversation: Conversation, change: Change, problem: str) -> None:
    move(change, Status.UNKNOWN if change.may_have_acted else Status.HELD, problem=problem)
    announce(conversation, change)
