"""Try a tool as it is saved, so that its secrets go nowhere but to its own host."""

import json
import time
from dataclasses import replace
from typing import Any
from uuid import UUID, uuid4

from django import forms
from django.contrib import admin
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from agents_app.definitions.rewording import reworded
from agents_app.runtime.tools import as_data, faults_in
from support.accounts.actions import audit
from support.conversations.models import MAX_EXTERNAL_ID, Customer
from support.core.errors import Refused
from support.core.loop import wait_for

from ..base import MAX_ARGUMENT_CHARACTERS, Caller, Connector, Request, Verdict
from ..http_tools import connector_of
from ..models import HttpTool

_BLANKS = {"number": 0, "integer": 0, "boolean": False, "array": [], "object": {}}


class TrialForm(forms.Form):
    arguments = forms.CharField(
        label=_("Arguments"),
        max_length=MAX_ARGUMENT_CHARACTERS,
        widget=forms.Textarea(attrs={"rows": 4, "spellcheck": "false"}),
        help_text=_("As JSON, the way that a model would give them."),
    )
    customer = forms.CharField(
        label=_("Customer ID"),
        max_length=MAX_EXTERNAL_ID,
        required=False,
        help_text=_(
            "The shop's ID of the customer to act for. Leave blank for a visitor who is not signed in."
        ),
    )

    def __init__(self, tool: Connector, data: Any) -> None:
        described = tool.arguments.model_json_schema()["properties"].items()
        blanks = {
            name: _BLANKS.get(str(isinstance(part, dict) and part.get("type")), "")
            for name, part in described
        }
        super().__init__(data, initial={"arguments": json.dumps(blanks, indent=2)})
        self.tool = tool

    def clean_arguments(self) -> dict[str, Any]:
        try:
            given = json.loads(self.cleaned_data["arguments"])
        except (ValueError, RecursionError):
            given = None
        if not isinstance(given, dict):
            raise forms.ValidationError(gettext('Write a JSON object, such as {"order_id": "A-1"}.'))
        try:
            return as_data(self.tool.arguments.model_validate(given))
        except ValidationError as error:
            raise forms.ValidationError(faults_in(error)) from None

    def prepared(self) -> Request | None:
        if not self.is_valid():
            return None
        external_id = self.cleaned_data["customer"]
        email = Customer.objects.filter(external_id=external_id).values_list("email", flat=True).first()
        try:
            return self.tool.prepare(self.cleaned_data["arguments"], Caller(external_id, email or ""))
        except Refused as refusal:
            self.add_error(None, reworded(str(refusal)))
            return None


def try_tool(request: HttpRequest, pk: int) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    row = get_object_or_404(HttpTool, pk=pk)
    tool = replace(connector_of(row), is_enabled=True)
    form = TrialForm(tool, request.POST if request.method == "POST" else None)
    context = {"title": gettext("Try %(tool)s") % {"tool": row}, "row": row, "tool": tool, "form": form}
    if prepared := form.prepared():
        context["prepared"] = prepared
        key = _confirmed_key(request.POST.get("confirmed", ""), prepared) if tool.has_effect else None
        if tool.has_effect and key is None:
            context["confirmation"] = _signer(prepared).sign(str(uuid4()))
        else:
            audit("httptool.tried", row, actor=request.user, of=row.name, **({"key": key} if key else {}))
            context |= _send(tool, prepared, key)
    return render(request, "admin/connectors/trial.html", admin.site.each_context(request) | context)


def _signer(prepared: Request) -> signing.Signer:
    return signing.Signer(salt=json.dumps(prepared, sort_keys=True))


def _confirmed_key(confirmation: str, prepared: Request) -> str | None:
    """A confirmation holds only for the request that was shown. A reload sends the same key."""
    try:
        return _signer(prepared).unsign(confirmation)
    except signing.BadSignature:
        return None


def _send(tool: Connector, prepared: Request, key: str | None) -> dict[str, Any]:
    started = time.monotonic()
    outcome = wait_for(tool.send(prepared, UUID(key) if key else None))
    return {
        "outcome": outcome,
        "milliseconds": round((time.monotonic() - started) * 1000),
        "is_unknown": tool.has_effect and outcome.verdict is Verdict.UNCLEAR,
        "is_done": tool.has_effect and outcome.verdict is Verdict.DONE,
        "given": tool.masked(outcome.for_the_model()),
    }
