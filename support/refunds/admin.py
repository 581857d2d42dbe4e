from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from agents_app.definitions.admin.records import RecordAdmin
from support.accounts.audited_admin import AuditedAdmin
from support.core.forms import MoneyForm
from support.core.money import display_amount
from support.orders.models import Order

from .models import Refund, RefundPolicy, RefundSettings


class RefundPolicyForm(MoneyForm):
    order_limit = forms.DecimalField(label="Limit per order", help_text="0 flags every refund.")
    customer_limit = forms.DecimalField(
        label="Limit per customer", help_text="For the sum of one customer's automatic refunds in 30 days."
    )
    daily_cap = forms.DecimalField(
        help_text="For the sum of all automatic refunds in this currency in any 24 hours. "
        "It is the most that a day of mistakes can cost."
    )
    order_states = forms.MultipleChoiceField(
        label="Order states that qualify",
        choices=Order.Status.choices,
        initial=RefundPolicy._meta.get_field("order_states").get_default,
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="A shop has often refunded a cancelled order already.",
    )
    two_approvers_above = forms.DecimalField(
        required=False,
        help_text="Two different people must approve once an order's refunds add up to more than this. "
        "Empty if one is always enough.",
    )


@admin.register(RefundPolicy)
class RefundPolicyAdmin(AuditedAdmin):
    audit_as = "policy"
    form = RefundPolicyForm
    fieldsets = [
        (None, {"fields": ["currency"]}),
        (
            "Without a person",
            {
                "description": "A refund outside any of these is flagged for an approver. It is not refused.",
                "fields": ["order_limit", "customer_limit", "daily_cap", "return_days", "order_states"],
            },
        ),
        ("Approval", {"fields": ["two_approvers_above"]}),
    ]
    list_display = ["currency", "per_order", "per_customer", "per_day", "return_days", "two_approvers"]
    ordering = ["currency"]

    def per_order(self, policy: RefundPolicy) -> str | None:
        return _shown(policy.order_limit, policy)

    def per_customer(self, policy: RefundPolicy) -> str | None:
        return _shown(policy.customer_limit, policy)

    def per_day(self, policy: RefundPolicy) -> str | None:
        return _shown(policy.daily_cap, policy)

    @admin.display(description="two approvers above")
    def two_approvers(self, policy: RefundPolicy) -> str | None:
        return _shown(policy.two_approvers_above, policy)


def _shown(amount: int | None, policy: RefundPolicy) -> str | None:
    return None if amount is None else display_amount(amount, policy.currency)


class RefundSettingsForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "is_paused" in self.fields:
            self.fields["is_paused"].show_hidden_initial = True

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        if not self.errors and data["remind_after_hours"] >= 24 * data["expire_after_days"]:
            self.add_error("remind_after_hours", "A request would expire before anyone was reminded of it.")
        if "is_paused" not in self.changed_data:  # A form drawn before a colleague's pause must not undo it.
            data["is_paused"] = self.instance.is_paused
        return data


@admin.register(RefundSettings)
class RefundSettingsAdmin(AuditedAdmin):
    audit_as = "refund_settings"
    form = RefundSettingsForm
    fieldsets = [
        (None, {"fields": ["is_paused", "gateway"]}),
        (
            "Waiting requests",
            {
                "description": "A change applies to requests made from now on.",
                "fields": ["remind_after_hours", "expire_after_days", "mail"],
            },
        ),
    ]
    readonly_fields = ["gateway", "mail"]

    def gateway(self, _: RefundSettings) -> str:
        return f"{settings.REFUND_GATEWAY.title()}. The variable REFUND_GATEWAY chooses it."

    def mail(self, _: RefundSettings) -> str:
        if settings.DEFAULT_FROM_EMAIL:
            return f"From {settings.DEFAULT_FROM_EMAIL}, to each approver who has an e-mail address."
        return "Not set up, so nobody is reminded. Set the variables EMAIL_URL and EMAIL_FROM."

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        row, _ = RefundSettings.objects.get_or_create(pk=1)
        return redirect("admin:refunds_refundsettings_change", row.pk)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Refund)
class RefundAdmin(RecordAdmin):
    list_display = ("created_at", "order", "sum", "status", "decided_by", "reference")
    list_filter = ["status", "created_at"]
    list_select_related = ["order", "approval__decided_by", "approval__first_approver"]
    search_fields = ["order__number", "reference"]
    search_help_text = "By order ID or payout reference. The console's Ledger exports and reconciles."
    ordering = ["-created_at"]
    fields = (
        *("id", *list_display, "moved_at", "gateway", "payment_ref", "problem"),
        *("raised_by", "reason", "flags", "note", "conversation"),
    )

    @admin.display(description="amount")
    def sum(self, refund: Refund) -> str:
        return refund.amount_text

    def decided_by(self, refund: Refund) -> str:
        if refund.approval is None:
            return "Policy"
        return " and ".join(map(str, refund.approval.approvers)) or str(refund.approval.decided_by or "")

    def flags(self, refund: Refund) -> str:
        return "\n".join(refund.approval.reasons) if refund.approval else ""

    def note(self, refund: Refund) -> str:
        return refund.approval.note if refund.approval else ""
