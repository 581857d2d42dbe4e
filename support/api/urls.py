from importlib.metadata import version

from django.http import HttpRequest, HttpResponse
from django.urls import path
from ninja import NinjaAPI
from ninja.errors import AuthenticationError

from support.core.errors import Conflict, Refused

from . import conversations, refunds
from .access import KeyAuth

# No docs page: django-ninja's would load its scripts from a CDN.
api = NinjaAPI(title="Switchboard", version=version("switchboard"), auth=KeyAuth(), docs_url=None)
api.add_router("/conversations", conversations.router)
api.add_router("/refunds", refunds.router)


@api.exception_handler(Refused)
def _refused(request: HttpRequest, refusal: Refused) -> HttpResponse:
    status = 409 if isinstance(refusal, Conflict) else 422
    return api.create_response(request, {"detail": str(refusal), "code": refusal.code}, status=status)


@api.exception_handler(AuthenticationError)
def _unauthorized(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    detail = "Send a valid key as `Authorization: Bearer KEY`. `switchboard apikey create` makes one."
    return api.create_response(request, {"detail": detail}, status=401)


urlpatterns = [path("", api.urls)]
