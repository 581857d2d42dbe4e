from django.contrib import admin
from django.utils.html import format_html
from django.utils.translation import gettext, pgettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.spec.yaml_form import dump_team

from ..models import Release
from ..specs import release_spec
from .records import RecordAdmin


@admin.register(Release)
class ReleaseAdmin(RecordAdmin):
    list_display = ["__str__", "team", "live", "shown_note", "published_at", "published_by"]
    list_filter = ["team"]
    list_select_related = ["team", "published_by"]
    fields = ["team", "live", "shown_note", "published_at", "published_by", "contents"]
    change_form_template = "admin/definitions/release_form.html"

    @admin.display(description=_("status"))
    def live(self, release: Release) -> str:
        if release.is_canary:
            is_running = release.team.canary_release_id == release.pk
            return gettext("Canary, running") if is_running else gettext("Canary, ended")
        return (
            pgettext("release", "Live")
            if release.team.live_release_id == release.pk
            else pgettext("release", "Replaced")
        )

    @admin.display(description=pgettext_lazy("release", "note"), ordering="note")
    def shown_note(self, release: Release) -> str:
        return release.note_in_words

    @admin.display(description=pgettext_lazy("release", "contents"))
    def contents(self, release: Release) -> str:
        return format_html('<pre class="yaml">{}</pre>', dump_team(release_spec(release.digest)))
