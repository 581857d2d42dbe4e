from collections.abc import Callable

from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from support.monitoring.scraping import metrics
from support.monitoring.services import redis_problem

View = Callable[[HttpRequest], HttpResponse]


def readyz(request: HttpRequest) -> JsonResponse:
    """Without Redis, a web process still stores messages and people still answer them."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


def healthz(request: HttpRequest) -> JsonResponse:
    ready = readyz(request)
    if ready.status_code == 200 and redis_problem():
        return JsonResponse({"status": "no redis"}, status=503)
    return ready


def livez(request: HttpRequest) -> JsonResponse:
    """Asks nothing of any service, whose outage no restart of this process would mend."""
    return JsonResponse({"status": "ok"})


_PROBES: dict[str, View] = {"/livez": livez, "/readyz": readyz, "/metrics": metrics}


class Probes:
    """The first middleware. Orchestrators and Prometheus come over plain HTTP, to a container's address."""

    def __init__(self, get_response: View) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        view = _PROBES.get(request.path)
        return never_cache(require_safe(view))(request) if view else self._get_response(request)
