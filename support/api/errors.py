"""Whatever goes wrong, the answer is `{"detail", "code"}`."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, SuspiciousOperation
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja.errors import AuthenticationError, HttpError, ValidationError
from pydantic import BaseModel, Field

from agents_app.spec.validation import InvalidTeam
from support.core.errors import Conflict, Refused
from support.core.limits import WINDOW_SECONDS

logger = logging.getLogger(__name__)

STATUSES = {
    400: ("bad_request", "The body is not JSON."),
    401: ("unauthorized", "The key is missing, wrong or revoked."),
    403: ("forbidden", "The key's roles do not allow it."),
    404: ("not_found", "There is no such thing, or no such path."),
    405: ("method_not_allowed", "The path takes other methods, which `Allow` lists."),
    409: ("conflict", "Its state does not allow it, often because someone else came first."),
    413: ("too_large", "The body is over 2.5 MiB."),
    422: ("invalid", "The request is refused, and nothing has changed. `code` may be more exact."),
    429: ("rate_limited", "Too many calls. Wait for the seconds in `Retry-After`."),
    500: ("error", "A fault in Switchboard, which its log has."),
    503: ("unavailable", "Not now. Wait for the seconds in `Retry-After`."),
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": str(WINDOW_SECONDS)},
    503: {"Retry-After": "10"},
}


class Error(BaseModel):
    detail: str = Field(description="What is wrong, in English.")
    code: str = Field(description="The same for a program.")


def error(status: int, detail: str = "", code: str = "") -> JsonResponse:
    usual_code, usual_detail = STATUSES[status]
    body = {"detail": detail or usual_detail, "code": code or usual_code}
    return JsonResponse(body, status=status, headers=_HEADERS.get(status))


def answer_to(request: HttpRequest, fault: Any) -> HttpResponse:
    match fault:
        case Refused():
            status = 409 if isinstance(fault, Conflict) else 503 if fault.code == "indexing" else 422
            return error(status, str(fault), fault.code)
        case InvalidTeam():
            return error(422, str(fault), "invalid_team")
        case ValidationError():
            return error(422, " ".join(map(_in_words, fault.errors[:20])))
        case AuthenticationError():
            return error(
                401, "Send a valid key as `Authorization: Bearer KEY`. `switchboard apikey create` makes one."
            )
        case HttpError():
            return error(fault.status_code, str(fault))
        case Http404() | ObjectDoesNotExist():  # The second, if it is erased during the call.
            return error(404, "There is nothing with this ID.")
        case SuspiciousOperation():
            return error(400, "The request is too large, or has too many parameters.")
    logger.error(
        "An API call failed: %s %s",
        request.method,
        getattr(request.resolver_match, "route", ""),
        exc_info=fault,
    )
    return error(503 if isinstance(fault, OperationalError) else 500)


def _in_words(fault: dict[str, Any]) -> str:
    parts = (str(part) for part in fault["loc"] if isinstance(part, int) or part.isidentifier())
    place = ".".join(part for part in parts if part not in ("body", "query", "path"))
    is_unprintable = str(fault.get("ctx", {}).get("pattern", "")).startswith(r"^[^\x00")
    return f"{place or 'body'}: {'It holds a control character' if is_unprintable else fault['msg']}."


def with_worded_405(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def worded(request: HttpRequest, **parameters: Any) -> HttpResponse:
        response = view(request, **parameters)
        if response.status_code == 405:
            allowed = response["Allow"]
            response = error(405, f"This path takes only {allowed}.")
            response["Allow"] = allowed
        return response

    return worded
