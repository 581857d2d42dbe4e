from django import forms
from django.contrib import admin

from support.accounts.audited_admin import AuditedAdmin
from support.core.forms import MoneyForm
from support.core.money import display_amount

from .models import ApproverLimit


class ApproverLimitForm(MoneyForm):
    amount = forms.DecimalField(
        help_text="The most that they may approve on one order, alone or as one of two."
    )


@admin.register(ApproverLimit)
class ApproverLimitAdmin(AuditedAdmin):
    audit_as = "approver_limit"
    form = ApproverLimitForm
    list_display = ["approver", "currency", "limit"]
    list_select_related = ["approver"]
    ordering = ["approver__username", "currency"]

    def limit(self, row: ApproverLimit) -> str:
        return display_amount(row.amount, row.currency)
