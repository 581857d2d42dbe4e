"""Whether what should leave the install does."""

from collections.abc import Iterator

from django.urls import reverse
from django.utils.translation import gettext as _

from agents_app.definitions.rewording import reworded

from .. import readings
from ..models import TraceExport
from .base import Finding, Level, age

LATE_TRACE_SECONDS = 600


def payouts() -> Iterator[Finding]:
    if (stuck := readings.stuck_payouts()).count:
        text = _("Stuck: %(count)s, the oldest for %(age)s.") % {"count": stuck.count, "age": age(stuck.oldest)}
        advice = _("The ledger says why, and lets an approver ask the gateway again or settle by hand.")
        yield Finding(Level.BAD, text, advice, reverse("console:ledger"))
    else:
        yield Finding(Level.GOOD, _("No payout is stuck."))


def traces() -> Iterator[Finding]:
    # Only workers need the variables, so this process's own say nothing.
    if not any(worker.exports_traces for worker in readings.live_workers()):
        yield Finding(Level.OFF, _("To send traces to Langfuse or a collector, set OTEL_EXPORTER_OTLP_ENDPOINT."))
        return
    state, unsent = TraceExport.objects.first() or TraceExport(), readings.unsent_traces()
    text = _("Turns not yet sent: %(count)s, the oldest for %(age)s.") % {
        "count": unsent.count,
        "age": age(unsent.oldest),
    }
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
        advice = _("Read the receiver's log, or raise its limit on the size of a request. Then send them again.")
        yield Finding(Level.WARN, _("Turns that the receiver refused: %(count)s.") % {"count": refused}, advice)
