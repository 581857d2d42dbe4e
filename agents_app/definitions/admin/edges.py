from django.contrib import admin
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext

from ..models import Consultation, Handoff, Part, Route
from .drafts import DraftAdmin
from .forms import HandoffForm, RouteForm


@admin.register(Consultation)
class EdgeAdmin(DraftAdmin):
    list_display = ["__str__", "team", "described_as"]
    list_filter = ["source__team"]
    list_select_related = ["source__team", "target"]
    ordering = ["source__team", "source", "pk"]

    @admin.display(description=_("described as"))
    def described_as(self, edge: Handoff | Consultation) -> str:
        return Truncator(edge.description).chars(140)


@admin.register(Handoff)
class HandoffAdmin(EdgeAdmin):
    form = HandoffForm
    fields = ["source", "target", "description", "when", "sees", "fields", "sets", "tool", "version"]


@admin.register(Route)
class RouteAdmin(DraftAdmin):
    form = RouteForm
    list_display = ["name", "team", "position", "goes_to"]
    list_filter = ["team"]
    list_select_related = ["team", "target"]
    ordering = ["team", *Part.Meta.ordering]
    fieldsets = [
        (None, {"fields": ["name", "position", "team", "version"]}),
        (
            _("When a message comes"),
            {
                "fields": ["keywords", "patterns", "language", "when", "while_with"],
                "description": _(
                    "All that you fill in must be met. With nothing filled in, every message is."
                ),
            },
        ),
        (
            _("Send the conversation, with no model call, to"),
            {"fields": ["target", "to_person", "sees", "sets"]},
        ),
    ]

    @admin.display(description=_("goes to"))
    def goes_to(self, route: Route) -> str:
        return str(route.target or pgettext("studio", "A person"))
