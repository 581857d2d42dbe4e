"""Every add, change and delete in the admin goes to the audit log, in place of Django's own log."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, cast
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.contrib.auth.models import Group, Permission, User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import translation
from django.utils.text import capfirst

from .actions import audit, subject_of
from .models import AuditEntry

_NAMED_BY_STAFF = ("auth", "accounts", "definitions", "desk", "knowledge", "connectors", "webhooks")
"""A row of any other app may be named after a customer or their words, so only its ID is logged."""
HISTORY_PAGE = 100


def _in_english(obj: Model) -> str:
    """The audit log keeps one wording, whoever made the change."""
    with translation.override(settings.LANGUAGE_CODE):
        return str(obj)


def _name_of(obj: Model) -> dict[str, str]:
    return {"of": _in_english(obj)[:200]} if obj._meta.app_label in _NAMED_BY_STAFF else {}


def _loggable(value: Any) -> Any:
    """Ticks, numbers, roles and permissions. Text may be a secret or a customer's, and gives None."""
    if isinstance(value, int):
        return value
    if isinstance(value, Decimal | float):
        return str(value)
    if isinstance(value, QuerySet) and value.model in (Group, Permission):
        return sorted(getattr(row, "codename", row.name) for row in value)
    return None


class LoggedAdmin(admin.ModelAdmin):
    """The admin site puts this under every model's admin."""

    address_field = ""
    """The form's field for where data is sent. Only its origin is logged: the rest may be a secret."""

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> Any:
        values = {name: _loggable(form.cleaned_data.get(name)) for name in form.changed_data}
        inlines = [formset.model._meta.model_name for formset in formsets or () if formset.has_changed()]
        details = {
            "fields": [*form.changed_data, *inlines],
            "set": {name: value for name, value in values.items() if value is not None},
        }
        if not add and "username" in form.changed_data:  # Their earlier entries now show the new name.
            details["was"] = form.initial["username"]
        if self.address_field in form.changed_data:
            parts = urlsplit(form.cleaned_data[self.address_field])
            details["origin"] = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        return {name: value for name, value in details.items() if value}

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        self.audit_form(request, "added", obj, message)

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        if message:
            self.audit_form(request, "changed", obj, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Any]) -> Any:
        for obj in queryset:
            self.audit_form(request, "deleted", obj, {})

    def audit_form(self, request: HttpRequest, verb: str, obj: Model, message: Any) -> None:
        details = _name_of(obj) | (message if isinstance(message, dict) else {})
        audit(f"{obj._meta.model_name}.{verb}", obj, actor=cast(User, request.user), **details)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        obj = self.get_object(request, unquote(object_id))
        if not self.has_view_or_change_permission(request, obj):
            raise PermissionDenied
        if obj is None:
            raise Http404
        entries = AuditEntry.objects.filter(subject=subject_of(obj)).select_related("actor")
        context = self.admin_site.each_context(request) | {
            "title": translation.gettext("Change history: %s") % obj,
            "page": Paginator(entries.order_by("-at", "-pk"), HISTORY_PAGE).get_page(request.GET.get("p")),
            "module_name": capfirst(self.opts.verbose_name_plural),
            "object": obj,
            "opts": self.opts,
        }
        return TemplateResponse(request, "admin/accounts/history.html", context)


def with_audit_log(admin_class: type[admin.ModelAdmin]) -> type[admin.ModelAdmin]:
    if issubclass(admin_class, LoggedAdmin):
        return admin_class
    bases = (LoggedAdmin,) if admin_class is admin.ModelAdmin else (admin_class, LoggedAdmin)
    return type(admin_class.__name__, bases, {"__module__": admin_class.__module__})


class AuditedAdmin(LoggedAdmin):
    """For settings that decide where money goes: the audit log gets each value as it was typed."""

    audit_as: str

    def save_model(self, request: HttpRequest, obj: Model, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        typed = {
            name: "(secret)" if isinstance(form.fields[name].widget, forms.PasswordInput) else form[name].data
            for name in form.changed_data
        }
        audit(f"{self.audit_as}.set", obj, actor=cast(User, request.user), of=_in_english(obj), **typed)

    def audit_form(self, request: HttpRequest, verb: str, obj: Model, message: Any) -> None:
        if verb == "deleted":
            audit(f"{self.audit_as}.deleted", obj, actor=cast(User, request.user), of=_in_english(obj))
