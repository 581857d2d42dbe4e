"""The switch that stops all agents, and sends everyone to people."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext_noop

from support.accounts.actions import audit
from support.desk.models import DeskSettings

from .log import append_events, lock_conversation
from .models import Conversation
from .notices import notify_staff
from .ownership import interrupt_for_a_person

PAUSED = gettext_noop("The agents are paused.")


def set_agents_paused(is_paused: bool, *, by: User) -> None:
    """Those who were queued by a pause stay queued after it: they have been promised a person."""
    with transaction.atomic():
        desk, _ = DeskSettings.objects.update_or_create({"are_agents_paused": is_paused}, pk=1)
        audit("agents.paused" if is_paused else "agents.resumed", desk, actor=by)
    notify_staff()
    # A message that this misses is caught as its turn is claimed.
    for pk in (
        list(Conversation.objects.filter(turn_due=True).values_list("pk", flat=True)) if is_paused else ()
    ):
        with transaction.atomic():
            divert_to_people(lock_conversation(pk))


def divert_to_people(conversation: Conversation, reason: str = PAUSED) -> None:
    """For a locked conversation whose agents may not answer."""
    if conversation.turn_due:
        append_events(conversation, interrupt_for_a_person(conversation, reason))
