from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from support.accounts.audited_admin import with_audit_log

_DAILY_WORK_FIRST = [
    *("dashboard", "conversations", "desk", "chat", "definitions", "evals", "knowledge", "tickets"),
    *("refunds", "approvals", "orders", "connectors", "webhooks", "budgets", "monitoring", "privacy"),
    *("auth", "accounts", "login"),
]
_OVERVIEWS = [
    ("Dashboard", _("Dashboard"), "dashboard", "review.view_dashboard"),
    ("Status", _("System status"), "monitoring:status", "monitoring.view_status"),
]


class AdminSite(admin.AdminSite):
    site_header = site_title = "Switchboard"
    index_title = _("Admin")
    site_url = None

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        super().register(model_or_iterable, with_audit_log(admin_class or admin.ModelAdmin), **options)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        for app in apps:  # Everything else about agents is reached from its team.
            app["models"].sort(key=lambda model: model["object_name"] != "Team")
        pages = [
            {"name": name, "object_name": key, "admin_url": reverse(route), "view_only": True}
            for key, name, route, permission in _OVERVIEWS
            if app_label is None and request.user.has_perm(permission)
        ]
        if pages:
            url = pages[0]["admin_url"]
            apps.append({"name": _("Overview"), "app_label": "dashboard", "app_url": url, "models": pages})
        return sorted(apps, key=lambda app: _DAILY_WORK_FIRST.index(app["app_label"]))
