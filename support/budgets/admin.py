import re
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from support.accounts.singleton_admin import SingletonAdmin

from .models import Budget, Day
from .spending import mark_whether_spent, plain_amount, today, unpriced_providers

DAYS_SHOWN = 14
_THOUSANDS = re.compile(r"[,， ](?=\d{3}(?!\d))")


class TokensField(forms.IntegerField):
    """Shown, and taken, with commas: nobody can count nine zeros."""

    widget = forms.TextInput(attrs={"inputmode": "numeric"})

    def prepare_value(self, value: Any) -> Any:
        return f"{value:,}" if isinstance(value, int) else value

    def to_python(self, value: Any) -> int | None:
        if "." in str(value):  # Django would read 500.000 as 500.
            raise forms.ValidationError(_("Write it without a point, as in 500,000 or 500000."))
        return super().to_python(_THOUSANDS.sub("", value) if isinstance(value, str) else value)


class BudgetForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if cost := self.initial.get("cost_per_day"):
            self.initial["cost_per_day"] = Decimal(f"{cost.normalize():f}")  # 1000, not 1000.0000.


@admin.register(Budget)
class BudgetAdmin(SingletonAdmin):
    audit_as = "budgets"
    form = BudgetForm
    formfield_overrides = {
        models.PositiveBigIntegerField: {"form_class": TokensField, "widget": TokensField.widget}
    }
    change_form_template = "admin/budgets/form.html"
    fieldsets = [
        (
            _("Limits"),
            {
                "description": _(
                    "Past a limit, the agents stop and the customer is queued for a person. Judges, "
                    "suggested replies and discarded turns count; test runs, replays and the playground "
                    "do not. Leave a limit empty for none."
                ),
                "fields": ["tokens_per_conversation", "cost_per_day", "tokens_per_day"],
            },
        )
    ]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.is_reviewed = True
        super().save_model(request, obj, form, change)
        mark_whether_spent()

    def response_change(self, request: HttpRequest, obj: Any) -> Any:
        self.message_user(request, _("The budgets have been saved."), "success")
        return redirect(request.path)

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        now, days = today(), Day.objects.order_by("-date")[:DAYS_SHOWN]
        context |= {
            "title": _("Budgets"),
            "subtitle": None,
            "show_save_and_continue": False,
            "today": now,
            "cost": plain_amount(now.used.cost),
            "percent": int(now.share * 100),
            "days": [(day, plain_amount(day.cost)) for day in days],
            "unpriced": unpriced_providers(),
        }
        return super().render_change_form(request, context, *args, **kwargs)
