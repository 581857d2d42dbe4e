"""A backup is of the past. What it has waiting to go out may have gone out since."""

from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext_noop

from support.connectors.settling import hold_unsent_changes
from support.conversations.log import lock_conversation
from support.conversations.models import Conversation
from support.conversations.pausing import divert_to_people
from support.refunds.restoring import hold_payouts
from support.webhooks.restoring import drop_after_restore

from .archive import Header

_MAY_BE_ANSWERED = gettext_noop(
    "A backup has been restored. The agents may have answered this, and acted on it, since it was made."
)


class Restored(NamedTuple):
    header: Header
    refunds: int
    changes: int
    turns: int
    notices: int
    mended: int
    access: dict[str, str]
    unopened_secrets: list[str]

    def advice(self) -> list[str]:
        lines = [
            f"Payouts are held. Unfinished refunds, which may have been paid since: {self.refunds:,}. "
            "Stop the old install and start this one, which compares the ledger with the gateway. "
            "Then press Resume under Ledger in the console, or run `switchboard refunds resume`."
        ]
        if self.changes:
            lines.append(f"Tools' changes that wait for a person under Approvals: {self.changes:,}.")
        if self.turns:
            lines.append(
                f"Conversations that agents were answering, now queued for a person: {self.turns:,}."
            )
        if self.notices:
            lines.append(f"Webhooks and e-mails that were due, and will not be sent: {self.notices:,}.")
        if self.mended:
            lines.append(f"Values with a character that PostgreSQL cannot hold, now U+FFFD: {self.mended:,}.")
        lines += [
            "If a customer was erased or a message redacted after the backup, do that again.",
            "WARNING: keys revoked, passwords changed and staff deactivated since are as they were. "
            f"Check these accounts: {self.access['accounts']}. And these API keys: {self.access['keys']}.",
        ]
        if self.unopened_secrets:
            lines.append(_about_keys(list(dict.fromkeys(self.unopened_secrets))))
        return lines


def hold_what_may_have_happened(made_at: datetime) -> tuple[int, int, int, int]:
    turns = _queue_due_turns()
    letters = Conversation.objects.exclude(mail_due_at=None).update(mail_due_at=None)
    return hold_payouts(made_at), hold_unsent_changes(), turns, letters + drop_after_restore()


def _queue_due_turns() -> int:
    """Run again, a turn would ask for its refund again, under a key that no gateway knows."""
    due = list(Conversation.objects.filter(turn_due=True).values_list("pk", flat=True))
    for pk in due:
        divert_to_people(lock_conversation(pk), _MAY_BE_ANSWERED)
    return len(due)


def _about_keys(secrets: list[str]) -> str:
    how = "set SECRET_KEY_FALLBACKS to it"
    if settings.EMBEDDED:
        how += f", or copy that file over {settings.HOME / 'secret_key'}"
    return (
        f"WARNING: this install's keys cannot open the secrets of: {', '.join(secrets)}. "
        "A backup never holds the key. It is the old install's SECRET_KEY, or the file secret_key in its "
        f"SWITCHBOARD_HOME. Before you start this install, {how}. If it is lost, enter those secrets again."
    )
