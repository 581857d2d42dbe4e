"""A backup is of the past. What it has waiting to go out may have gone out since."""

from datetime import datetime
from typing import NamedTuple

from django.conf import settings

from support.connectors.settling import hold_unsent_changes
from support.conversations.models import Conversation
from support.refunds.restoring import hold_payouts
from support.webhooks.restoring import drop_after_restore

from .archive import Header


class Restored(NamedTuple):
    header: Header
    refunds: int
    changes: int
    notices: int
    mended: int
    unopened_secrets: list[str]

    def advice(self) -> list[str]:
        lines = [
            f"Payouts are held. Unfinished refunds, which may have been paid since: {self.refunds:,}. "
            "Stop the old install and start this one, which compares the ledger with the gateway. "
            "Then press Resume under Ledger in the console, or run `switchboard refunds resume`."
        ]
        if self.changes:
            lines.append(f"Tools' changes that wait for a person under Approvals: {self.changes:,}.")
        if self.notices:
            lines.append(f"Webhooks and e-mails that were due, and will not be sent: {self.notices:,}.")
        if self.mended:
            lines.append(f"Values with a character that PostgreSQL cannot hold, now U+FFFD: {self.mended:,}.")
        lines.append("If a customer was erased or a message redacted after the backup, do that again.")
        if self.unopened_secrets:
            lines.append(_about_keys(list(dict.fromkeys(self.unopened_secrets))))
        return lines


def hold_what_may_have_happened(made_at: datetime) -> tuple[int, int, int]:
    letters = Conversation.objects.exclude(mail_due_at=None).update(mail_due_at=None)
    return hold_payouts(made_at), hold_unsent_changes(), letters + drop_after_restore()


def _about_keys(secrets: list[str]) -> str:
    how = "set SECRET_KEY_FALLBACKS to it"
    if settings.EMBEDDED:
        how += f", or copy that file over {settings.HOME / 'secret_key'}"
    return (
        f"WARNING: this install's keys cannot open the secrets of: {', '.join(secrets)}. "
        "A backup never holds the key. It is the old install's SECRET_KEY, or the file secret_key in its "
        f"SWITCHBOARD_HOME. Before you start this install, {how}. If it is lost, enter those secrets again."
    )
