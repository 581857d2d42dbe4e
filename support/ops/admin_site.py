from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

_DAILY_WORK_FIRST = [
    *("conversations", "review", "desk", "chat", "definitions", "evals", "knowledge", "tickets"),
    *("refunds", "approvals", "orders", "auth", "accounts"),
]


class AdminSite(admin.AdminSite):
    site_header = site_title = "Switchboard"
    index_title = _("Admin")
    site_url = None

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        for app in apps:  # Everything else about agents is reached from its team.
            app["models"].sort(key=lambda model: model["object_name"] != "Team")
        return sorted(apps, key=lambda app: _DAILY_WORK_FIRST.index(app["app_label"]))
