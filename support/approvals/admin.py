from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from support.accounts.audited_admin import AuditedAdmin
from support.core.forms import MoneyForm
from support.core.money import display_amount

from .models import ApproverLimit


class EnglishAuditAdmin(AuditedAdmin):
    """For rows whose names are translated: the audit log keeps one wording, whoever made the change."""

    def save_model(self, request: HttpRequest, obj: Model, form: Any, change: bool) -> None:
        with translation.override(settings.LANGUAGE_CODE):
            super().save_model(request, obj, form, change)

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        with translation.override(settings.LANGUAGE_CODE):
            super().delete_model(request, obj)


class ApproverLimitForm(MoneyForm):
    amount = forms.DecimalField(
        label=_("Amount"), help_text=_("The most that they may approve on one order, alone or as one of two.")
    )


@admin.register(ApproverLimit)
class ApproverLimitAdmin(EnglishAuditAdmin):
    audit_as = "approver_limit"
    form = ApproverLimitForm
    list_display = ["approver", "currency", "limit"]
    list_select_related = ["approver"]
    ordering = ["approver__username", "currency"]

    @admin.display(description=_("limit"))
    def limit(self, row: ApproverLimit) -> str:
        return display_amount(row.amount, row.currency)
