"""Each form checks its part of the draft as publishing will, and shows each fault beside its field."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import Any, ClassVar

from django import forms
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, ValidationError

from agents_app.spec import references
from agents_app.spec.context import ContextField
from agents_app.spec.edges import HandoffSpec, RouteSpec
from agents_app.spec.references import Faults, Scope
from agents_app.spec.rules import RuleSpec
from agents_app.spec.team import AgentSpec
from agents_app.spec.validation import Location, explain
from agents_app.wording import labelled, listed, with_full_stop

from ..models import Agent, Team
from ..models.parts import LANGUAGE_CHOICES
from ..phrasebook import Phrasebook
from ..specs import draft_scope
from ..tools import known_tools
from .fields import HandoffFieldsField, LinesField, TicksField, UpdatesField
from .overwrites import OverwriteGuard
from .schema_field import SchemaField

# How the tools' descriptions start. Models read those, so they are in English.
_TOOL_CAPTIONS = Phrasebook(
    _("Pass the conversation to a person"),
    _("Remember something that the customer has told you, for the rest of the conversation"),
    _("Look up one of the customer's orders"),
    _("Request a refund"),
    _("List the customer's latest refunds and where each stands"),
    _(
        "Take back an order's refund requests that still wait for approval, when the customer says so in "
        "words such as withdraw, 撤回"
    ),
    _("Leave a task for staff, such as an exchange or a new address"),
    _("Search the help articles for policies and how-to questions"),
    _("List the changes requested in this chat, with where each stands and what the shop answered"),
)


class DraftForm(OverwriteGuard):
    team: Team
    """Set by the admin, which knows it from the row or the address."""
    lines: ClassVar[dict[str, type[forms.Field]]] = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field_class in self.lines.items():
            self._replace(name, field_class)
        for name, choices in self.ticks().items():
            self._replace(name, TicksField, choices=choices)
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.queryset.model is Agent:  # type: ignore[union-attr]
                field.queryset = Agent.objects.filter(team=self.team.pk)
        if self.team.pk and (users := self.fields.keys() & {"instructions", "when", "sets"}):
            names = listed(self.team.context_fields.values_list("name", flat=True)) or gettext("none yet")
            known = gettext("This team's: %(names)s.") % {"names": names}
            for name in users:
                self.fields[name].help_text = format_html("{} {}", self.fields[name].help_text, known)
        if "team" in self.fields:
            self.initial["team"] = self.team.pk
            self.fields["team"].disabled, self.fields["team"].widget = True, forms.HiddenInput()

    def _replace(self, name: str, field_class: type[forms.Field], **options: Any) -> None:
        if stock := self.fields.get(name):  # Someone who may only look gets no fields.
            options |= {key: getattr(stock, key) for key in ("label", "help_text", "required", "initial")}
            self.fields[name] = field_class(**options)

    def ticks(self) -> dict[str, list[tuple[str, str]]]:
        return {}

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        for name in cleaned.keys() & self.ticks():
            # The same ticks keep their stored order, so that saving alone changes no draft.
            if set(cleaned[name]) == set(stored := getattr(self.instance, name)):
                cleaned[name] = stored
        return cleaned

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and not self.errors:
            for location, message in self.faults(draft_scope(self.team)):
                self.add_error(self._field_at(location), with_full_stop(message))

    def faults(self, scope: Scope) -> Faults:
        return iter(())

    def _refuse_lists(self, name: str, typed: Iterable[str], stored: Collection[str]) -> None:
        """Keywords in a row would be one phrase, which no customer writes."""
        if listed := next(
            (line for line in typed if re.search("[,，、]", line) and line not in stored), None
        ):
            self.add_error(
                name,
                gettext("“%(listed)s” would match only as a whole. Put each keyword on a line of its own.")
                % {"listed": listed},
            )

    def _field_at(self, location: Location) -> str | None:
        names = ("target" if key == "to" else str(key) for key in location)
        return next((name for name in names if name in self.fields), None)

    def _checked_as(self, spec: type[BaseModel], faults_of: Callable[[Any], Faults]) -> Faults:
        data = self.instance.as_data()
        try:
            self.spec = spec.model_validate(data)
        except ValidationError as error:
            return ((problem.location, problem.message) for problem in explain(error, data))
        return faults_of(self.spec)


class TeamForm(DraftForm):
    def faults(self, scope: Scope) -> Faults:
        return references.instruction_faults(self.instance.instructions, scope)


class ContextFieldForm(DraftForm):
    lines = {"choices": LinesField}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk is None:
            self.initial["set_by"] = ["shop"]

    def ticks(self) -> dict[str, list[tuple[str, str]]]:
        setters = [
            ("shop", gettext("The shop, through the API or the customer's page in the admin")),
            (
                "tool",
                gettext("A tool, when its result has a value of this name (order_id, status, carrier…)"),
            ),
            ("handoff", gettext("A handoff or a routing rule, to a value that you write there")),
            (
                "model",
                gettext("The model. A customer can talk it into any value, so never tick this for a tier"),
            ),
        ]
        return {"set_by": setters}

    def faults(self, scope: Scope) -> Faults:
        return self._checked_as(ContextField, lambda field: references.context_faults(field, scope))


class AgentForm(DraftForm):
    lines = {"output_schema": SchemaField}

    def ticks(self) -> dict[str, list[tuple[str, str]]]:
        starts = {
            name: re.split("[.:(]", tool.description)[0].strip() for name, tool in known_tools().items()
        }
        return {
            "tools": [
                (name, labelled(name, _TOOL_CAPTIONS.translate(start))) for name, start in starts.items()
            ]
        }

    def faults(self, scope: Scope) -> Faults:
        return self._checked_as(AgentSpec, lambda agent: references.agent_faults(agent, scope))


class HandoffForm(DraftForm):
    lines = {"fields": HandoffFieldsField, "sets": UpdatesField}

    def faults(self, scope: Scope) -> Faults:
        return self._checked_as(HandoffSpec, lambda handoff: references.handoff_faults(handoff, scope))


class RouteForm(DraftForm):
    lines = {"keywords": LinesField, "patterns": LinesField, "sets": UpdatesField}

    def ticks(self) -> dict[str, list[tuple[str, str]]]:
        return {"while_with": list(self.team.agents.values_list("slug", "name"))}

    def clean(self) -> dict[str, Any]:
        self._refuse_lists("keywords", self.cleaned_data.get("keywords", ()), self.instance.keywords)
        return super().clean()

    def faults(self, scope: Scope) -> Faults:
        return self._checked_as(RouteSpec, lambda route: references.route_faults(route, scope))


class RuleForm(DraftForm):
    def ticks(self) -> dict[str, list[tuple[str, str]]]:
        return {
            "tools": [(name, name) for name, tool in known_tools().items() if tool.checked_at],
            "detects": [
                ("iban", gettext("Bank accounts (IBAN)")),
                ("phone", gettext("Phone numbers")),
                ("email", gettext("E-mail addresses")),
            ],
            "languages": [(code, str(name)) for code, name in LANGUAGE_CHOICES],
        }

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("kind") == "keywords":
            self._refuse_lists(
                "terms", self.cleaned_data.get("terms", "").splitlines(), self.instance.terms.splitlines()
            )
        return super().clean()

    def faults(self, scope: Scope) -> Faults:
        agent = self.instance.agent.slug if self.instance.agent else ""
        return self._checked_as(RuleSpec, lambda rule: references.rule_faults(rule, scope, agent))
