from django import forms
from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from support.accounts.audited_admin import AuditedAdmin
from support.core.forms import MoneyForm
from support.core.money import display_amount

from .models import ApproverLimit


class ApproverLimitForm(MoneyForm):
    amount = forms.DecimalField(
        label=_("Amount"), help_text=_("The most that they may approve on one order, alone or as one of two.")
    )


@admin.register(ApproverLimit)
class ApproverLimitAdmin(AuditedAdmin):
    audit_as = "approver_limit"
    form = ApproverLimitForm
    list_display = ["approver", "currency", "limit"]
    list_select_related = ["approver"]
    ordering = ["approver__username", "currency"]

    @admin.display(description=_("limit"))
    def limit(self, row: ApproverLimit) -> str:
        return display_amount(row.amount, row.currency)
