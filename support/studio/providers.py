from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from agents_app.definitions.endpoints import load_endpoints
from agents_app.definitions.models import Provider
from support.accounts.access import require
from support.core.loop import wait_for

MAX_SILENCE_SECONDS = 30


@require_POST
def test_connection(request: HttpRequest, pk: int) -> HttpResponse:
    """Only as it is saved, so that its key goes nowhere but to its own address."""
    from agents_app.runtime.providers.probe import Probe, probe

    require(request, "definitions.view_provider")
    if endpoint := load_endpoints().get(get_object_or_404(Provider, pk=pk).name):
        result = wait_for(probe(replace(endpoint, timeout=min(endpoint.timeout, MAX_SILENCE_SECONDS))))
    else:
        result = Probe(
            False, gettext("This provider is not in use. Enter its key again, or set its OPENAI_* variables.")
        )
    return render(request, "admin/studio/_probe.html", {"probe": result})
