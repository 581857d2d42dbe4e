"""Keep an abusive visitor out."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from support.accounts.actions import audit, display_name
from support.core.errors import Refused
from support.core.networks import network_of

from .addresses import fingerprint
from .log import lock_conversation
from .models import Customer
from .notices import notify_staff
from .ownership import close

NETWORK_BLOCK = timedelta(days=1)


def new_guest(address: str) -> Customer:
    """An anonymous visitor from this IP address, of which only a keyed hash is kept."""
    network = fingerprint(name) if (name := network_of(address)) else ""
    blocked = Customer.objects.filter(network=network, network_blocked_until__gt=timezone.now())
    refuse_if_blocked(bool(network) and blocked.exists())
    return Customer.objects.create(network=network)


def refuse_if_blocked(is_blocked: bool) -> None:
    if is_blocked:
        raise Refused(_("This chat is no longer available to you."), code="blocked")


def block(customer: Customer, *, by: User, with_network: bool = False) -> None:
    """A guest can start afresh in another browser, unless their network is blocked too."""
    until = timezone.now() + NETWORK_BLOCK if with_network and customer.network else None
    _set(customer, "customer.blocked", by, is_blocked=True, network_blocked_until=until)
    for pk in list(customer.conversations.filter(is_resolved=False).values_list("pk", flat=True)):
        with transaction.atomic():
            if not (conversation := lock_conversation(pk)).is_resolved and conversation.last_seq:
                close(conversation, display_name(by), cause="blocked")


def unblock(customer: Customer, *, by: User) -> None:
    _set(customer, "customer.unblocked", by, is_blocked=False, network_blocked_until=None)


@transaction.atomic
def _set(customer: Customer, action: str, by: User, **fields: object) -> None:
    Customer.objects.filter(pk=customer.pk).update(**fields)
    audit(action, customer, actor=by)
    transaction.on_commit(notify_staff)
