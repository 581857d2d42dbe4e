from django.contrib import admin
from django.http import HttpRequest

from agents_app.definitions.admin.records import RecordAdmin

from .models import ApiKey, AuditEntry


@admin.register(ApiKey)
class ApiKeyAdmin(admin.ModelAdmin):
    list_display = fields = readonly_fields = ("account", "prefix", "created_at")
    list_select_related = ["account"]
    search_fields = ["account__username", "prefix"]
    search_help_text = (
        "Make a key with `switchboard apikey create NAME --role ROLE`. Delete one to revoke it."
    )

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(AuditEntry)
class AuditEntryAdmin(RecordAdmin):
    list_display = ["at", "who", "action", "subject", "summary"]
    list_select_related = ["actor"]
    search_fields = ["subject", "action", "actor__username", "details__order"]

    def who(self, entry: AuditEntry) -> str:
        return entry.actor.username if entry.actor else "Switchboard"

    @admin.display(description="details")
    def summary(self, entry: AuditEntry) -> str:
        return ", ".join(f"{key}: {value}" for key, value in entry.details.items())
