from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User

from .key_admin import ApiKeyAdmin
from .log_admin import AuditEntryAdmin
from .models import ApiKey, AuditEntry
from .widgets import NAMED_DATE_BOXES

admin.site.unregister(User)
admin.site.register(ApiKey, ApiKeyAdmin)
admin.site.register(AuditEntry, AuditEntryAdmin)


@admin.register(User)
class AccountAdmin(UserAdmin):
    formfield_overrides = NAMED_DATE_BOXES
