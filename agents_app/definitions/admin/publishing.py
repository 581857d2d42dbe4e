from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db import models
from django.forms import Textarea
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse

from agents_app.spec.validation import InvalidTeam

from ..actions import publish_team
from ..models import Team
from ..specs import has_unpublished_changes
from .overwrites import OverwriteGuard

PERMISSION = "definitions.publish_team"


class DraftAdmin(admin.ModelAdmin):
    """For a part of a team's draft. Says whether the draft is live, and adds "Save and publish"."""

    form = OverwriteGuard
    change_form_template = "admin/definitions/draft_form.html"
    formfield_overrides = {models.TextField: {"widget": Textarea(attrs={"rows": 4})}}

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        context["may_publish"] = request.user.has_perm(PERMISSION)
        if obj := kwargs.get("obj"):
            team = _team_of(obj)
            context |= {"team": team, "unpublished": has_unpublished_changes(team)}
        return super().render_change_form(request, context, *args, **kwargs)

    def response_add(
        self, request: HttpRequest, obj: Any, post_url_continue: str | None = None
    ) -> HttpResponse:
        return self._publish_if_asked(request, obj) or super().response_add(request, obj, post_url_continue)

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return self._publish_if_asked(request, obj) or super().response_change(request, obj)

    def _publish_if_asked(self, request: HttpRequest, obj: Any) -> HttpResponse | None:
        if "_publish" not in request.POST or not request.user.has_perm(PERMISSION):
            return None
        try:
            release = publish_team(_team_of(obj), by=cast(User, request.user))
        except InvalidTeam as invalid:
            self.message_user(request, f"Saved, but not published. {invalid}", messages.ERROR)
        else:
            self.message_user(request, f"Saved. {release} of {release.team} is live from the next turn on.")
        return HttpResponseRedirect(
            reverse(f"admin:definitions_{self.opts.model_name}_change", args=[obj.pk])
        )


def _team_of(obj: Any) -> Team:
    return obj if isinstance(obj, Team) else cast(Team, obj.team)
