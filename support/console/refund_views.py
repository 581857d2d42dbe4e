from io import BytesIO
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required, permission_required
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django_htmx.http import trigger_client_event

from support.accounts.actions import audit
from support.approvals.actions import Decision, decide
from support.approvals.authority import DECIDE
from support.approvals.models import Approval
from support.conversations.models import Conversation
from support.core.errors import Conflict, Refused
from support.core.sessions import StaffRequest
from support.core.spreadsheets import CONTENT_TYPES
from support.identity.claims import orders_numbered
from support.orders.amounts import typed_amount
from support.orders.models import Order
from support.refunds import actions, reconciling, requests
from support.refunds.export import export_ledger
from support.refunds.models import Difference, Refund

from .acting import action, flash, go_to
from .screens.refunds import RAISE, SEE_LEDGER

PAY = "refunds.record_payout"


class RaiseForm(forms.Form):
    key = forms.UUIDField(label=pgettext_lazy("of a form", "Key"))
    conversation = forms.ModelChoiceField(Conversation.objects.all(), required=False, label=_("Conversation"))
    amount = forms.CharField(label=_("Amount"))
    reason = forms.CharField(label=_("Reason"))
    pay_by_hand = forms.BooleanField(required=False)


class FindForm(forms.Form):
    order = forms.CharField(label=_("Order"), max_length=100)


class ExportForm(forms.Form):
    first = forms.DateField(label=pgettext_lazy("day", "From"), required=False)
    last = forms.DateField(label=pgettext_lazy("day", "To"), required=False)
    by_payout = forms.BooleanField(required=False)
    format = forms.ChoiceField(label=_("Format"), choices=[(name, name) for name in CONTENT_TYPES])


def _cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        fault = gettext("%(field)s: %(error)s")
        faults = (
            fault % {"field": form[name].label, "error": errors[0]} for name, errors in form.errors.items()
        )
        raise Refused(" ".join(faults))
    return form.cleaned_data


@action(DECIDE, Approval)
def approve(request: StaffRequest, approval: Approval) -> HttpResponse:
    return _decide(request, approval, is_approval=True)


@action(DECIDE, Approval)
def reject(request: StaffRequest, approval: Approval) -> HttpResponse:
    return _decide(request, approval, is_approval=False)


def _decide(request: StaffRequest, approval: Approval, *, is_approval: bool) -> HttpResponse:
    """The answer brings the form's amount up to date. A redraw never does, so none is approved unseen."""
    form = request.POST
    words = {name: form.get(name, "") for name in ("note", "message")}
    has_amount = is_approval and approval.has_amount
    amount = typed_amount(form.get("amount", ""), approval.currency) if has_amount else None
    decision = Decision(is_approval, amount, form.get("expected_amount"), **words)
    try:
        approval = decide(approval, decision, by=request.user)
    except Conflict as conflict:
        approval.refresh_from_db()
        return flash(request, problem=str(conflict), new_terms=approval)
    return trigger_client_event(flash(request, new_terms=approval), "decided")


@action(RAISE)
def find_order(request: StaffRequest) -> HttpResponse:
    number = _cleaned(FindForm(request.POST))["order"]
    orders = sorted(orders_numbered(number), key=lambda order: order.number != number)
    if not orders:
        raise Refused(
            gettext("There is no order “%(number)s”. Check the number, or import the order first.")
            % {"number": number}
        )
    return go_to("console:new_refund", orders[0].pk)


@action(RAISE, Order)
def raise_refund(request: StaffRequest, order: Order) -> HttpResponse:
    given = _cleaned(RaiseForm(request.POST))
    conversation, given["amount"] = given.pop("conversation"), typed_amount(given["amount"], order.currency)
    refund = requests.raise_refund(
        order, by=request.user, conversation_id=conversation and conversation.pk, **given
    )
    if request.user.has_perm(DECIDE) and not (conversation and conversation.operator == request.user):
        return go_to("console:approvals", "waiting" if refund.approval else "done", refund.pk)
    return go_to("console:inbox", "open", refund.conversation_id)


@action(PAY, Refund)
def record_payout(request: StaffRequest, refund: Refund) -> None:
    actions.record_payout(refund, request.POST.get("reference", ""), by=request.user)


@action(PAY, Refund)
def fail_payout(request: StaffRequest, refund: Refund) -> None:
    actions.record_failure(refund, by=request.user)


@action(PAY, Refund)
def record_return(request: StaffRequest, refund: Refund) -> None:
    actions.record_return(refund, by=request.user)


@action(PAY, Refund)
def ask_gateway(request: StaffRequest, refund: Refund) -> None:
    actions.ask_gateway_now(refund)


@action(PAY, Refund)
def settle_by_hand(request: StaffRequest, refund: Refund) -> None:
    actions.settle_by_hand(refund, by=request.user)


@action(PAY, Refund)
def close_follow_up(request: StaffRequest, refund: Refund) -> None:
    actions.close_follow_up(refund, by=request.user)


@action("refunds.pause_refunds")
def pause(request: StaffRequest) -> None:
    actions.set_paused(request.POST.get("paused") != "no", by=request.user)


@action(PAY)
def compare(request: StaffRequest) -> None:
    reconciling.request_reconciliation()


@action(PAY, Difference)
def note_difference(request: StaffRequest, difference: Difference) -> None:
    reconciling.note_difference(difference, by=request.user)


@never_cache
@login_required
@permission_required(SEE_LEDGER, raise_exception=True)
def export(request: StaffRequest) -> HttpResponse:
    sheet = BytesIO()
    try:
        given = _cleaned(ExportForm(request.GET))
        export_ledger(sheet, given["format"], given["first"], given["last"], by_payout=given["by_payout"])
    except Refused as refusal:
        return render(request, "console/not_exported.html", {"problem": refusal}, status=400)
    days = [str(given[name]) for name in ("first", "last") if given[name]]
    audit("ledger.exported", request.user, actor=request.user, days=days)
    name = f"{'_'.join(['refunds', *days])}.{given['format']}"
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(sheet.getvalue(), CONTENT_TYPES[given["format"]], headers=headers)
