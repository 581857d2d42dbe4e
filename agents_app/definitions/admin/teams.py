from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext, pgettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.wording import listed

from ..drafts import record_edit
from ..models import Agent, Consultation, ContextField, Handoff, Team
from ..specs import has_unpublished_changes
from .drafts import SAVED, DraftAdmin
from .forms import AgentForm, ContextFieldForm, TeamForm
from .overwrites import SurvivingRows


@admin.register(Team)
class TeamAdmin(DraftAdmin):
    form = TeamForm
    change_list_template = "admin/definitions/team_list.html"
    list_display = ["overview", "slug", "entry_agent", "live_release", "draft"]
    list_display_links = None
    list_select_related = ["entry_agent", "live_release"]
    ordering = ["pk"]

    def team_for(self, request: HttpRequest, row: Any) -> Team:
        return row or Team()

    def get_fields(self, request: HttpRequest, obj: Team | None = None) -> Any:
        return ["name", "slug", *(["entry_agent"] if obj else []), "instructions", "version"]

    def get_readonly_fields(self, request: HttpRequest, obj: Team | None = None) -> Any:
        return ["slug"] if obj and obj.live_release_id else []  # Links and programs use it from then on.

    def get_prepopulated_fields(self, request: HttpRequest, obj: Team | None = None) -> Any:
        return {} if obj else {"slug": ["name"]}

    def response_add(
        self, request: HttpRequest, obj: Team, post_url_continue: str | None = None
    ) -> HttpResponse:
        record_edit(obj, {}, by=cast(User, request.user), how=SAVED)
        return self.after_edit(request, obj, super().response_add(request, obj, post_url_continue))

    @admin.display(description=_("team"), ordering="name")
    def overview(self, team: Team) -> str:
        return format_html('<a href="{}"><b>{}</b></a>', reverse("studio:team", args=[team.pk]), team)

    @admin.display(description=_("draft"))
    def draft(self, team: Team) -> str:
        return (
            gettext("Has unpublished changes")
            if has_unpublished_changes(team)
            else pgettext("release", "Published")
        )


@admin.register(ContextField)
class ContextFieldAdmin(DraftAdmin):
    form = ContextFieldForm
    list_display = ["name", "team", "type", "setters"]
    list_filter = ["team"]
    list_select_related = ["team"]
    ordering = ["team", "pk"]

    @admin.display(description=_("may be set by"))
    def setters(self, field: ContextField) -> str:
        return field.setters


class EdgeInline(admin.TabularInline):
    formset = SurvivingRows
    fk_name = "source"
    fields = ["target", "description"]
    extra = 0
    formfield_overrides = {models.TextField: {"widget": forms.Textarea(attrs={"rows": 3})}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).select_related("source", "target")

    def get_formset(self, request: HttpRequest, obj: Agent | None = None, **kwargs: Any) -> Any:
        formset: Any = super().get_formset(request, obj, **kwargs)
        team = cast(AgentAdmin, self.admin_site.get_model_admin(Agent)).team_for(request, obj)
        formset.form.base_fields["target"].queryset = Agent.objects.filter(team=team).exclude(
            pk=obj.pk if obj else 0
        )
        for field in formset.form.base_fields.values():  # A table's heading is not a label.
            field.widget.attrs["aria-label"] = field.label
        return formset


class HandoffInline(EdgeInline):
    model = Handoff
    fields = [*EdgeInline.fields, "options"]
    readonly_fields = ["options"]

    @admin.display(description=pgettext_lazy("studio", "options"))
    def options(self, handoff: Handoff) -> str:
        if handoff.pk is None:
            return gettext("Save first")
        address = reverse("admin:definitions_handoff_change", args=[handoff.pk])
        return format_html('<a href="{}">{}</a>', address, gettext("Condition, fields and what it sees"))


class ConsultationInline(EdgeInline):
    model = Consultation
    verbose_name_plural = _(
        "Consultations: agents that this one asks as tools, while it keeps the conversation"
    )


@admin.register(Agent)
class AgentAdmin(DraftAdmin):
    form = AgentForm
    list_display = ["name", "team", "hands_off_to", "tool_names"]
    list_filter = ["team"]
    search_fields = ["name", "slug", "instructions"]
    ordering = ["team", "pk"]
    inlines = [HandoffInline, ConsultationInline]
    fieldsets = [
        (
            None,
            {
                "fields": [
                    "name",
                    "slug",
                    "instructions",
                    "tools",
                    "reply_language",
                    "must_hand_off",
                    "team",
                    "version",
                ]
            },
        ),
        (
            pgettext_lazy("studio", "Model"),
            {
                "fields": ["provider", "model", "temperature", "top_p", "max_tokens", "reasoning_effort"],
                "description": _("What you leave blank is left to the provider."),
                "classes": ["collapse"],
            },
        ),
        (
            _("Structured output"),
            {
                "fields": ["output_schema", "output_template", "output_template_zh"],
                "description": (
                    _(
                        "With these, the agent fills in fields and never writes freely. "
                        "Rules can test the fields. Give it one for plain text too, so that it can ask a "
                        "question."
                    )
                ),
                "classes": ["collapse"],
            },
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Agent]:
        return super().get_queryset(request).select_related("team").prefetch_related("handoffs__target")

    def get_prepopulated_fields(self, request: HttpRequest, obj: Agent | None = None) -> Any:
        return {} if obj else {"slug": ["name"]}

    def save_model(self, request: HttpRequest, obj: Agent, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:  # A team's first agent is its entry agent, until someone says otherwise.
            Team.objects.filter(pk=obj.team_id, entry_agent=None).update(entry_agent=obj)
        elif (old := form.initial["slug"]) != obj.slug:
            for route in obj.team.routes.all():
                route.while_with = [obj.slug if slug == old else slug for slug in route.while_with]
                route.save(update_fields=["while_with"])

    @admin.display(description=_("hands off to"))
    def hands_off_to(self, agent: Agent) -> str:
        return listed(handoff.target.name for handoff in agent.handoffs.all())

    @admin.display(description=_("tools"))
    def tool_names(self, agent: Agent) -> str:
        return ", ".join(agent.tools)
