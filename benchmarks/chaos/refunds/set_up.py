"""Give the environment's install its refund policy and its approvers, whose password is the argument."""

import os
import sys

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "support.settings"
django.setup()

from django.contrib.auth.models import Group, User  # noqa: E402

from support.refunds.models import RefundPolicy  # noqa: E402

from .terms import AUTOMATIC_UP_TO, PEOPLE, TWO_APPROVERS_ABOVE  # noqa: E402

RefundPolicy.objects.create(
    currency="USD",
    order_limit=AUTOMATIC_UP_TO,
    customer_limit=AUTOMATIC_UP_TO,
    return_days=None,
    two_approvers_above=TWO_APPROVERS_ABOVE,
)
for name in PEOPLE:
    User.objects.create_user(name, password=sys.argv[1]).groups.add(Group.objects.get(name="approver"))
