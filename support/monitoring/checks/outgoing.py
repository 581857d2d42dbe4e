"""Whether what should leave the install does."""

from collections.abc import Iterator
from datetime import timedelta

from cryptography.fernet import InvalidToken
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from agents_app.definitions.rewording import reworded
from agents_app.definitions.secrets import decrypt
from support.login.access import who_has_access
from support.refunds.models import RefundSettings
from support.webhooks.models import Endpoint

from .. import readings
from ..models import TraceExport
from .base import Finding, Level, age, figures

LATE_TRACE_SECONDS = 600
RECENT_RESTORE = timedelta(days=1)
OLD_BACKUP = timedelta(days=2)


def payouts() -> Iterator[Finding]:
    if RefundSettings.current().restored_from:
        text, url = _("No payout is sent, since a backup has been restored."), reverse("console:ledger")
        yield Finding(Level.BAD, text, _("Compare the ledger with the gateway, then resume payouts."), url)
    if (stuck := readings.stuck_payouts()).count:
        advice = _("The ledger says why, and lets an approver ask the gateway again or settle by hand.")
        yield Finding(Level.BAD, _stuck(stuck), advice, reverse("console:ledger"))
    else:
        yield Finding(Level.GOOD, _("No payout is stuck."))


def tool_calls() -> Iterator[Finding]:
    if (stuck := readings.stuck_tool_calls()).count:
        advice = _("Look in the shop's system whether each was made, and settle it in the console.")
        yield Finding(Level.BAD, _stuck(stuck), advice, reverse("console:approvals", args=["failed"]))
    else:
        yield Finding(Level.GOOD, _("No change by a tool is stuck."))


def webhooks() -> Iterator[Finding]:
    if (failing := readings.failing_webhooks()).count:
        text = _("Failing endpoints: %(count)s, the longest for %(age)s.") % figures(failing)
        advice = _("Their deliveries show each answer. Mend the receiver while they are still being retried.")
        if not all(map(_has_readable_secret, Endpoint.objects.exclude(failing_since=None))):
            advice = _("A secret cannot be read. Put the earlier SECRET_KEY in SECRET_KEY_FALLBACKS.")
        yield Finding(Level.WARN, text, advice, reverse("admin:webhooks_endpoint_changelist"))
    elif Endpoint.objects.filter(is_paused=False).exists():
        yield Finding(Level.GOOD, _("No endpoint is failing."))
    else:
        yield Finding(Level.OFF, _("No webhook is set up, or all are paused."))


def backup() -> Iterator[Finding]:
    if (restore := readings.last_restore()) and timezone.now() - restore.at < RECENT_RESTORE:
        text = _("A backup was restored %(age)s ago, with the passwords, accounts and keys of its time.")
        check = _("Revoke again what had been revoked since. Accounts: %(accounts)s. API keys: %(keys)s.")
        url = reverse("admin:auth_user_changelist")
        yield Finding(Level.WARN, text % {"age": age(restore.at)}, check % who_has_access(), url)
    advice = _("Run “switchboard backup FILE” every day, and keep the files on another machine.")
    if (at := readings.last_backup()) is None:
        # A company may back its database up by other means, so this is no alarm.
        yield Finding(Level.OFF, _("Switchboard has made no backup of this install."), advice)
        return
    text = _("The last one was made %(age)s ago.") % {"age": age(at)}
    yield Finding(Level.WARN, text, advice) if timezone.now() - at > OLD_BACKUP else Finding(Level.GOOD, text)


def traces() -> Iterator[Finding]:
    # Only workers need the variables, so this process's own say nothing.
    if not any(worker.exports_traces for worker in readings.live_workers()):
        yield Finding(
            Level.OFF, _("To send traces to Langfuse or a collector, set OTEL_EXPORTER_OTLP_ENDPOINT.")
        )
        return
    state, unsent = TraceExport.objects.first() or TraceExport(), readings.unsent_traces()
    text = _("Turns not yet sent: %(count)s, the oldest for %(age)s.") % figures(unsent)
    if unsent.count and state.problem:
        advice = _(
            "Check the receiver, OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_HEADERS. Nothing is lost."
        )
        yield Finding(Level.WARN, f"{reworded(state.problem)} {text}", advice)
    elif unsent.seconds > LATE_TRACE_SECONDS:
        yield Finding(Level.WARN, text, _("If the number does not fall, read the workers' logs."))
    elif state.sent_at:
        yield Finding(Level.GOOD, _("Last sent %(age)s ago.") % {"age": age(state.sent_at)})
    else:
        yield Finding(Level.GOOD, _("Nothing has been sent yet."))
    if refused := readings.refused_traces():
        advice = _(
            "Read the receiver's log, or raise its limit on the size of a request. Then send them again."
        )
        yield Finding(
            Level.WARN, _("Turns that the receiver refused: %(count)s.") % {"count": refused}, advice
        )


def _stuck(backlog: readings.Backlog) -> str:
    return _("Stuck: %(count)s, the oldest for %(age)s.") % figures(backlog)


def _has_readable_secret(endpoint: Endpoint) -> bool:
    try:
        decrypt(endpoint.secret)
    except InvalidToken:
        return False
    return True
