"""A real worker whose gateway kills it the moment that a payout has been made."""

import os
import signal

import django
from django.conf import settings
from django.core.management import call_command

os.environ["DJANGO_SETTINGS_MODULE"] = "support.settings"
django.setup()

from support.refunds.gateways import sandbox  # noqa: E402


class FatalGateway(sandbox.SandboxGateway):
    def pay(self, payout):
        super().pay(payout)
        os.kill(os.getpid(), signal.SIGKILL)


sandbox.SandboxGateway, settings.REFUND_GATEWAY = FatalGateway, "sandbox"
call_command("worker")
