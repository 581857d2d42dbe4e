"""The pages that import and export cases."""

from io import BytesIO
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core import signing
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Team
from support.accounts.access import require
from support.accounts.actions import audit
from support.core.errors import Refused
from support.core.sheets import MIB

from ..exporting import FORMS, export_cases
from ..importing import import_cases, plan_import
from ..reading import MAX_MIB, CaseFile, Entry, read_cases
from ..script import Script
from .pages import page

PREVIEWED = 20
MAX_CARRIED = 2 * MIB  # Django takes a form of 2.5 MiB.
_SALT = "switchboard.cases"


class TeamForm(forms.Form):
    team = forms.ModelChoiceField(Team.objects.order_by("pk"), label=_("Team"), empty_label=None)


class UploadForm(TeamForm):
    file = forms.FileField(
        label=_("File"), widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.yaml,.yml"})
    )


class ExportForm(TeamForm):
    format = forms.ChoiceField(label=_("Format"), choices=[(form, form) for form in FORMS])


def import_view(request: HttpRequest) -> HttpResponse:
    require(request, "evals.add_case", "evals.change_case")
    is_posted = request.method == "POST"
    form = UploadForm(request.POST, request.FILES) if is_posted else UploadForm(initial=request.GET.dict())
    problem = ""
    try:
        if "previewed" in request.POST and (chosen := TeamForm(request.POST)).is_valid():
            form = UploadForm(initial=request.POST.dict())
            return _confirm(request, chosen.cleaned_data["team"])
        if form.is_valid():
            return _preview(request, **form.cleaned_data)
    except Refused as refusal:
        problem = str(refusal)
    return page(request, "import", title=gettext("Import cases"), form=form, problem=problem, limit=MAX_MIB)


def _preview(request: HttpRequest, team: Team, file: Any) -> HttpResponse:
    """The page carries the cases, already masked, so nothing is stored until they are confirmed."""
    cases = read_cases(file, file.name)
    plan = plan_import(team, cases)
    entries = [(place, script.as_data(), is_active) for place, script, is_active in cases.entries]
    if len(carried := signing.dumps([entries, cases.columns], salt=_SALT, compress=True)) > MAX_CARRIED:
        raise Refused(gettext("The file holds too much text to preview. Split it and import each part."))
    changes = [*((case, False) for case in plan.updated), *((case, True) for case in plan.added)]
    shown = {"changes": changes[:PREVIEWED], "more": max(0, len(changes) - PREVIEWED), "carried": carried}
    return page(
        request, "preview", title=gettext("Import cases"), team=team, name=file.name, plan=plan, **shown
    )


def _confirm(request: HttpRequest, team: Team) -> HttpResponse:
    try:
        entries, columns = signing.loads(request.POST["previewed"], salt=_SALT)
    except signing.BadSignature:
        raise Refused(gettext("The preview is no longer valid. Upload the file again.")) from None
    file = CaseFile(
        [Entry(place, Script.model_validate(data), active) for place, data, active in entries], columns, []
    )
    messages.success(request, str(import_cases(team, file, by=cast(User, request.user))))
    return redirect(f"{reverse('admin:evals_case_changelist')}?team__id__exact={team.pk}")


def export_view(request: HttpRequest) -> HttpResponseBase:
    require(request, "evals.view_case")
    form = ExportForm(request.GET) if "format" in request.GET else ExportForm(initial=request.GET.dict())
    if form.is_valid():
        team, kind = form.cleaned_data["team"], form.cleaned_data["format"]
        try:
            export_cases(team, kind, file := BytesIO())
        except Refused as refusal:
            form.add_error("format", str(refusal))
        else:
            audit("cases.exported", team, actor=cast(User, request.user), format=kind)
            file.seek(0)
            return FileResponse(file, as_attachment=True, filename=f"{team.slug}-cases.{kind}")
    return page(request, "export", title=gettext("Export cases"), form=form)
