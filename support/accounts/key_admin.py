from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from support.core.errors import Refused

from .actions import add_api_key, create_api_key, revoke_api_key, service_accounts
from .audited_admin import LoggedAdmin
from .models import ApiKey
from .roles import ROLES
from .shown_once import show_once

_LIST = "admin:accounts_apikey_changelist"


class NewAccountForm(forms.Form):
    name = forms.CharField(max_length=150)
    roles = forms.MultipleChoiceField(
        choices=[(role, role) for role in ROLES], widget=forms.CheckboxSelectMultiple
    )

    def make_key(self, by: User) -> str:
        return create_api_key(self.cleaned_data["name"], self.cleaned_data["roles"], by=by)


class AnotherKeyForm(forms.Form):
    account = forms.ModelChoiceField(service_accounts().order_by("username"))

    def make_key(self, by: User) -> str:
        return add_api_key(self.cleaned_data["account"], by=by)


class ApiKeyAdmin(LoggedAdmin):
    list_display = ["__str__", "account", "roles", "created_at", "last_used", "revoke"]
    fields = readonly_fields = ("account", "roles", "prefix", "created_at", "last_used", "revoke")
    search_fields = ["account__username", "prefix"]
    ordering = ["account__username", "pk"]
    actions = None
    change_list_template = "admin/accounts/keys.html"
    delete_confirmation_template = "admin/accounts/revoke.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiKey]:
        return ApiKey.objects.select_related("account").prefetch_related("account__groups")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description=_("roles"))
    def roles(self, key: ApiKey) -> str:
        return ", ".join(sorted(group.name for group in key.account.groups.all()))

    @admin.display(description=_("last used"), ordering="last_used_at")
    def last_used(self, key: ApiKey) -> Any:
        return key.last_used_at or gettext("Never")

    @admin.display(description=_("Revoke"))
    def revoke(self, key: ApiKey) -> str:
        url = reverse("admin:accounts_apikey_delete", args=[key.pk])
        return format_html('<a href="{}">{}…</a>', url, gettext("Revoke"))

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        is_another = "account" in request.POST
        new = NewAccountForm(request.POST if request.method == "POST" and not is_another else None)
        another = AnotherKeyForm(request.POST if is_another else None)
        if (form := another if is_another else new).is_valid():
            try:
                key = form.make_key(cast(User, request.user))
            except Refused as refusal:
                form.add_error("name", str(refusal))
            else:
                advice = gettext(
                    "Send it as “Authorization: Bearer KEY”, from your server and never a browser."
                )
                title = gettext("Your new API key")
                return show_once(request, self, key, title=title, advice=advice, then=reverse(_LIST))
        context = {"title": gettext("Make an API key"), "opts": self.opts, "new": new, "another": another}
        context |= self.admin_site.each_context(request) | {"has_accounts": service_accounts().exists()}
        return TemplateResponse(request, "admin/accounts/new_key.html", context)

    def audit_form(self, request: HttpRequest, verb: str, obj: Model, message: Any) -> None:
        """The actions audit what they do."""

    def delete_model(self, request: HttpRequest, obj: ApiKey) -> None:
        revoke_api_key(obj, by=cast(User, request.user))

    def response_delete(self, request: HttpRequest, obj_display: str, obj_id: int) -> HttpResponse:
        messages.success(request, gettext("The key %(key)s is revoked.") % {"key": obj_display})
        return redirect(_LIST)
