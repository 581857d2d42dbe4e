"""The playground's page, and the choices that it starts a chat from."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Team
from agents_app.definitions.specs import draft_scope
from agents_app.guardrails.masking import mask
from agents_app.spec.context import ContextField
from agents_app.wording import with_full_stop
from support.accounts.access import require
from support.conversations.models import Customer
from support.conversations.text import MAX_MESSAGE_CHARACTERS

from .overview import examined
from .pages import page, viewed_team

MAY_PLAY = ["definitions.view_team", "definitions.change_agent"]
# Agents repeat a customer's orders to whoever chats as them.
MAY_POSE = ["conversations.view_customer", "orders.view_order"]
SUGGESTED_CUSTOMERS = 20


class SetupForm(forms.Form):
    customer = forms.CharField(
        label=_("Customer"),
        required=False,
        widget=forms.TextInput(attrs={"list": "customers", "placeholder": _("ID, e-mail or name")}),
    )

    def __init__(self, data: Any, *, team: Team, user: User) -> None:
        super().__init__(data)
        if not user.has_perms(MAY_POSE):
            del self.fields["customer"]
        self._context = {f"context.{name}": field for name, field in draft_scope(team).context.items()}
        for key, field in self._context.items():
            self.fields[key] = _form_field(field)

    def clean_customer(self) -> Customer | None:
        if not (typed := self.cleaned_data["customer"]):
            return None
        found = list(Customer.objects.filter(external_id=typed))
        found = found or list(Customer.objects.filter(Q(email__iexact=typed) | Q(name__icontains=typed))[:2])
        if len(found) != 1:
            raise forms.ValidationError(
                gettext("Several customers match. Use an ID from the admin's list of customers.")
                if found
                else gettext(
                    "No customer has that ID, e-mail address or name. "
                    "Use an ID from the admin's list of customers."
                )
            )
        return found[0]

    def clean(self) -> dict[str, Any]:
        self.values = {}
        for key, field in self._context.items():
            if typed := self.cleaned_data.get(key):
                try:
                    self.values[field.name] = field.read(mask(typed))
                except ValueError:
                    self.add_error(key, with_full_stop(field.misfit))
        return self.cleaned_data


def _form_field(field: ContextField) -> forms.Field:
    choices = [(choice, choice) for choice in field.choices]
    if field.type == "yes_no":
        choices = [("yes", pgettext("a field's value", "yes")), ("no", pgettext("a field's value", "no"))]
    if choices:
        return forms.ChoiceField(label=field.name, required=False, choices=[("", ""), *choices])
    return forms.CharField(label=field.name, required=False)


def playground(request: HttpRequest, pk: int) -> HttpResponse:
    team, user = viewed_team(request, pk), require(request, *MAY_PLAY)
    form = SetupForm(request.GET, team=team, user=user)
    customer = form.cleaned_data.get("customer") if form.is_valid() else None
    known = Customer.objects.exclude(external_id=None).order_by("pk")[:SUGGESTED_CUSTOMERS]
    return page(
        request,
        "playground",
        title=gettext("Playground of %(team)s") % {"team": team},
        team=team,
        problems=examined(team)[1],
        form=form,
        customer=customer,
        orders=customer.orders.order_by("-placed_at")[:6] if customer else (),
        customers=known if "customer" in form.fields else (),
        limit=MAX_MESSAGE_CHARACTERS,
    )
