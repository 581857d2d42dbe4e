from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest

from agents_app.definitions.admin.records import RecordAdmin
from support.accounts.actions import audit
from support.core.forms import MoneyForm
from support.core.money import display_amount

from .models import Refund, RefundPolicy


class RefundPolicyForm(MoneyForm):
    automatic_limit = forms.DecimalField(
        help_text="Refunds are approved without a person until they add up to this, "
        "on one order or for one customer over 30 days. Past it they are flagged."
    )


@admin.register(RefundPolicy)
class RefundPolicyAdmin(admin.ModelAdmin):
    form = RefundPolicyForm
    list_display = ["currency", "limit"]

    @admin.display(description="automatic limit")
    def limit(self, policy: RefundPolicy) -> str:
        return display_amount(policy.automatic_limit, policy.currency)

    def save_model(self, request: HttpRequest, obj: RefundPolicy, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        audit("policy.set", obj, actor=cast(User, request.user), limit=self.limit(obj))


@admin.register(Refund)
class RefundAdmin(RecordAdmin):
    list_display = ("created_at", "order", "sum", "status", "decided_by", "reference")
    list_filter = ["status"]
    list_select_related = ["order", "approval__decided_by"]
    search_fields = ["order__number", "reference"]
    ordering = ["-created_at"]
    fields = ("id", *list_display, "gateway", "reason", "note", "conversation")

    @admin.display(description="amount")
    def sum(self, refund: Refund) -> str:
        return refund.amount_text

    def decided_by(self, refund: Refund) -> str:
        return str(refund.approval.decided_by or "") if refund.approval else "Policy"

    def note(self, refund: Refund) -> str:
        return refund.approval.note if refund.approval else ""
