from importlib.metadata import version

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path, re_path
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from support.core.errors import Conflict, Refused

from . import conversations, orders, refunds, transcripts
from .access import KeyAuth

# No docs page: django-ninja's would load its scripts from a CDN.
api = NinjaAPI(title="Switchboard", version=version("switchboard"), auth=KeyAuth(), docs_url=None)
api.add_router("/conversations", conversations.router)
api.add_router("/orders", orders.router)
api.add_router("/refunds", refunds.router)
api.add_router("/transcripts", transcripts.router)


@api.exception_handler(Refused)
def _refused(request: HttpRequest, refusal: Refused) -> HttpResponse:
    status = 409 if isinstance(refusal, Conflict) else 503 if refusal.code == "indexing" else 422
    return api.create_response(request, {"detail": str(refusal), "code": refusal.code}, status=status)


@api.exception_handler(AuthenticationError)
def _unauthorized(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    detail = "Send a valid key as `Authorization: Bearer KEY`. `switchboard apikey create` makes one."
    return api.create_response(request, {"detail": detail}, status=401)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = []
    for fault in error.errors:
        parts = (str(part) for part in fault["loc"] if isinstance(part, int) or part.isidentifier())
        place = ".".join(part for part in parts if part not in ("body", "query"))
        faults.append(f"{place or 'body'}: {fault['msg']}.")
    return api.create_response(request, {"detail": " ".join(faults), "code": "invalid"}, status=422)


def _unknown_path(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"detail": "There is no such path. /api/v1/openapi.json lists them."}, status=404)


urlpatterns = [path("", api.urls), re_path("", _unknown_path)]
