"""Guardrail rules are edited here, above the transcripts from which their hits are counted."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from agents_app.definitions.admin.drafts import DraftAdmin
from agents_app.definitions.admin.forms import RuleForm
from agents_app.definitions.endpoints import load_endpoints
from agents_app.definitions.models import Rule
from agents_app.definitions.rewording import reworded
from agents_app.runtime.values import Context
from agents_app.spec.base import MAX_TEXT
from agents_app.wording import labelled
from support.core.loop import wait_for

from .hits import with_recent_hits


@admin.register(Rule)
class RuleAdmin(DraftAdmin):
    form = RuleForm
    change_form_template = "admin/studio/rule_form.html"
    list_display = ["name", "team", "agent", "stage", "kind", "action", "recent_hits"]
    list_filter = ["team", "stage"]
    list_select_related = ["team", "agent"]
    ordering = ["team", "pk"]
    fields = [
        *("name", "agent", "stage", "tools", "kind", "terms", "detects", "limit", "languages", "condition"),
        *("question", "provider", "model", "action", "reply", "reply_zh", "team", "version"),
    ]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        with_recent_hits(changelist.result_list)
        return changelist

    @admin.display(description=_("hits in 7 days"))
    def recent_hits(self, rule: Any) -> str:
        return (
            gettext("%(hits)s, and %(failures)s failed checks")
            % {"hits": rule.hits, "failures": rule.failures}
            if rule.failures
            else str(rule.hits)
        )

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if rule := kwargs.get("obj"):
            with_recent_hits([rule])
        return super().render_change_form(request, context, *args, **kwargs)

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(require_POST(self.try_view))
        return [path("try/", view, name="try_rule"), *super().get_urls()]

    def try_view(self, request: HttpRequest) -> HttpResponse:
        """Takes the rule from the form as it stands, so it need not be saved first."""
        if not (self.has_add_permission(request) or self.has_change_permission(request)):
            raise PermissionDenied
        if self.team_for(request, None) is None:
            raise Http404
        data = request.POST.copy()
        data["version"] = ""
        for name in ("name", "reply"):  # Neither changes what the rule finds.
            data[name] = data.get(name) or "…"
        form = self.get_form(request)(data)
        return render(request, "admin/studio/_trial.html", _tried(form, request.POST.get("sample", "")))


def _tried(form: Any, sample: str) -> dict[str, Any]:
    from agents_app.runtime.trial import try_rule

    if not form.is_valid():
        return {"problems": [labelled(field.label, error) for field in form for error in field.errors]}
    if len(sample) > MAX_TEXT:
        return {
            "problems": [
                gettext("A sample may have %(limit)s characters at most.") % {"limit": f"{MAX_TEXT:,}"}
            ]
        }
    language = form.instance.agent.reply_language if form.instance.agent else ""
    rule = form.spec
    if rule.kind == "language" and not (rule.languages or language):
        return {
            "problems": [
                gettext("This rule compares a reply with the customer's message. Try it in the playground.")
            ]
        }
    try:
        with translation.override(settings.LANGUAGE_CODE):  # As in a turn.
            trial = wait_for(try_rule(rule, sample, Context(load_endpoints()), language))
        return {"rule": rule, "trial": trial}
    except ValueError as error:
        return {"problems": [reworded(str(error))]}
