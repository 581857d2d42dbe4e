from zoneinfo import available_timezones

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db import models
from django.utils.text import Truncator
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from support.accounts.singleton_admin import SingletonAdmin

from .hours import in_words, next_opening
from .models import CannedReply, DeskSettings, Holiday, OpeningHours


def _zones() -> list[tuple[str, str]]:
    places = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [(name, name.replace("_", " ")) for name in ("UTC", *places)]


class DeskSettingsForm(forms.ModelForm):
    time_zone = forms.ChoiceField(label=_("Time zone"), choices=_zones)


class OpeningHoursInline(admin.TabularInline):
    model = OpeningHours
    extra = 0
    formfield_overrides = {models.TimeField: {"widget": forms.TimeInput({"type": "time"}, "%H:%M")}}


class HolidayInline(admin.TabularInline):
    model = Holiday
    extra = 0
    formfield_overrides = {models.DateField: {"widget": forms.DateInput({"type": "date"}, "%Y-%m-%d")}}


@admin.register(DeskSettings)
class DeskSettingsAdmin(SingletonAdmin):
    audit_as = "desk_settings"
    form = DeskSettingsForm
    inlines = [OpeningHoursInline, HolidayInline]
    fieldsets = [
        (
            _("The queue"),
            {"fields": ["target_minutes", "assigns", "max_assigned", "gone_minutes", "idle_minutes"]},
        ),
        (_("E-mail"), {"fields": ["mail", "emails_customers", "chat_url"]}),
        (
            _("When people answer"),
            {
                "description": _(
                    "Outside the opening hours, a customer who is queued is told when to expect a person. "
                    "With none listed, the desk is always open. Agents answer at any hour."
                ),
                "fields": ["time_zone", "now"],
            },
        ),
    ]
    readonly_fields = ["mail", "now"]
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}

    @admin.display(description=_("Sender"))
    def mail(self, desk: DeskSettings) -> str:
        if not settings.DEFAULT_FROM_EMAIL:
            return gettext("None, so no e-mail is sent. Set the variables EMAIL_URL and EMAIL_FROM.")
        if settings.PUBLIC_URL:
            return settings.DEFAULT_FROM_EMAIL
        advice = gettext("%(sender)s. Set the variable PUBLIC_URL too, or e-mails cannot link to this desk.")
        return advice % {"sender": settings.DEFAULT_FROM_EMAIL}

    @admin.display(description=_("Right now"))
    def now(self, desk: DeskSettings) -> str:
        if opening := next_opening(DeskSettings.current()):
            return gettext("Closed until %(time)s (%(zone)s).") % in_words(opening, str(get_language())[:2])
        return gettext("The desk is open.")


@admin.register(CannedReply)
class CannedReplyAdmin(admin.ModelAdmin):
    list_display = ["shortcut", "start"]
    search_fields = ["shortcut", "text", "text_zh"]

    @admin.display(description=_("text"))
    def start(self, reply: CannedReply) -> str:
        return Truncator(reply.text).chars(100)
