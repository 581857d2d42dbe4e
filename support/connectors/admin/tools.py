from typing import Any

from cryptography.fernet import InvalidToken
from django.contrib import admin
from django.http import HttpRequest
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents_app.wording import listed

from ..http_tools import secret_headers_in
from ..models import HttpTool
from ..plugins import plugin_tools
from ..usage import users_of
from .forms import HttpToolForm
from .trial import try_tool


@admin.register(HttpTool)
class HttpToolAdmin(admin.ModelAdmin):
    """Only superusers may write, whatever else is granted: a tool's host gets customers' data."""

    form = HttpToolForm
    address_field = "url"
    list_display = ["name", "method", "url", "kind", "is_enabled"]
    actions = None
    change_form_template = "admin/connectors/tool_form.html"
    change_list_template = "admin/connectors/tool_list.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def get_urls(self) -> list[URLPattern]:
        trial = path("<int:pk>/try/", self.admin_site.admin_view(try_tool), name="connectors_httptool_try")
        return [trial, *super().get_urls()]

    def get_fieldsets(self, request: HttpRequest, obj: HttpTool | None = None) -> Any:
        has_secrets = obj is not None and bool(obj.encrypted_headers)
        secrets = (
            ["stored_secrets", "secret_headers", "forget_secrets"] if has_secrets else ["secret_headers"]
        )
        request_fields = ["method", "url", "arguments", "body", "headers"]
        request_fields += secrets if request.user.is_superuser else []
        change_fields = ["needs_approval", "is_idempotent", "title", "title_zh"]
        return [
            (None, {"fields": ["name", "description", "is_enabled"]}),
            (_("The request"), {"fields": [*request_fields, "timeout", "for_visitors", "effect"]}),
            (_("If it changes something"), {"fields": change_fields, "classes": ["for-a-change"]}),
            (_("The reply"), {"fields": ["keep", "identifiers", "sample"]}),
            *([(None, {"fields": ["used_by"]})] if obj else []),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: HttpTool | None = None) -> Any:
        return ["name", "stored_secrets", "used_by"] if obj else []  # Releases refer to a tool by its name.

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        deleted, counts, permissions, protected = super().get_deleted_objects(objs, request)
        return (
            deleted,
            counts,
            permissions,
            [*protected, *(user for tool in objs for user in users_of(tool.name))],
        )

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"plugins": plugin_tools().values()})

    @admin.display(description=_("what it does"))
    def kind(self, tool: HttpTool) -> str:
        if not tool.changes_something:
            return gettext("Looks up")
        return gettext("Changes, after approval") if tool.needs_approval else gettext("Changes at once")

    @admin.display(description=_("stored secret headers"))
    def stored_secrets(self, tool: HttpTool) -> str:
        try:
            return listed(secret_headers_in(tool.encrypted_headers))
        except InvalidToken:
            return gettext("SECRET_KEY has changed. Enter the tool's secret headers again.")

    @admin.display(description=_("used by"))
    def used_by(self, tool: HttpTool) -> str:
        return " · ".join(users_of(tool.name)) or gettext(
            "No agent yet. Tick it among an agent's tools, and publish."
        )
