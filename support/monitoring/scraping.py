from django.http import HttpRequest, HttpResponse

from support.accounts.actions import account_for_key
from support.core import limits

from .models import MAY_VIEW

_TEXT = "text/plain; charset=utf-8"
_EXPOSITION = "text/plain; version=0.0.4; charset=utf-8"
_HOW = "Make a key with `switchboard apikey create prometheus --role monitor`."


def metrics(request: HttpRequest) -> HttpResponse:
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or (found := account_for_key(key.strip())) is None:
        text = f"Send `Authorization: Bearer KEY`. {_HOW}\n"
        return HttpResponse(text, _TEXT, 401, headers={"WWW-Authenticate": "Bearer"})
    account, permissions = found
    if MAY_VIEW not in permissions:
        return HttpResponse(f"This key lacks the role monitor. {_HOW}\n", _TEXT, 403)
    if not limits.API_CALLS.allows(account.pk):
        return HttpResponse(
            "Too many calls. Try again in a minute.\n", _TEXT, 429, headers={"Retry-After": "60"}
        )
    from .metrics import exposition  # An install that nobody scrapes never loads Prometheus's client.

    return HttpResponse(exposition(), _EXPOSITION)
