from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from agents_app.definitions.models import Team
from support.accounts.access import require
from support.accounts.actions import audit

from ..models import Thresholds
from .pages import page

ThresholdsForm = forms.modelform_factory(Thresholds, exclude=["team"])


def thresholds_view(request: HttpRequest, team_id: int) -> HttpResponse:
    """Lowering one defeats the gate, so it takes the same permission as overriding it."""
    require(request, "evals.override_gate" if request.method == "POST" else "evals.view_run")
    thresholds = Thresholds.of(team := get_object_or_404(Team, pk=team_id))
    before = thresholds.as_data()
    form = ThresholdsForm(request.POST if request.method == "POST" else None, instance=thresholds)
    if form.is_valid():
        with transaction.atomic():
            Thresholds.objects.update_or_create(team=team, defaults=form.cleaned_data)
            audit(
                "thresholds.set", team, actor=cast(User, request.user), before=before, after=form.cleaned_data
            )
        messages.success(request, gettext("The thresholds are saved. They hold from the next run on."))
        return redirect(request.path)
    for field in form.fields.values():
        field.disabled = not request.user.has_perm("evals.override_gate")
    return page(request, "thresholds", title=str(thresholds), form=form)
