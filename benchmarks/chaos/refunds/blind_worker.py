"""The control: the real program, but its look-up of a payout that is in doubt finds nothing."""

import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "support.settings"
django.setup()

from support.cli import main  # noqa: E402
from support.refunds.gateways import gateway_named, gateways_set_up  # noqa: E402

(gateway,) = map(gateway_named, gateways_set_up())
find = gateway.find
# A payout with a reference is never sent again, so to hide that too would only stall the run.
gateway.find = lambda payout: find(payout) if payout.reference else None
main()
