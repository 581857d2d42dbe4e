"""A team as a YAML file: download it, or look at what an upload would change and then import it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.translation import gettext, ngettext

from agents_app.definitions.actions import import_team, preview_import
from agents_app.definitions.models import Team
from agents_app.definitions.specs import check_team, draft_spec
from agents_app.spec.advice import warnings
from agents_app.spec.team import TeamSpec
from agents_app.spec.validation import InvalidTeam
from agents_app.spec.yaml_form import MAX_BYTES, bundled_teams, dump_team, load_team
from support.accounts.access import require
from support.evals.bundled import load_bundled_cases

from .comparison import side_by_side
from .pages import MAY_REPLACE, page, viewed_team


def export(request: HttpRequest, pk: int) -> HttpResponse:
    team = viewed_team(request, pk)
    try:
        text = dump_team(draft_spec(team))
    except InvalidTeam as invalid:
        messages.error(
            request, gettext("The draft cannot be exported yet. %(problems)s") % {"problems": invalid}
        )
        return redirect("studio:team", pk)
    headers = {"Content-Disposition": content_disposition_header(True, f"{team.slug}.yaml")}
    return HttpResponse(text, content_type="application/yaml; charset=utf-8", headers=headers)


class ImportForm(forms.Form):
    file = forms.FileField(required=False)
    bundled = forms.ChoiceField(
        required=False,
        choices=lambda: [("", gettext("Choose…")), *((name, name) for name in bundled_teams())],
    )
    # The checked team, on its way from the preview to the import.
    text = forms.CharField(required=False, strip=False)
    reviewed = forms.CharField(required=False)

    @property
    def bundled_name(self) -> str:
        return "" if self.cleaned_data["file"] else str(self.cleaned_data["bundled"])

    def team(self) -> TeamSpec:
        if not self.is_valid():
            raise InvalidTeam(*(str(error).rstrip(".。") for field in self for error in field.errors))
        if file := self.cleaned_data["file"]:
            content = file.read(MAX_BYTES + 1)
        elif name := self.bundled_name:
            content = bundled_teams()[name].read_bytes()
        elif text := self.cleaned_data["text"]:
            content = text.replace("\r\n", "\n").encode()
        else:
            raise InvalidTeam(gettext("Choose a file or a bundled team"))
        return load_team(content, check_team)


def import_file(request: HttpRequest) -> HttpResponse:
    user = require(request, "definitions.add_team", *MAY_REPLACE)
    context: dict[str, Any] = {}
    if request.method == "POST":
        try:
            spec = (form := ImportForm(request.POST, request.FILES)).team()
            if reviewed := form.cleaned_data["reviewed"]:
                with transaction.atomic():
                    team = import_team(spec, by=user, reviewed=reviewed)
                    if form.bundled_name and user.has_perm("evals.add_case"):
                        _add_cases(request, team, form.bundled_name)
                messages.success(
                    request,
                    gettext("Imported %(team)s as a draft. Try it, then publish it.") % {"team": team},
                )
                return redirect("studio:team", team.pk)
            preview = preview_import(spec)
            context = {"spec": spec, "text": dump_team(spec), "preview": preview, "warnings": warnings(spec)}
            context["bundled"] = form.bundled_name
            context["sections"] = side_by_side(preview.changes)
        except InvalidTeam as invalid:
            context = {"problems": invalid.problems}
    return page(request, "import", title=gettext("Import a team"), form=ImportForm(), **context)


def _add_cases(request: HttpRequest, team: Team, name: str) -> None:
    if count := load_bundled_cases(team, name):
        news = ngettext("Added %(count)s bundled case.", "Added %(count)s bundled cases.", count)
        messages.success(request, news % {"count": count})
