from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents_app.definitions.admin.records import RecordAdmin

from .models import ApiKey, AuditEntry
from .widgets import NAMED_DATE_BOXES

admin.site.unregister(User)


@admin.register(User)
class AccountAdmin(UserAdmin):
    formfield_overrides = NAMED_DATE_BOXES


@admin.register(ApiKey)
class ApiKeyAdmin(admin.ModelAdmin):
    list_display = fields = readonly_fields = ("account", "prefix", "created_at")
    list_select_related = ["account"]
    search_fields = ["account__username", "prefix"]
    search_help_text = _(
        "Make a key with `switchboard apikey create NAME --role ROLE`. Delete one to revoke it."
    )

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(AuditEntry)
class AuditEntryAdmin(RecordAdmin):
    list_display = ["at", "who", "action", "subject", "summary"]
    list_select_related = ["actor"]
    search_fields = ["subject", "action", "actor__username", "details__order"]

    @admin.display(description=pgettext_lazy("audit log", "who"))
    def who(self, entry: AuditEntry) -> str:
        return entry.actor.username if entry.actor else "Switchboard"

    @admin.display(description=_("details"))
    def summary(self, entry: AuditEntry) -> str:
        return ", ".join(f"{key}: {value}" for key, value in entry.details.items())
