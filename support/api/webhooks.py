from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from support.refunds.actions import ask_gateway_now
from support.refunds.gateways import gateway_named, gateways_set_up
from support.refunds.gateways.base import BadWebhook
from support.refunds.models import Refund
from support.refunds.reconciling import request_reconciliation

from .errors import error, with_worded_405


@csrf_exempt
@with_worded_405
@require_POST
def gateway_webhook(request: HttpRequest, name: str) -> HttpResponse:
    """A webhook only says "look", so one that comes twice or out of order does no harm."""
    if name not in gateways_set_up():
        return error(404, "No such gateway is set up.")
    try:
        key = gateway_named(name).key_in_webhook(request.headers, request.body)
    except BadWebhook as fault:
        return error(400, str(fault))
    refund = Refund.objects.filter(pk=key).first() if key else None
    if refund and refund.gateway == name:
        ask_gateway_now(refund)
    elif refund and refund.is_to_pay:  # It was being settled by hand, and finance must not pay it too.
        request_reconciliation()
    return JsonResponse({})
