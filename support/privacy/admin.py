from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from support.accounts.models import AuditEntry
from support.accounts.singleton_admin import SingletonAdmin
from support.conversations.models import Customer

from .customer_pages import CustomerPrivacyAdmin, labelled
from .expiry import Expired
from .models import Retention

PERIODS = ("conversation_days", "photo_days", "order_days")


class RetentionForm(forms.ModelForm):
    """A shorter period is saved only by the button under the list of what it would delete."""

    to_confirm = ""
    would_delete: list[tuple[str, str]] = []

    def clean(self) -> dict[str, Any]:
        super().clean()
        chosen = {name: self.cleaned_data.get(name) for name in PERIODS}
        kept = {name: getattr(self.instance, name) or float("inf") for name in PERIODS}
        is_shorter = any(days and days < kept[name] for name, days in chosen.items())
        terms = " ".join(map(str, chosen.values()))
        if is_shorter and not self.errors and self.data.get("confirmed") != terms:
            self.to_confirm, self.would_delete = terms, labelled(Expired(Retention(**chosen)).counts())
            raise forms.ValidationError("")
        return self.cleaned_data


@admin.register(Retention)
class RetentionAdmin(SingletonAdmin):
    audit_as = "retention"
    form = RetentionForm
    fieldsets = [
        (
            None,
            {
                "description": _(
                    "Leave a period empty to keep everything. Open conversations, open tickets and "
                    "unfinished refunds are never deleted. You see what a shorter period would delete "
                    "before it is saved."
                ),
                "fields": [*PERIODS, "last_deletion"],
            },
        )
    ]
    readonly_fields = ["last_deletion"]

    @admin.display(description=_("last deleted"))
    def last_deletion(self, row: Retention) -> str:
        if entry := AuditEntry.objects.filter(subject="retention 1", action="retention.applied").last():
            counts = " · ".join(f"{label} {count}" for label, count in labelled(entry.details))
            return f"{entry.at:%Y-%m-%d %H:%M} UTC · {counts}"
        return gettext("Nothing so far. What has expired is deleted in the background, every hour.")

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        form = context["adminform"].form
        if form.to_confirm:  # It is a question, and no mistake.
            context["errors"] = None
        context |= {"title": gettext("Retention periods"), "subtitle": None}
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.due_at = timezone.now()
        super().save_model(request, obj, form, change)


admin.site.unregister(Customer)
admin.site.register(Customer, CustomerPrivacyAdmin)
