from django.contrib import admin
from django.utils.html import format_html

from agents_app.spec.yaml_form import dump_team

from ..models import Release
from ..specs import release_spec
from .records import RecordAdmin


@admin.register(Release)
class ReleaseAdmin(RecordAdmin):
    list_display = ["__str__", "team", "live", "note", "published_at", "published_by"]
    list_filter = ["team"]
    list_select_related = ["team", "published_by"]
    fields = ["team", "live", "note", "published_at", "published_by", "contents"]
    change_form_template = "admin/definitions/release_form.html"

    @admin.display(description="status")
    def live(self, release: Release) -> str:
        return "Live" if release.team.live_release_id == release.pk else "Replaced"

    def contents(self, release: Release) -> str:
        return format_html('<pre class="yaml">{}</pre>', dump_team(release_spec(release.digest)))
