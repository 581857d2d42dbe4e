from importlib.metadata import version
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from ninja.errors import HttpError, ValidationError

from . import (
    approvals,
    conversations,
    customers,
    messages,
    orders,
    ownership,
    privacy,
    publishing,
    refunds,
    releases,
    teams,
    transcripts,
)
from .access import Key
from .description import DescribedApi
from .errors import answer_to, error, with_worded_405
from .reference import reference_page

_ROUTERS = {
    "/conversations": [conversations, ownership, messages],
    "/customers": [customers, privacy],
    "/orders": [orders],
    "/refunds": [refunds],
    "/approvals": [approvals],
    "/transcripts": [transcripts],
    "/teams": [teams, publishing, releases],
}

# A call that names no permission admits nobody.
api = DescribedApi(title="Switchboard", version=version("switchboard"), auth=Key(), docs_url=None)
for prefix, modules in _ROUTERS.items():
    for module in modules:
        api.add_router(prefix, module.router)
for kind in (Exception, Http404, HttpError, ValidationError):
    api.add_exception_handler(kind, answer_to)
_calls: Any = api.urls
for pattern in _calls[0]:
    pattern.callback = with_worded_405(pattern.callback)


@require_safe
def _docs(request: HttpRequest) -> HttpResponse:
    return reference_page(request, api.get_openapi_schema())


@csrf_exempt
def _unknown_path(request: HttpRequest) -> HttpResponse:
    return error(404, "There is no such path. /api/v1/docs lists them.")


urlpatterns = [
    re_path(r"^(?:docs/?)?$", with_worded_405(_docs)),
    path("", _calls),
    re_path("", _unknown_path),
]
