from typing import Any
from urllib.parse import urlsplit

import httpx2
from django import forms
from django.core.exceptions import ImproperlyConfigured
from django.utils.html import format_html
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.secrets import encrypt
from support.accounts.typed_secrets import withhold
from support.environment.variables import check_transport

from .models import Endpoint
from .topics import FOR_STAFF_CHAT, Topic


def _choices() -> list[tuple[str, str]]:
    return [(name, format_html("<code>{}</code> {}", name, label)) for name, label in Topic.choices]


class EndpointForm(forms.ModelForm):
    address = forms.CharField(
        label=pgettext_lazy("webhook", "Address"),
        max_length=2000,
        widget=forms.TextInput(attrs={"autocomplete": "off", "class": "vTextField"}),
        help_text=_(
            "Where to post, starting with https://. For Slack, paste the address of an incoming webhook: "
            "it is stored encrypted and never shown."
        ),
    )
    events = forms.MultipleChoiceField(
        label=pgettext_lazy("webhook", "Events"),
        choices=_choices,
        widget=forms.CheckboxSelectMultiple({"class": "ticks"}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk and self.instance.is_signed:
            self.initial["address"] = self.instance.url
        elif self.instance.pk:
            self.fields["address"].required = False
            self.fields["address"].help_text = gettext(
                "An address at %(origin)s is stored encrypted. Leave blank to keep it."
            ) % {"origin": self.instance.url}
        if self.instance.pk and "format" in self.fields:
            self.fields["format"].disabled = True

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and self.cleaned_data.get("format") == Endpoint.Format.SLACK:
            withhold(self, "address")

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"]
        if not address:
            return ""
        try:
            check_transport("", address)
            parts = urlsplit(address)
            is_plain = httpx2.URL(address).host and parts.port != 0 and len(address.split()) == 1
        except (ImproperlyConfigured, httpx2.InvalidURL, ValueError):
            is_plain = False
        if not is_plain:
            raise forms.ValidationError(
                gettext("Enter an address that starts with https://. Plain http is allowed on loopback only.")
            )
        if "@" in parts.netloc:
            raise forms.ValidationError(gettext("Leave the user name and password out of the address."))
        return address

    def clean(self) -> dict[str, Any]:
        super().clean()
        is_slack = self.cleaned_data.get("format") == Endpoint.Format.SLACK
        if is_slack and not set(self.cleaned_data.get("events", ())) <= set(FOR_STAFF_CHAT):
            self.add_error("events", gettext("Notices are for approvals and escalations only."))
        if address := self.cleaned_data.get("address"):
            self.instance.url = address
            if is_slack:
                parts = urlsplit(address)
                self.instance.url, self.instance.secret = f"{parts.scheme}://{parts.netloc}", encrypt(address)
        return self.cleaned_data
