from functools import cache

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext_noop

from support.orders.models import Order

from ..models import MANUAL, Refund
from .base import Gateway, NoAnswer, Payout

# By path, so that only an install that uses a gateway loads its library.
_CLASSES = {"sandbox": "sandbox.SandboxGateway", "stripe": "stripe.StripeGateway", "shop": "shop.ShopGateway"}


def gateways_set_up() -> list[str]:
    return sorted({settings.REFUND_GATEWAY, *settings.GATEWAY_OPTIONS} - {MANUAL})


def gateway_named(name: str) -> Gateway:
    if name not in gateways_set_up():
        raise NoAnswer(
            gettext_noop("The gateway “%(name)s” is no longer set up. Set its variables again.")
            % {"name": name}
        )
    options = settings.GATEWAY_OPTIONS.get(name)
    return _build(name, **options, timeout=settings.GATEWAY_TIMEOUT) if options else _build(name)


@cache
def _build(name: str, **options: str | float) -> Gateway:
    gateway: Gateway = import_string(f"{__name__}.{_CLASSES[name]}")(**options)
    return gateway


def gateway_for(order: Order) -> str:
    name: str = settings.REFUND_GATEWAY
    return name if name != MANUAL and gateway_named(name).accepts(order.payment_ref) else MANUAL


def payout_of(refund: Refund) -> Payout:
    order = refund.order
    return Payout(
        refund.pk, refund.amount, refund.currency, order.number, refund.payment_ref, refund.reference
    )
