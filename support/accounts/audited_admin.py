from typing import Any, cast

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils import translation

from .actions import audit


def _in_english(obj: Model) -> str:
    """The audit log keeps one wording, whoever made the change."""
    with translation.override(settings.LANGUAGE_CODE):
        return str(obj)


class AuditedAdmin(admin.ModelAdmin):
    """For settings that decide where money goes: the audit log gets each value as it was typed."""

    audit_as: str

    def save_model(self, request: HttpRequest, obj: Model, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        typed = {name: form[name].data for name in form.changed_data}
        audit(f"{self.audit_as}.set", obj, actor=cast(User, request.user), of=_in_english(obj), **typed)

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        audit(f"{self.audit_as}.deleted", obj, actor=cast(User, request.user), of=_in_english(obj))
        super().delete_model(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for obj in queryset:
            self.delete_model(request, obj)
