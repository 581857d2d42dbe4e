"""What the status page says, one check for each part of the install."""

from django.utils.translation import gettext as _

from . import outgoing, providers, work
from .base import Check


def run_checks(recent: list[providers.Record]) -> list[Check]:
    checks = [
        ("workers", _("Workers"), work.workers()),
        ("turns", _("Agents' replies"), work.turns()),
        ("queue", _("Queue for people"), work.queue()),
        ("providers", _("Model providers"), providers.providers(recent)),
        ("budget", _("Daily budget"), work.budget()),
        ("payouts", _("Payouts"), outgoing.payouts()),
        ("tools", _("Changes by tools"), outgoing.tool_calls()),
        ("webhooks", _("Webhooks"), outgoing.webhooks()),
        ("traces", _("Trace export"), outgoing.traces()),
        ("backup", _("Backups"), outgoing.backup()),
    ]
    return [Check(name, title, list(findings)) for name, title, findings in checks]
