"""What the pages of a team's draft share: its team, its lock and history, and "Save and publish"."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import models
from django.forms import Textarea
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_noop

from agents_app.spec.validation import InvalidTeam

from ..actions import version_of
from ..drafts import editing, reason_to_review
from ..models import Team
from .forms import DraftForm

MAY_PUBLISH = "definitions.publish_team"
SAVED = gettext_noop("Saved in the admin")


Publisher = Callable[[HttpRequest, Team, str], HttpResponse | None]
"""Publishes the draft at this version, tells the editor, and may name a page to go on to."""
_publisher: Publisher


def publish_with(publisher: Publisher) -> None:
    """The gate is the desk's, which cannot be imported from here, so it registers itself."""
    global _publisher
    _publisher = publisher


class DraftAdmin(admin.ModelAdmin):
    form = DraftForm
    change_form_template = "admin/definitions/draft_form.html"
    formfield_overrides = {models.TextField: {"widget": Textarea(attrs={"rows": 4})}}
    actions = None  # Deleting in bulk would pass by the lock and the history.

    def team_for(self, request: HttpRequest, row: Any) -> Team | None:
        """A new row's team is the one that the address names, or else the only one."""
        if row:
            return cast(Team, row.team)
        wanted = request.GET.get("team") or request.POST.get("team", "")
        teams = list(Team.objects.filter(pk=wanted[:18]) if wanted.isdecimal() else Team.objects.all()[:2])
        return teams[0] if len(teams) == 1 else None

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)
        form.team = self.team_for(request, obj)
        return form

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field: Any = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.is_relation and field:  # Pop-up editors would offer the agents of other teams.
            field.widget = field.widget.widget
        return field

    def changeform_view(self, request: HttpRequest, object_id: Any = None, *args: Any, **kwargs: Any) -> Any:
        if object_id is None and self.team_for(request, None) is None:
            return self._ask_for_team(request)
        view = partial(super().changeform_view, request, object_id, *args, **kwargs)
        return self._as_an_edit(request, object_id, view)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        return self._as_an_edit(
            request, object_id, partial(super().delete_view, request, object_id, extra_context)
        )

    def _as_an_edit(self, request: HttpRequest, object_id: Any, view: Callable[[], Any]) -> Any:
        if request.method != "POST":
            return view()
        team = self.team_for(request, self.get_object(request, object_id) if object_id else None)
        if team is None or team.pk is None:
            return view()
        with editing(team, by=cast(User, request.user), how=SAVED):
            response = view()
        # Once the edit is on record, and with the team's lock released.
        return self.after_edit(request, team, response)

    def after_edit(self, request: HttpRequest, team: Team, response: HttpResponse) -> HttpResponse:
        if response.status_code != 302 or not Team.objects.filter(pk=team.pk).exists():
            return response
        if "_publish" in request.POST and request.user.has_perm(MAY_PUBLISH):
            user, team = cast(User, request.user), Team.objects.get(pk=team.pk)
            try:
                version = version_of(team)
                if reason := reason_to_review(team, user):
                    messages.warning(request, reason)
                    return redirect("studio:publish", team.pk)
                if next_page := _publisher(request, team, version):
                    return next_page
            except InvalidTeam as invalid:
                self.message_user(
                    request,
                    gettext("Saved, but not published. %(problems)s") % {"problems": invalid},
                    messages.ERROR,
                )
        stays = {"_continue", "_addanother"}.intersection(request.POST)
        return (
            response
            if stays or not request.user.has_perm("definitions.view_team")
            else redirect("studio:team", team.pk)
        )

    def _ask_for_team(self, request: HttpRequest) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        context = {
            "title": gettext("Add %(kind)s") % {"kind": self.opts.verbose_name},
            "teams": Team.objects.order_by("name"),
        }
        return render(
            request, "admin/definitions/choose_team.html", self.admin_site.each_context(request) | context
        )

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        team = self.team_for(request, kwargs.get("obj"))
        # Read again, because a form with errors has written into its instance.
        context["team"] = team and Team.objects.filter(pk=team.pk).first()
        context["may_publish"] = request.user.has_perm(MAY_PUBLISH)
        return super().render_change_form(request, context, *args, **kwargs)
