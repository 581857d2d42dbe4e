from functools import cache

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext_noop

from support.environment import plugins
from support.orders.models import Order

from ..models import MANUAL, Refund
from .base import Gateway, NoAnswer, Payout

# By path, so that only an install that uses a gateway loads its library.
_CLASSES = {"sandbox": "sandbox.SandboxGateway", "stripe": "stripe.StripeGateway", "shop": "shop.ShopGateway"}
MAX_PLUGIN_NAME = 30


def gateways_set_up() -> list[str]:
    return sorted({settings.REFUND_GATEWAY, *settings.GATEWAY_OPTIONS} - {MANUAL})


def gateway_named(name: str) -> Gateway:
    if name not in _CLASSES and name in plugins.installed(plugins.GATEWAYS):
        return _plugged_in(name)  # Even if it is no longer chosen, so that it finishes its payouts.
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


@cache
def _plugged_in(name: str) -> Gateway:
    point = plugins.installed(plugins.GATEWAYS)[name]
    make = plugins.load(point)
    try:
        gateway: Gateway = make(timeout=settings.GATEWAY_TIMEOUT)
    except Exception as error:
        raise plugins.BrokenPlugin(point, f"cannot be set up: {type(error).__name__}: {error}") from error
    methods = [method for method in vars(Gateway) if not method.startswith("_")]
    if missing := [method for method in methods if not callable(getattr(gateway, method, None))]:
        raise plugins.BrokenPlugin(point, f"lacks the methods {', '.join(missing)}")
    if len(name) > MAX_PLUGIN_NAME:
        raise plugins.BrokenPlugin(point, f"needs a name of at most {MAX_PLUGIN_NAME} characters")
    return gateway


def check_plugin_gateway() -> None:
    """Raises BrokenPlugin, if the chosen gateway is one."""
    if settings.REFUND_GATEWAY not in (MANUAL, *_CLASSES):
        gateway_named(settings.REFUND_GATEWAY)


def gateway_for(order: Order) -> str:
    name: str = settings.REFUND_GATEWAY
    return name if name != MANUAL and gateway_named(name).accepts(order.payment_ref) else MANUAL


def payout_of(refund: Refund) -> Payout:
    order = refund.order
    return Payout(
        refund.pk, refund.amount, refund.currency, order.number, refund.payment_ref, refund.reference
    )
