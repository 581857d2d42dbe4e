import re
from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from agents_app.runtime.tools import TOOLS

from ..models import Agent, Handoff, Rule, Team
from ..specs import has_unpublished_changes
from .overwrites import OverwriteGuard
from .publishing import DraftAdmin


def _edited_id(request: HttpRequest) -> Any:
    return request.resolver_match.kwargs.get("object_id") if request.resolver_match else None


class AgentLinks(admin.TabularInline):
    model = Agent
    fields = readonly_fields = ("slug", "name")
    show_change_link = True
    can_delete = False
    max_num = 0


@admin.register(Team)
class TeamAdmin(DraftAdmin):
    list_display = ["name", "slug", "entry_agent", "live_release", "draft"]
    list_select_related = ["entry_agent", "live_release"]
    inlines = [AgentLinks]

    def draft(self, team: Team) -> str:
        return "Has unpublished changes" if has_unpublished_changes(team) else "Published"

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        agents = Agent.objects.filter(team=_edited_id(request))
        return super().formfield_for_foreignkey(db_field, request, queryset=agents, **kwargs)


class HandoffInline(admin.TabularInline):
    model = Handoff
    fk_name = "source"
    extra = 0
    formfield_overrides = {models.TextField: {"widget": forms.Textarea(attrs={"rows": 4})}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Handoff]:
        return super().get_queryset(request).select_related("source", "target")

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if agent_id := _edited_id(request):
            kwargs["queryset"] = Agent.objects.filter(team__agents=agent_id).exclude(pk=agent_id)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)


class AgentForm(OverwriteGuard):
    tools = forms.MultipleChoiceField(
        choices=lambda: [
            (name, f"{name}: {re.split('[.:(]', tool.description)[0]}") for name, tool in TOOLS.items()
        ],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    def clean_tools(self) -> list[str]:
        """Keep the stored order when the choice is the same, so that saving alone changes no draft."""
        chosen: list[str] = self.cleaned_data["tools"]
        return self.instance.tools if set(chosen) == set(self.instance.tools) else chosen

    def clean_slug(self) -> str:
        slug: str = self.cleaned_data["slug"]
        # Once the team is read-only, Django leaves its constraint to the database.
        if (
            self.instance.pk
            and self.instance.team.agents.exclude(pk=self.instance.pk).filter(slug=slug).exists()
        ):
            raise forms.ValidationError("Another agent of this team has this slug.")
        return slug


@admin.register(Agent)
class AgentAdmin(DraftAdmin):
    form = AgentForm
    list_display = ["name", "team", "hands_off_to", "tool_names"]
    list_filter = ["team"]
    search_fields = ["name", "slug", "instructions"]
    inlines = [HandoffInline]
    fieldsets = [
        (None, {"fields": ["team", "name", "slug", "instructions", "tools", "version"]}),
        ("Model", {"fields": ["provider", "model"], "classes": ["collapse"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Agent]:
        return super().get_queryset(request).select_related("team").prefetch_related("handoffs__target")

    def get_readonly_fields(self, request: HttpRequest, obj: Agent | None = None) -> Any:
        return ["team"] if obj else []

    def save_model(self, request: HttpRequest, obj: Agent, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:  # A team's first agent is its entry agent, until someone says otherwise.
            Team.objects.filter(pk=obj.team_id, entry_agent=None).update(entry_agent=obj)

    def hands_off_to(self, agent: Agent) -> str:
        return ", ".join(handoff.target.name for handoff in agent.handoffs.all())

    @admin.display(description="tools")
    def tool_names(self, agent: Agent) -> str:
        return ", ".join(agent.tools)


class AgentChoice(forms.ModelChoiceField):
    def label_from_instance(self, agent: Any) -> str:
        return f"{agent.name} ({agent.team})"


class AcrossTeamsAdmin(DraftAdmin):
    """For a form that offers the agents of every team."""

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is Agent:
            agents = Agent.objects.select_related("team").order_by("team", "pk")
            kwargs |= {"form_class": AgentChoice, "queryset": agents}
        return super().formfield_for_foreignkey(db_field, request, **kwargs)


@admin.register(Handoff)
class HandoffAdmin(AcrossTeamsAdmin):
    list_display = ["__str__", "when"]
    list_filter = ["source__team"]
    list_select_related = ["source", "target"]

    def when(self, handoff: Handoff) -> str:
        return Truncator(handoff.description).chars(140)


@admin.register(Rule)
class RuleAdmin(AcrossTeamsAdmin):
    list_display = ["name", "team", "agent", "stage", "kind", "action"]
    list_filter = ["team", "stage"]
    list_select_related = ["team", "agent"]
