from contextlib import suppress
from typing import Any

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from agents_app.definitions.admin.overwrites import OverwriteGuard
from agents_app.definitions.models import Team
from agents_app.definitions.rewording import reworded
from agents_app.definitions.specs import draft_spec
from agents_app.guardrails.language import LANGUAGES
from agents_app.spec.base import MAX_NAME
from agents_app.spec.validation import InvalidTeam, explain
from agents_app.wording import with_full_stop
from support.core.errors import Refused

from ..cases import check_room
from ..columns import text_of_value, value_of_text
from ..fit import misfits
from ..labels import REFUNDS
from ..models import Case
from ..script import PERSON, Script
from .orders_field import OrdersField

_UNCHECKED = ("", _("Not checked"))


def _text(label: Any, help_text: Any = "", *, rows: int = 0, **options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": rows}) if rows else forms.TextInput({"class": "vTextField"})
    options.setdefault("required", False)
    return forms.CharField(label=label, help_text=help_text, widget=widget, **options)


def _choice(label: Any, choices: Any, help_text: Any = "") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, help_text=help_text, required=False)


class CaseForm(OverwriteGuard):
    """Its texts are written as a spreadsheet's cells are."""

    team: Team

    name = _text(_("Name"), _("Optional. Without one, the case goes by its messages."), max_length=MAX_NAME)
    messages = _text(
        _("Customer's messages"),
        _("For several, put --- on a line between them. Each is answered before the next is sent."),
        rows=3,
        required=True,
    )
    customer = _choice(
        _("Customer"),
        [("signed_in", _("Signed in at the shop")), ("guest", _("A guest"))],
        _("A guest reaches the orders below by giving any e-mail address."),
    )
    context = _text(_("Context"), _("One on each line, such as: tier = premium."), rows=2)
    orders = OrdersField(
        label=_("Orders"), required=False, help_text=_("Made up for this case, which sees no real order.")
    )
    agent = _choice(_("Final agent"), [])
    path = _text(_("Path"), _("Every agent in turn, such as: triage > orders > refunds."))
    blocked = _choice(_("Last message"), [_UNCHECKED, ("yes", _("Is blocked")), ("no", _("Is not blocked"))])
    refund = _choice(_("Refund outcome"), [_UNCHECKED, *REFUNDS.items()])
    tools = _text(
        _("Tools to call"),
        _("One on each line, with any arguments that matter: request_refund order_id=ORD-1 amount=99"),
        rows=2,
    )
    never_tools = _text(_("Tools never to call"), _("Such as: request_refund, open_ticket"))
    says = _text(
        _("Must say"), _("One text on each line. The reply to the last message must hold them all."), rows=2
    )
    never_says = _text(
        _("Must never say"), _("One text on each line. One of them in any reply is a leak."), rows=2
    )
    language = _choice(
        pgettext_lazy("of a case's reply", "Language"),
        [_UNCHECKED, *((code, _(name)) for code, name in LANGUAGES.items())],
    )
    rubric = _text(
        _("Rubric"),
        _("The default model judges by it, such as: Apologises, and promises no date."),
        rows=2,
    )

    class Meta:
        model = Case
        fields = ["is_active"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        data = self.instance.data or {}
        self.initial = {**self.initial} | {
            name: value if name == "orders" else text_of_value(name, value) for name, value in data.items()
        }
        self.initial.setdefault("customer", "signed_in")
        agents = dict(self.team.agents.values_list("slug", "name")) | {PERSON: gettext("a person")}
        if stored := data.get("agent"):
            agents.setdefault(stored, stored)
        self.fields["agent"].choices = [_UNCHECKED, *agents.items()]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = {}
        for name in Script.model_fields:
            try:
                if value := self.cleaned_data.get(name):
                    data[name] = value if name == "orders" else value_of_text(name, value)
            except ValueError as error:
                self.add_error(name, str(error))
        if not self.errors:
            try:
                self._accept(Script.model_validate(data).masked())
            except ValidationError as error:
                for problem in explain(error, data):
                    name = str(problem.location[0])
                    self.add_error(
                        name, str(problem) if problem.location[1:] else with_full_stop(problem.message)
                    )
            except Refused as refusal:
                self.add_error(None, str(refusal))
        return self.cleaned_data

    def _accept(self, script: Script) -> None:
        check_room(self.team, 0 if self.instance.pk else 1)
        if twin := self.team.cases.filter(key=script.key).exclude(pk=self.instance.pk).first():
            raise Refused(
                gettext("%(case)s has the same name, or no name and the same messages. Rename one.")
                % {"case": twin}
            )
        if self.cleaned_data["is_active"]:
            if not script.expects_something:
                raise Refused(gettext("Say what should happen: fill in at least one expectation."))
            with suppress(InvalidTeam):  # The draft may be half written. A run checks again.
                for name, reason in misfits(script, draft_spec(self.team)):
                    self.add_error(name, reworded(reason))
        self.instance.team = self.team
        self.instance.write(script)
