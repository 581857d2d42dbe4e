import json
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.admin.fields import LinesField
from agents_app.definitions.admin.schema_field import SchemaField
from agents_app.definitions.secrets import encrypt
from agents_app.wording import with_full_stop
from support.accounts.typed_secrets import withhold

from ..checks import header_faults, tool_faults
from ..http_tools import connector_of
from ..models import HttpTool
from ..plugins import is_reserved, plugin_tools
from ..templates import origin_of
from ..usage import broken_by

MAX_HEADER_CHARACTERS = 8000


class HeadersField(LinesField):
    widget = forms.Textarea(attrs={"rows": 2, "autocomplete": "off", "spellcheck": "false"})

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_HEADER_CHARACTERS, **options)

    def lines_of(self, value: dict[str, str]) -> list[str]:
        return [f"{name}: {text}" for name, text in sorted(value.items())]

    def value_of(self, lines: list[str]) -> dict[str, str]:
        headers = {
            name.strip(): text.strip() for name, _colon, text in (each.partition(":") for each in lines)
        }
        for name, text in headers.items():
            if fault := next(header_faults(name, text), None):
                raise forms.ValidationError(with_full_stop(fault))
        if len(set(map(str.lower, headers))) < len(lines):
            raise forms.ValidationError(gettext("A header is named twice."))
        return headers


def _like_the_model(name: str) -> dict[str, Any]:
    field: Any = HttpTool._meta.get_field(name)
    return {"label": capfirst(field.verbose_name), "help_text": field.help_text, "required": False}


class HttpToolForm(forms.ModelForm):
    arguments = SchemaField(max_length=20_000, **_like_the_model("arguments"))
    headers = HeadersField(**_like_the_model("headers"))
    secret_headers = HeadersField(
        label=_("Secret headers"),
        required=False,
        help_text=_(
            "One on each line, such as Authorization: Bearer KEY. Stored encrypted and never shown. "
            "They replace all stored ones. Leave blank to keep those."
        ),
    )
    forget_secrets = forms.BooleanField(label=_("Delete the stored secret headers"), required=False)

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if is_reserved(name) or name in plugin_tools():
            raise forms.ValidationError(gettext("The desk or a plug-in already has a tool of this name."))
        return name

    def full_clean(self) -> None:
        url_before = self.instance.url
        super().full_clean()
        if self.is_bound and not self.errors:
            self._check_tool(url_before)
        withhold(self, "secret_headers")

    def _check_tool(self, url_before: str) -> None:
        tool = self.instance
        tool.headers = self.cleaned_data["headers"]
        for name, fault in tool_faults(tool):
            self.add_error(name, with_full_stop(fault))
        if self.errors:
            return
        for fault in broken_by(connector_of(tool)):
            self.add_error(None, fault)
        self._take_secrets(has_moved=origin_of(url_before) != origin_of(tool.url))

    def _take_secrets(self, *, has_moved: bool) -> None:
        tool, typed = self.instance, self.cleaned_data["secret_headers"]
        if set(map(str.lower, typed)) & set(map(str.lower, tool.headers)):
            self.add_error("secret_headers", gettext("A header is named twice."))
        elif typed or self.cleaned_data["forget_secrets"]:
            tool.encrypted_headers = encrypt(json.dumps(typed)) if typed else ""
        elif tool.encrypted_headers and has_moved:
            message = gettext(
                "Enter them again, or delete them. Stored secrets are never sent to a new host."
            )
            self.add_error("secret_headers", message)
